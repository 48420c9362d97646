"""Corpora, their file formats, and the model file."""
