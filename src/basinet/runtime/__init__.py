"""Compilation, threads, deadlines and progress. Nothing here knows biology."""
