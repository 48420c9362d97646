"""Trained models, which predict. Nothing here imports the code that trains them."""
