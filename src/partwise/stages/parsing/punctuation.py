"""Punctuation as Universal Dependencies attaches it: as leaves, by arcs that cross no others."""

import numpy as np

from partwise.runtime.arrays import Bools, Ints
from partwise.runtime.jit import allocating_kernel, subroutine


@allocating_kernel
def crossing(heads: Ints, offsets: Ints, is_mark: Bools) -> Bools:
    """The marks whose arcs cross another."""
    found = np.zeros(len(heads), np.bool_)
    for sentence in range(len(offsets) - 1):
        first, tree = offsets[sentence], heads[offsets[sentence] : offsets[sentence + 1]]
        for word in range(1, len(tree) + 1):
            if is_mark[first + word - 1] and tree[word - 1] > 0:
                found[first + word - 1] = _crosses(tree, tree[word - 1], word)
    return found


@allocating_kernel
def reattached(
    heads: Ints, offsets: Ints, is_mark: Bools, is_free: Bools, as_leaves: bool, projective: bool
) -> Ints:
    """Only `is_free` words move. A mark's children go to its head, and a mark whose arc crosses
    another goes to the highest word that it can reach from one of its neighbours.
    """
    heads = heads.copy()
    for sentence in range(len(offsets) - 1):
        span = slice(offsets[sentence], offsets[sentence + 1])
        tree, marks, free = heads[span], is_mark[span], is_free[span]
        for word in range(len(tree) if as_leaves else 0):
            while free[word] and tree[word] and marks[tree[word] - 1] and tree[tree[word] - 1]:
                tree[word] = tree[tree[word] - 1]
        moving = np.zeros(len(tree), np.bool_)
        for word in range(len(tree) if projective else 0):
            if marks[word] and free[word] and tree[word] and _is_leaf(tree, word + 1):
                moving[word] = _crosses(tree, tree[word], word + 1)
        for word in range(len(tree)):
            tree[word] = -1 if moving[word] else tree[word]
        for word in range(len(tree)):
            if moving[word]:
                tree[word] = _highest_reachable(tree, marks, word + 1)
    return heads


@subroutine
def _is_leaf(tree: Ints, word: int) -> bool:
    """NumPy's `any` would make loading this code import SciPy."""
    children = 0
    for head in tree:
        children += head == word
    return not children


@subroutine
def _highest_reachable(tree: Ints, marks: Bools, word: int) -> int:
    best, best_depth = 0, 3 * len(tree) + 1
    for step in (-1, 1):
        head = word + step
        while 0 < head <= len(tree) and tree[head - 1] < 0:
            head += step
        while 0 < head <= len(tree):
            # Where there is no other choice, a mark may hang from a mark, or even cross an arc.
            depth, above = len(tree) * (2 * _crosses(tree, head, word) + marks[head - 1]), head
            while tree[above - 1]:
                depth, above = depth + 1, tree[above - 1]
            if not best or depth < best_depth:
                best, best_depth = head, depth
            head = tree[head - 1]
    return best


@subroutine
def _crosses(tree: Ints, head: int, word: int) -> bool:
    """Whether another arc has one end between these two, and one beyond. −1 is no arc."""
    left, right = min(head, word), max(head, word)
    for other in range(1, len(tree) + 1):
        low, high = min(other, tree[other - 1]), max(other, tree[other - 1])
        if low >= 0 and (low < left < high < right or left < low < right < high):
            return True
    return False
