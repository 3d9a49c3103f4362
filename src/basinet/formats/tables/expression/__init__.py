"""Tables of expression over time. `read` is the way in."""
