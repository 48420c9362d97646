"""Going on from a trained pipeline, with a few sentences of another domain or language."""
