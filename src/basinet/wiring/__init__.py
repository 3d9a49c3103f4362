"""Questions about who regulates whom."""
