"""A label on every node of a tree, such as a document, its paragraphs and their sentences.

A node is linked to its parent, and forms a clique with its parent and the sibling before it
(McDonald et al. 2007). These cliques are a junction tree as they stand, so removing the nodes from
the bottom up is exact, in O(nodes × labels³).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from partwise.runtime.arrays import Doubles, Ints, offsets_of
from partwise.runtime.errors import PartwiseError
from partwise.structures.graph.exact import MOST_CELLS, ExactSpace
from partwise.structures.graph.factors import FactorGroup, Factors
from partwise.structures.graph.junction import JunctionTree
from partwise.structures.structure import Structure, as_scores


def previous_siblings(parents: Ints) -> Ints:
    """For each node, the nearest earlier one with the same parent, or −1."""
    order, previous = np.argsort(parents, kind="stable"), np.full(len(parents), -1)
    previous[order[1:]] = np.where(np.diff(parents[order]) == 0, order[:-1], -1)
    return np.where(parents >= 0, previous, -1)


def hierarchy_space(
    parents: Ints, labels: Ints, unary_tables: Ints, links: Ints, cliques: Ints
) -> ExactSpace:
    """Parents come before their children, and a root has −1. The other arrays give each node's
    number of labels, and where its tables start: `[label]`, `[parent's, label]` and
    `[parent's, previous sibling's, label]`. A start of −1 leaves that table out.
    """
    previous = previous_siblings(parents)
    nodes = np.stack([parents, previous, np.arange(len(parents))], axis=1)
    strides = np.stack([labels[previous] * labels, labels, np.ones_like(labels)], axis=1)
    linked, joined = (parents >= 0) & (links >= 0), (previous >= 0) & (cliques >= 0)
    groups = [
        FactorGroup(nodes[linked, ::2], strides[linked, 1:], links[linked]),
        FactorGroup(nodes[joined], strides[joined], cliques[joined]),
    ]
    factors = Factors.of(labels, unary_tables, groups)
    tree = JunctionTree.of(factors, np.arange(len(parents) - 1, -1, -1), MOST_CELLS)
    if tree is None:
        raise PartwiseError(
            f"a hierarchy of {len(parents):,} nodes with up to {labels.max():,} labels needs more "
            f"than {MOST_CELLS:,} cells; split it, or use fewer labels"
        )
    return ExactSpace(factors, tree)


class HierarchyMarginals(NamedTuple):
    """`labels` are probabilities. `links` and `cliques` are expected counts over a whole level."""

    log_z: float
    labels: list[Doubles]
    links: list[Doubles]
    cliques: list[Doubles]


class Hierarchy(Structure[HierarchyMarginals]):
    """Labellings of a tree, in which each level has its own set of labels.

    `parents[node]` is an earlier node, or −1 for a root, whose level is 0. The scores have one
    array for each level:

    - `labels[level][n, label]`, for the nth node of that level;
    - `links[level][parent's label, child's label]`, for the children of that level's nodes;
    - `cliques[level][parent's label, left child's, right child's]`, for neighbouring children.

    A structure is an array with the number of each node's label.
    """

    _space: ExactSpace

    def __init__(
        self,
        parents: ArrayLike,
        labels: Sequence[ArrayLike],
        links: Sequence[ArrayLike],
        cliques: Sequence[ArrayLike],
    ) -> None:
        above, levels = _levels(parents)
        sizes, depth = np.bincount(levels), int(levels.max()) + 1
        if (len(labels), len(links), len(cliques)) != (depth, depth - 1, depth - 1):
            raise PartwiseError(
                f"a hierarchy of {depth} levels needs {depth} arrays of labels, and {depth - 1} "
                f"each of links and cliques; got {len(labels)}, {len(links)} and {len(cliques)}"
            )
        given = [("labels", labels, 2), ("links", links, 2), ("cliques", cliques, 3)]
        named = {
            f"{kind}[{level}]": as_scores(f"{kind}[{level}]", array, dimensions)
            for kind, arrays, dimensions in given
            for level, array in enumerate(arrays)
        }
        counts = [max(array.shape[1], 1) for array in list(named.values())[:depth]]
        self._depth = depth
        self._shapes: list[tuple[int, ...]] = list(zip(sizes.tolist(), counts, strict=True))
        for children in (1, 2):
            self._shapes += [(counts[at], *[counts[at + 1]] * children) for at in range(depth - 1)]
        for (name, array), shape in zip(named.items(), self._shapes, strict=True):
            if array.shape != shape:
                raise PartwiseError(f"{name} must have the shape {shape}; got {array.shape}")
        self._scores = np.concatenate([array.reshape(-1) for array in named.values()])
        self._starts = starts = offsets_of([array.size for array in named.values()])
        states, unary = np.array(counts)[levels], np.empty(len(levels), np.int64)
        by_level = np.argsort(levels, kind="stable")
        unary[by_level] = offsets_of(states[by_level])[:-1]
        self._space = hierarchy_space(
            above, states, unary, starts[depth - 1 + levels], starts[2 * depth - 2 + levels]
        )

    def _output(self, parts: Ints) -> Ints:
        return self._space.labelling(parts)

    def _shaped(self, log_z: float, marginals: Doubles) -> HierarchyMarginals:
        pieces, depth = np.split(marginals, self._starts[1:-1]), self._depth
        arrays = [piece.reshape(shape) for piece, shape in zip(pieces, self._shapes, strict=True)]
        return HierarchyMarginals(
            log_z, arrays[:depth], arrays[depth : 2 * depth - 1], arrays[2 * depth - 1 :]
        )


def _levels(parents: ArrayLike) -> tuple[Ints, Ints]:
    above = np.asarray(parents)
    if above.ndim != 1 or above.dtype.kind != "i" or not len(above):
        raise PartwiseError("parents must be a list of whole numbers, one for each node")
    levels: list[int] = []
    for node, parent in enumerate(above.tolist()):
        if not -1 <= parent < node:
            raise PartwiseError(
                f"parents[{node}] is {parent}; a parent must be an earlier node, or -1 for a root"
            )
        levels.append(0 if parent < 0 else levels[parent] + 1)
    return above.astype(np.int64), np.array(levels)
