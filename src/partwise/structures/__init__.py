"""Exact inference over structures whose score is a sum of parts: arrays in, arrays out."""

from partwise.structures.chain.chain import Chain

__all__ = ["Chain"]
