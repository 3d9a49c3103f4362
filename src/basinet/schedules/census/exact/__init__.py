"""The exact census, which solves every class of schedules once."""
