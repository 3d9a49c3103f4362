"""Attractors under asynchronous updating."""
