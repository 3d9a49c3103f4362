"""The census of a uniform sample of schedules."""
