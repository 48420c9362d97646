"""Keeping the heads that the input already has."""

import numpy as np

from partwise.data.table import Table
from partwise.data.trees import NO_HEAD
from partwise.runtime.arrays import Ints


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
