"""Files to networks, series and records, and networks to files. `load` picks the reader."""
