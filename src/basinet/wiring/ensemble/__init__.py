"""`ensemble`: all threshold networks with given attractors."""
