"""Other wirings with the same dynamics: `thresholds` and `ensemble`."""
