"""All schedules: their classes, the census, and the orders that keep a cycle."""
