"""One self-contained page, for a report or for any other result."""
