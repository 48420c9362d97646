"""The best non-projective trees: Chu and Liu (1965) and Edmonds (1967), in O(length²)."""

import heapq
from itertools import count

import numpy as np

from partwise.runtime.arrays import Array, Codes, Ints
from partwise.runtime.jit import allocating_kernel
from partwise.structures.space import total
from partwise.structures.tree.parts import TreeParts


@allocating_kernel
def best_arcs(index: Codes, scores: Array, single_root: bool) -> Ints:
    """Each word's arc in the best tree, or nothing if there is no tree.

    Follow best incoming arcs until they reach the root, and contract each cycle met on the way
    into a new node. Each contraction costs O(length) a member (Tarjan 1977). For a single root, a
    node takes an arc from the root only when it has no other, as if such arcs cost infinitely much.
    """
    size = len(index)
    # `gains[row, head]` is for the best arc from a word into a node, which enters at `entries`.
    gains, entries = np.empty((size, size)), np.empty((size, size), np.int32)
    # By node, the words first: its row, the node that absorbed it, its arc, and the walk it is on.
    nodes = np.zeros((5, 2 * size), np.int64)
    rows, parents, sources, targets, walks = nodes[0], nodes[1], nodes[2], nodes[3], nodes[4]
    tops, created, roots = np.empty(size, np.int64), size, 0
    for word in range(size):
        rows[word] = tops[word] = word
        for head in range(size):
            arc = index[head, word]
            gains[word, head] = scores[np.uint64(arc)] if arc >= 0 else -np.inf
            entries[word, head] = word
    walks[0] = -1
    for walk in range(1, size):
        node = tops[walk]
        while not walks[node]:
            row, source, highest = rows[node], 0, -np.inf if single_root else gains[rows[node], 0]
            for head in range(1, size):
                if gains[row, head] > highest:
                    source, highest = head, gains[row, head]
            highest, roots = gains[row, source], roots + (source == 0)
            if highest == -np.inf or (single_root and roots > 1):
                return tops[:0]
            for head in range(size):
                gains[row, head] -= highest
            sources[node], targets[node], walks[node] = source, entries[row, source], walk
            member = tops[source]
            if walks[member] != walk:
                node = member
                continue
            parents[node], rows[created] = created, row
            while member != node:
                other = rows[member]
                for head in range(size):
                    better = gains[other, head] > gains[row, head]
                    gains[row, head] = gains[other, head] if better else gains[row, head]
                    entries[row, head] = entries[other, head] if better else entries[row, head]
                parents[member], member = created, tops[sources[member]]
            for word in range(1, size):
                if parents[tops[word]]:
                    tops[word], gains[row, word] = created, -np.inf
            node, created = created, created + 1
    # An arc into a node replaces the arcs of all the nodes inside that hold its dependent.
    arcs = np.empty(size - 1, np.int64)
    for node in range(created - 1, 0, -1):
        if walks[node]:
            inside = targets[node]
            arcs[inside - 1] = index[sources[node], inside]
            while inside != node:
                walks[inside], inside = 0, parents[inside]
    return arcs


def k_best_arcs(parts: TreeParts, scores: Array, single_root: bool, k: int) -> list[Ints]:
    """Lawler's method: the trees after a given one fall into classes, by the first word whose arc
    they change. Each class is a mask. O(k × length³).
    """
    found: list[Ints] = []
    queue: list[tuple[float, int, Ints, tuple[Array, Ints, int]]] = []
    tie_breaker = count()

    def narrowed(masked: Array, arcs: Ints, word: int) -> Array:
        """Scores masked to keep `arcs` before `word`, and to forbid the arc that `word` has."""
        masked = np.where(parts.dependents < word, -np.inf, masked).astype(scores.dtype)
        masked[arcs[: word - 1]], masked[arcs[word - 1]] = scores[arcs[: word - 1]], -np.inf
        return masked

    best, masked, first = best_arcs(parts.numbers, scores, single_root), scores, 1
    while len(best):
        found.append(best)
        for word in range(first, len(best) + 1 if len(found) < k else 0):
            if len(arcs := best_arcs(parts.numbers, narrowed(masked, best, word), single_root)):
                origin = (masked, best, word)
                heapq.heappush(queue, (-total(scores, arcs), next(tie_breaker), arcs, origin))
        if not queue or len(found) == k:
            break
        _, _, best, origin = heapq.heappop(queue)
        masked, first = narrowed(*origin), origin[2]
    return found
