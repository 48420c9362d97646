"""Structures as sequences of decisions, learned by Searn."""

__all__: list[str] = []
