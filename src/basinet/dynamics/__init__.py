"""One update scheme: trajectories, attractors and basins."""
