"""Adapting a trained pipeline to another domain or language, with a few sentences."""
