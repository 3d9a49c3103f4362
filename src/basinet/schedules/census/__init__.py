"""`census`: the attractors of every schedule."""
