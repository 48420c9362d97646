"""Training algorithms. Each is independent of the structure and of the features."""
