"""Inference over structures whose score is a sum of parts: arrays in, arrays out."""

from typing import TYPE_CHECKING

from partwise.runtime.lazy import lazy_names

if TYPE_CHECKING:
    from partwise.structures.chain.chain import Chain
    from partwise.structures.graph.graph import FactorGraph
    from partwise.structures.hierarchy import Hierarchy
    from partwise.structures.subset.subset import Subset
    from partwise.structures.tree.tree import Tree

__all__ = ["Chain", "FactorGraph", "Hierarchy", "Subset", "Tree"]

_HOMES = {
    "Chain": "chain.chain",
    "FactorGraph": "graph.graph",
    "Hierarchy": "hierarchy",
    "Subset": "subset.subset",
    "Tree": "tree.tree",
}

if not TYPE_CHECKING:  # A model that uses one structure starts sooner without the others.
    __getattr__ = lazy_names(__name__, _HOMES)


def __dir__() -> list[str]:
    return __all__
