"""Pretrained encoders, and the small network that scores parts from their vectors.

Only `transformer`, `layers` and `descent` import PyTorch, and they are imported on first use.
"""
