"""One module a file format: text to model objects."""
