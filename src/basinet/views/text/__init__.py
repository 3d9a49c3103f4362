"""Results as sentences and tables, one module a command."""
