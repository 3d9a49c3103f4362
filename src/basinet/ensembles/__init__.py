"""All threshold networks with given attractors: `ensemble`."""
