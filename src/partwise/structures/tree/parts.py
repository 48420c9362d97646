"""Which parts a sentence's trees may have, and their numbers."""

from typing import NamedTuple

import numpy as np

from partwise.runtime.arrays import Bools, Codes, Ints
from partwise.runtime.jit import allocating_kernel, subroutine


class TreeParts(NamedTuple):
    """Arcs come first: by head, then side, then from the head outward.

    `numbers[head, dependent]` numbers an arc, or is −1. A head's arcs on a side (0 is left) start
    at `firsts[2 × head + side]`. At second order, an arc's sibling parts start at `siblings[arc]`:
    one for having no sibling nearer the head, and then one for each nearer arc.
    """

    numbers: Codes
    firsts: Ints
    heads: Ints
    dependents: Ints
    siblings: Ints

    @staticmethod
    def of(allowed: Bools, order: int) -> "TreeParts":
        """The parts over the arcs that `allowed[head, dependent]` marks."""
        return TreeParts(*number_parts(allowed, order))

    @property
    def size(self) -> int:
        return int(self.siblings[-1]) if len(self.siblings) else len(self.heads)


@allocating_kernel
def number_parts(allowed: Bools, order: int) -> tuple[Codes, Ints, Ints, Ints, Ints]:
    """The fields of `TreeParts.of`, for kernels."""
    size, count = len(allowed), 0
    index, firsts = np.empty((size, size), np.int32), np.zeros(2 * size + 1, np.int64)
    for head in range(size):
        index[head, 0] = index[head, head] = -1
        for side in range(2):
            for dependent in range(head + 2 * side - 1, side * size, 2 * side - 1):
                index[head, dependent] = count if allowed[head, dependent] else -1
                count += allowed[head, dependent]
            firsts[2 * head + side + 1] = count
    heads, dependents = np.empty(count, np.int64), np.empty(count, np.int64)
    for head in range(size):
        for dependent in range(size):
            if index[head, dependent] >= 0:
                heads[index[head, dependent]], dependents[index[head, dependent]] = head, dependent
    siblings = np.empty(count + 1 if order == 2 else 0, np.int64)
    if order == 2:
        siblings[0] = count
        for arc in range(count):
            nearer = arc - first_arc(firsts, heads[arc], dependents[arc])
            siblings[arc + 1] = siblings[arc] + 1 + nearer
    return index, firsts, heads, dependents, siblings


@subroutine
def first_arc(firsts: Ints, head: int, toward: int) -> int:
    """The head's nearest arc on the side where another word lies."""
    return int(firsts[2 * head + (toward > head)])


@subroutine
def sibling_part(parts: TreeParts, head: int, inner: int, dependent: int) -> int:
    """`inner` is the next child toward the head, or the head itself if there is none."""
    part = int(parts.siblings[parts.numbers[head, dependent]])
    if inner == head:
        return part
    return part + 1 + int(parts.numbers[head, inner]) - first_arc(parts.firsts, head, dependent)


@subroutine
def next_child(heads: Ints, head: int, start: int, step: int) -> int:
    """The head's first child past `start` in a direction, or the head itself if there is none."""
    word = start + step
    while 0 < word < len(heads) and word != head:
        if heads[word] == head:
            return word
        word += step
    return head


@allocating_kernel
def list_parts(parts: TreeParts, heads: Ints) -> Ints:
    """Each word's arc and then, at second order, each word's sibling part."""
    length = len(heads) - 1
    listed = np.empty(2 * length if len(parts.siblings) else length, np.int64)
    for word in range(1, len(heads)):
        head = heads[word]
        listed[word - 1] = parts.numbers[head, word]
        if len(parts.siblings):
            inner = next_child(heads, head, word, 1 if word < head else -1)
            listed[length + word - 1] = sibling_part(parts, head, inner, word)
    return listed
