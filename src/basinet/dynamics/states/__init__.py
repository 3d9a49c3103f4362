"""States and cycles packed into machine words."""
