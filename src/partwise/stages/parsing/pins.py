"""Keeping the heads that the input already has."""

import numpy as np

from partwise.data.table import Table
from partwise.data.trees import NO_HEAD
from partwise.runtime.arrays import Ints
from partwise.runtime.jit import kernel
from partwise.structures.tree.tree import Tree


def check_pins(table: Table, pins: Ints) -> None:
    table.refuse(
        (pins == 0) & (table.per_token(table.per_sentence(pins == 0)) > 1),
        lambda token: (
            "several words of this sentence have HEAD 0, and a tree has one root; "
            "set the others to _ to have them predicted"
        ),
    )


def enforce_pins(heads: Ints, pins: Ints, table: Table) -> Ints:
    """Put back the pins that a parser could not honour, such as crossing arcs."""
    heads = heads.copy()
    for sentence in np.flatnonzero(table.per_sentence((pins != NO_HEAD) & (pins != heads))):
        span = slice(table.offsets[sentence], table.offsets[sentence + 1])
        heads[span] = _merge(pins[span].tolist(), heads[span].tolist())
    return heads


def completed(pins: Ints, projective: bool) -> tuple[Ints, bool]:
    """Some tree with all the pins, and whether it is projective: if asked, and the pins allow."""
    if projective:
        tree = nearest_tree(pins, True)
        if ((tree == pins) | (pins == NO_HEAD)).all():
            return tree, True
    return nearest_tree(pins, False), False


def nearest_tree(known: Ints, projective: bool) -> Ints:
    """A tree with as many of the known heads as can be. A word that must move takes an ancestor."""
    if (known == 0).sum() == 1 and NO_HEAD not in known and not (projective and crosses(known)):
        return known
    words, heads = np.arange(1, len(known) + 1), np.append(NO_HEAD, known)
    scores, ancestors, worth = np.zeros((len(heads), len(heads))), known, 2.0 * len(heads)
    while (above := ancestors != NO_HEAD).any():
        scores[ancestors[above], words[above]] = worth
        ancestors, worth = np.where(above, heads[ancestors], NO_HEAD), 0.9 * min(worth, 1)
    return Tree(scores, projective=projective).best()


@kernel
def crosses(known: Ints) -> int:
    """How many of a sentence's known arcs span a word whose head lies outside them."""
    count = 0
    for word in range(1, len(known) + 1):
        left, right = min(word, known[word - 1]), max(word, known[word - 1])
        for inside in range(left + 1, right if left >= 0 else 0):
            if known[inside - 1] != NO_HEAD and not left <= known[inside - 1] <= right:
                count += 1
                break
    return count


def _merge(pins: list[int], predicted: list[int]) -> list[int]:
    """The pins, and for each other word its nearest predicted ancestor that keeps this a tree."""
    heads, proposed = [0, *pins], [0, *predicted]

    def top(word: int) -> int:
        while heads[word] > 0:
            word = heads[word]
        return word

    root = pins.index(0) + 1 if 0 in pins else top(predicted.index(0) + 1)
    heads[root] = 0
    for word in range(1, len(heads)):
        if heads[word] == NO_HEAD:
            head = proposed[word]
            while head and top(head) == word:
                head = proposed[head]
            heads[word] = head or root
    return heads[1:]
