"""Exact inference over structures whose score is a sum of parts: arrays in, arrays out."""

from partwise.structures.chain.chain import Chain
from partwise.structures.tree.tree import Tree

__all__ = ["Chain", "Tree"]
