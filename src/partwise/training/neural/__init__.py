"""Training the network of a tagger or pipeline, and weighing it against the linear models."""
