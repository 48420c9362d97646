"""The public class `Tree`."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from partwise.runtime.arrays import Doubles, Ints, spans
from partwise.runtime.errors import PartwiseError
from partwise.structures.structure import Structure, as_scores
from partwise.structures.tree.parts import TreeParts
from partwise.structures.tree.space import TreeSpace, tree_space


class TreeMarginals(NamedTuple):
    """Each part's probability, in arrays shaped like the scores."""

    log_z: float
    arcs: Doubles
    siblings: Doubles | None


class Tree(Structure[TreeMarginals]):
    """Dependency trees over n words, scored by `arcs[head, dependent]`, of shape (n + 1, n + 1).

    Words count from 1 and 0 is the root; column 0 and the diagonal are ignored. A structure is an
    array of n heads, the first of which is word 1's.

    `siblings[head, inner, dependent]` adds a score for each dependent with the next one toward
    their head, or with `inner = head` if there is none. Such trees are exact only if `projective`.
    Otherwise `best` climbs from the best projective tree, and the other methods are refused.
    """

    _space: TreeSpace

    def __init__(
        self,
        arcs: ArrayLike,
        siblings: ArrayLike | None = None,
        *,
        projective: bool = False,
        single_root: bool = True,
    ) -> None:
        scores = as_scores("arcs", arcs, 2)
        size, order = len(scores), 1 if siblings is None else 2
        if size < 2 or scores.shape != (size, size):
            raise PartwiseError(
                f"arcs must have shape (n + 1, n + 1), for the root and n words; got {scores.shape}"
            )
        if siblings is not None:
            triples = as_scores("siblings", siblings, 3)
            if triples.shape != (size,) * 3:
                raise PartwiseError(f"siblings must have shape {(size,) * 3}; got {triples.shape}")
            scores = np.append(scores, triples)
        parts, self._cells = (_cached_layout if scores.size < 2**15 else _layout)(size, order)
        self._space = tree_space(parts, bool(projective), bool(single_root))
        self._scores = scores.take(self._cells)

    def min_risk(self) -> Ints:
        """The tree that is expected to have the most heads right: minimum Bayes risk."""
        self._space.require("marginals", "min_risk")
        marginals = self._space.marginals(self._scores)[1]
        return self._space.min_risk(np.where(self._scores > -np.inf, marginals, -np.inf))

    def _output(self, parts: Ints) -> Ints:
        return self._space.heads(parts)

    def _shaped(self, log_z: float, marginals: Doubles) -> TreeMarginals:
        size, second = len(self._space.parts.numbers), bool(len(self._space.parts.siblings))
        flat = np.zeros(size**2 + second * size**3)
        flat[self._cells] = marginals
        triples = flat[size**2 :].reshape(size, size, size) if second else None
        return TreeMarginals(log_z, flat[: size**2].reshape(size, size), triples)


def _layout(size: int, order: int) -> tuple[TreeParts, Ints]:
    """All the parts, and the cell of each in the users' arrays laid end to end."""
    parts = TreeParts.of(np.ones((size, size), np.bool_), order)
    cells = parts.heads * size + parts.dependents
    if order == 1:
        return parts, cells
    counts = np.diff(parts.siblings)
    heads, dependents = np.repeat(parts.heads, counts), np.repeat(parts.dependents, counts)
    inner = heads + np.sign(dependents - heads) * spans(np.zeros_like(counts), counts)
    return parts, np.append(cells, size**2 + (heads * size + inner) * size + dependents)


_cached_layout = lru_cache(128)(_layout)
