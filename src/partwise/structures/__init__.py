"""Inference over structures whose score is a sum of parts: arrays in, arrays out."""

from partwise.structures.chain.chain import Chain
from partwise.structures.graph.graph import FactorGraph
from partwise.structures.hierarchy import Hierarchy
from partwise.structures.subset.subset import Subset
from partwise.structures.tree.tree import Tree

__all__ = ["Chain", "FactorGraph", "Hierarchy", "Subset", "Tree"]
