"""Rules as integer weights: `thresholds`."""
