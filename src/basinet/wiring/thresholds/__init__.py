"""`thresholds`: rules as integer weights."""
