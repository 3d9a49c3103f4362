"""Knockouts and over-expressions."""
