"""Attractors with exact basins, by visiting every state."""
