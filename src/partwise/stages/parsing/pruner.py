"""A small model that shortlists each word's heads, so that the large one scores few arcs."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from partwise.runtime.arrays import Array, Bools, Floats, Ints
from partwise.runtime.jit import allocating_kernel
from partwise.structures.tree.parts import TreeParts

# Saved models predict with this, so it may not change.
LONGEST_ARC = 150


# Scores that no learner changes, for the parts of the sentence that starts at a token.
FixedScores = Callable[[int, TreeParts], Floats]


def nearness(parts: TreeParts) -> Floats:
    """−log of its length for each arc between words, and 0 for all other parts."""
    scores = np.zeros(parts.size, np.float32)
    scores[: len(parts.heads)] = -np.log(abs(parts.heads - parts.dependents)) * (parts.heads > 0)
    return scores


def all_arcs(length: int) -> TreeParts:
    return _kept_arcs(length) if length < LONGEST_ARC else _arcs(length)


def arc_costs(parts: TreeParts, known: Ints) -> Floats:
    """1 for each arc that goes against a known head, and 0 for all other parts."""
    costs, wanted = np.zeros(parts.size, np.float32), known[parts.dependents - 1]
    costs[: len(wanted)] = (wanted >= 0) & (wanted != parts.heads)
    return costs


def _arcs(length: int) -> TreeParts:
    allowed = np.tri(length + 1, k=LONGEST_ARC, dtype=np.bool_)
    allowed = np.ascontiguousarray(allowed & allowed.T)
    allowed[0] = True
    return TreeParts.of(allowed, 1)


_kept_arcs = lru_cache(None)(_arcs)


@allocating_kernel
def best_heads(index: Array, scores: Floats, most: int, margin: float) -> Bools:
    """`allowed[head, dependent]`: each word's `most` best heads, within `margin` of its best.

    Each word with any arc in the `index` may also take the word before it, so that there is
    always a projective tree.
    """
    allowed = np.zeros(index.shape, np.bool_)
    best, heads = np.empty(most + 1, np.float32), np.empty(most + 1, np.int64)
    for word in range(1, len(index)):
        found = 0
        for head in range(len(index)):
            if index[head, word] >= 0:
                score, at = scores[index[head, word]], found
                if found and score < best[0] - margin:
                    continue
                while at and best[at - 1] < score:
                    best[at], heads[at], at = best[at - 1], heads[at - 1], at - 1
                best[at], heads[at], found = score, head, min(found + 1, most)
        for at in range(found):
            allowed[heads[at], word] = best[at] >= best[0] - margin
        allowed[word - 1, word] = found > 0
    return allowed
