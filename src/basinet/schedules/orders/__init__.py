"""`orders`: the schedules that keep a limit cycle."""
