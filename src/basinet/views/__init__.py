"""Results as sentences and tables, for terminals, notebooks and files."""
