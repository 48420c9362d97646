"""Marginals of non-projective trees, by the matrix-tree theorem (Koo et al. 2007).

Z is the determinant of the graph's Laplacian. Inverting that matrix cancels nearly equal numbers
once scores are large. Here words are eliminated one by one instead, with each pivot taken as the
sum of the arcs into its word (Grassmann, Taksar and Heyman 1985). That subtracts nothing, so it can
be done on logarithms, and is accurate for any scores. O(length³).
"""

import math

import numpy as np

from partwise.runtime.arrays import Array, Codes, Doubles
from partwise.runtime.jit import allocating_kernel, subroutine

# In log space, adding a term this much smaller does not change a float64.
_NEGLIGIBLE = -37.0


@allocating_kernel
def arc_marginals(index: Codes, scores: Array, single_root: bool) -> tuple[float, Doubles]:
    """log Z, which is −inf if there is no tree, and each arc's probability.

    Eliminating a word adds each path through it to the arc that bypasses it:

        weight[head, dependent] += weight[head, word] × weight[word, dependent] / pivot[word]

    For a single root, the root's arcs are infinitely light, so they count in the last pivot alone.
    """
    size, log_z, marginals = len(index), 0.0, np.zeros(len(scores))
    weights, pivots, order = np.empty((size, size)), np.empty(size), np.empty(size, np.int64)
    for head in range(size):
        order[head] = head
        for word in range(size):
            weights[head, word] = scores[index[head, word]] if index[head, word] >= 0 else -np.inf
    # The words `order[:left]` remain. One whose only possible head is the root is eliminated last.
    for left in range(size - 1, 0, -1):
        pivot = -np.inf
        for at in range(left, 0, -1):
            word = order[at]
            for head in order[int(single_root and left > 1) : left + 1]:
                pivot = _log_add(pivot, weights[head, word])
            if pivot > -np.inf:
                order[at], order[left] = order[left], word
                break
        if pivot == -np.inf:
            return pivot, marginals
        pivots[left], log_z = pivot, log_z + pivot
        for head in order[:left]:
            into = weights[head, word] - pivot
            for other in order[1 : left if into > -np.inf else 0]:
                if other != head:
                    path = into + weights[word, other]
                    weights[head, other] = _log_add(weights[head, other], path)
    # Backward: `probabilities` are the marginals of the graph as it was when each word left it.
    probabilities = np.zeros((size, size))
    for left in range(1, size):
        word, children = order[left], 0.0
        for head in order[:left]:
            into = weights[head, word] - pivots[left]
            for other in order[1 : left if into > -np.inf else 0]:
                if probabilities[head, other] > 0:
                    path = into + weights[word, other] - weights[head, other]
                    flow = (
                        probabilities[head, other] * math.exp(path) if path > _NEGLIGIBLE else 0.0
                    )
                    probabilities[head, word] += flow
                    probabilities[word, other] += flow
                    children += flow
        for head in order[int(single_root and left > 1) : left]:
            probabilities[head, word] += (1 - children) * math.exp(
                weights[head, word] - pivots[left]
            )
    for head in range(size):
        for word in range(size):
            arc = index[head, word]
            if arc >= 0 and probabilities[head, word] > 0:
                marginals[arc] = probabilities[head, word] * math.exp(
                    scores[arc] - weights[head, word]
                )
    return log_z, marginals


@subroutine
def _log_add(one: float, other: float) -> float:
    high, low = max(one, other), min(one, other)
    return high + math.log1p(math.exp(low - high)) if low > high + _NEGLIGIBLE else high
