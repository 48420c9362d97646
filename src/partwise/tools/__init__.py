"""Tools around the models: what to annotate next, and how much."""
