"""Sentences over the parser's limit, which are parsed in pieces so that a run does not fail."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from math import prod

import numpy as np

from partwise.data.table import Table
from partwise.data.trees import NO_HEAD, head_column, heads_of
from partwise.runtime.arrays import Array, Bools, Floats, Ints
from partwise.runtime.errors import warn_of_items
from partwise.stages.parsing.pins import enforce_pins

MAX_WORDS = 2000
_PIECE = 200


def within_limit(table: Table) -> Table:
    """For training, without the sentences that are too long."""
    if not (too_long := _too_long(table, "it is left out")).any():
        return table
    return table.take(np.flatnonzero(~too_long))


class CutSentences:
    """`pieces` has the same tokens as the table, with more sentence boundaries."""

    def __init__(self, table: Table, keep: bool) -> None:
        self._table, self.pieces, self._keep = table, table, keep
        self._is_cut = table.per_token(
            _too_long(table, f"it is parsed in pieces of {_PIECE} words")
        )
        if self._is_cut.any():
            cuts = np.flatnonzero(self._is_cut & (table.positions() % _PIECE == 1))
            heads = head_column(np.where(self._is_cut, NO_HEAD, heads_of(table)))
            pieces = table.with_columns({"head": heads})
            self.pieces = replace(pieces, offsets=np.union1d(table.offsets, cuts))

    def joined(self, heads: Ints) -> Ints:
        """One tree a sentence: the roots of later pieces hang from that of the first."""
        if self.pieces is self._table:
            return heads
        table, positions = self._table, self._table.positions()
        heads = np.where(heads > 0, heads + positions - self.pieces.positions(), 0)
        is_first = self.pieces.positions() == positions
        roots = table.per_token(table.per_sentence(positions * (is_first & (heads == 0))))
        heads = np.where((heads == 0) & ~is_first, roots, heads)
        return enforce_pins(heads, heads_of(table), table) if self._keep else heads

    def confidences(self, heads: Ints, of_pieces: Floats) -> Array:
        """The arcs that join the pieces were never scored."""
        if self.pieces is self._table:
            return of_pieces
        is_pinned = self._keep & (heads_of(self._table) != NO_HEAD)
        shift = self._table.positions() - self.pieces.positions()
        is_same = self.joined(heads) == np.where(heads > 0, heads + shift, 0)
        return np.where(is_pinned, 1, of_pieces * is_same)

    def alternatives(
        self, found: Sequence[list[tuple[Ints, float]]]
    ) -> Sequence[list[tuple[Ints, float]]]:
        """A cut sentence gets one tree, from the best of each piece."""
        if self.pieces is self._table:
            return found
        heads = self.joined(np.concatenate([trees[0][0] for trees in found]))
        bounds = pairwise(np.searchsorted(self.pieces.offsets, self._table.offsets).tolist())
        return [
            found[a]
            if b == a + 1
            else [(heads[start:stop], prod(trees[0][1] for trees in found[a:b]))]
            for (a, b), (start, stop) in zip(bounds, self._table.bounds(), strict=True)
        ]


def _too_long(table: Table, outcome: str) -> Bools:
    too_long = table.lengths > MAX_WORDS
    places = [table.place(token) for token in table.offsets[:-1][too_long]]
    warn_of_items(places, f"this sentence has over {MAX_WORDS:,} words", outcome)
    return too_long
