"""The row engine: the integer rows of weights that satisfy a set of inequalities."""
