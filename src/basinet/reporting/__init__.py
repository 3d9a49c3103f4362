"""Every analysis that applies, fitted to the size of the model or the series."""
