"""Sparse linear models: the feature index, rows of weights, and optimisers."""
