"""Logical and threshold rules: parsing, evaluating, printing and comparing them."""
