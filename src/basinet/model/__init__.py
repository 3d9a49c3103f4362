"""Genes, rules, networks and schedules: immutable, with no I/O."""
