"""Pretrained encoders, and the small network that scores parts from their vectors.

Only `device`, `transformer`, `layers` and `descent` import PyTorch, and only when first used.
"""
