"""Which predicted word is which gold word, by the rules of the CoNLL 2018 shared task."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from partwise.data.table import Table
from partwise.metrics.characters import WordRanges, visible
from partwise.runtime.arrays import Ints


def paired_words(
    gold: Table, gold_layout: WordRanges, predicted: Table, layout: WordRanges
) -> tuple[Ints, Ints]:
    """Gold words, and the predicted word of each."""
    pairs = [*_pairs(_visible_words(gold, gold_layout), _visible_words(predicted, layout))]
    both = np.array([*pairs, *_invisible_pairs(gold_layout, layout)], np.int64).reshape(-1, 2)
    return both[:, 0], both[:, 1]


def matches(ranges: Ints, others: Ints) -> Ints:
    """Each range's position among `others`, or −1. Both rise, and repeats are paired in order."""
    at = np.searchsorted(others, ranges) + np.arange(len(ranges)) - np.searchsorted(ranges, ranges)
    return np.where(np.append(others, -1)[at.clip(max=len(others))] == ranges, at, -1)


class _PlacedWord(NamedTuple):
    number: int
    start: int
    stop: int
    in_multiword: bool
    form: str


def _visible_words(table: Table, layout: WordRanges) -> list[_PlacedWord]:
    forms = table.columns["form"].map(lambda form: visible(form).lower()).strings()
    fields = (each.tolist() for each in (layout.starts, layout.stops, layout.in_multiword))
    return [
        word
        for word in map(_PlacedWord, range(table.size), *fields, forms)
        if word.start < word.stop
    ]


def _invisible_pairs(gold: WordRanges, predicted: WordRanges) -> Iterator[tuple[int, int]]:
    """Words without a visible character are the same if they stand in the same place."""
    ours, theirs = (np.flatnonzero(each.starts == each.stops) for each in (gold, predicted))
    found = matches(gold.starts[ours], predicted.starts[theirs])
    return zip(ours[found >= 0].tolist(), theirs[found[found >= 0]].tolist(), strict=True)


def _pairs(
    gold: Sequence[_PlacedWord], predicted: Sequence[_PlacedWord]
) -> Iterator[tuple[int, int]]:
    """Plain words are paired by their ranges, and those near multi-word tokens by their forms."""
    g = p = 0
    while g < len(gold) and p < len(predicted):
        a, b = gold[g], predicted[p]
        if a.in_multiword or b.in_multiword:
            # A plain word that begins before the multi-word token has no part in it.
            g += not a.in_multiword and a.start < b.start
            p += not b.in_multiword and b.start < a.start
            ends = _end_of_region(gold, predicted, g, p, (a if a.in_multiword else b).stop)
            yield from _common_forms(gold[g : ends[0]], predicted[p : ends[1]])
            g, p = ends
        elif a.start == b.start and a.stop == b.stop:
            yield a.number, b.number
            g, p = g + 1, p + 1
        elif b.start < a.start:
            p += 1
        else:
            g += 1


def _end_of_region(
    gold: Sequence[_PlacedWord], predicted: Sequence[_PlacedWord], g: int, p: int, edge: int
) -> tuple[int, int]:
    """Take words in the text's order while the next on either side belongs before `edge`.

    A multi-word token belongs there if it begins before the edge, and moves the edge to its end.
    """
    while True:
        waiting = [*gold[g : g + 1], *predicted[p : p + 1]]
        if not any(w.start < edge if w.in_multiword else w.stop <= edge for w in waiting):
            return g, p
        word = min(waiting, key=lambda each: each.start)
        g, p = (g + 1, p) if g < len(gold) and word is gold[g] else (g, p + 1)
        edge = max(edge, word.stop * word.in_multiword)


def _common_forms(
    gold: Sequence[_PlacedWord], predicted: Sequence[_PlacedWord]
) -> Iterator[tuple[int, int]]:
    """A longest common subsequence. Among equals, the scorer's choice is to skip a gold word."""
    forms = np.array([word.form for word in predicted], object)
    longest = np.zeros((len(gold) + 1, len(predicted) + 1), np.int32)
    if [word.form for word in gold] != forms.tolist():  # Otherwise the walk reads no lengths.
        for g in reversed(range(len(gold))):
            below = longest[g + 1]
            taken = np.maximum(below[:-1], below[1:] + (forms == gold[g].form))
            longest[g, :-1] = np.maximum.accumulate(taken[::-1])[::-1]
    g = p = 0
    while g < len(gold) and p < len(predicted):
        if gold[g].form == predicted[p].form:
            yield gold[g].number, predicted[p].number
            g, p = g + 1, p + 1
        elif longest[g + 1, p] == longest[g, p]:
            g += 1
        else:
            p += 1
