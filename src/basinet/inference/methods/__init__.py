"""The exact, noisy and graded methods of inference."""
