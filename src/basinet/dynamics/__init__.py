"""One schedule: trajectories, attractors and basins."""
