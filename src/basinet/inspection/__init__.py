"""A model as it is written: `info`, comparing two models, and `convert`."""
