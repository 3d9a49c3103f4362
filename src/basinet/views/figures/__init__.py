"""Figures, drawn once for `plot()`, `-o` and the report. `catalog` lists them."""
