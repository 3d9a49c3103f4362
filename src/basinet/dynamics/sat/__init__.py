"""Attractors at any size: found by simulation, and proven complete by SAT."""
