"""Sentences cut at every place where a word might end, with Unicode's verdict on each place.

A saved tagger holds its treebank's departures from those verdicts, so they may not change.
"""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
import regex

from partwise.data.prose import UNSPACED
from partwise.data.table import Column
from partwise.runtime.arrays import Codes, Ints, offsets_of, spans

# What follows a piece: more of its word, another word of its token, another token, or a space.
JOINED, INNER, CUT, SPACE = range(4)

_CLITIC = r"(?i:n['\u2019]t|['\u2019](?:s|re|ve|ll|d|m))\b"
_PIECE = regex.compile(
    rf"{_CLITIC}|(?:(?!{_CLITIC})(?=[\p{{L}}--{UNSPACED}])\X)+|\p{{Nd}}+(?![\p{{M}}])|\X", regex.V1
)
# The word boundaries of Unicode's annex 29.
_BOUNDARY = regex.compile(r"\b", regex.V1 | regex.WORD)
# What that annex cuts and treebanks do not: addresses, and runs of one mark. English clitics are
# the other way round.
_WHOLE = regex.compile(
    r"(?:https?://|www\.)[!-~]*[A-Za-z0-9/]|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
    rf"|([-.!?*=_`'])\1+|(?<![^\p{{L}}.])({_CLITIC})",
    regex.V1,
)


class Pieces(NamedTuple):
    """Sentence i has the pieces from `offsets[i]` to the next. Its last gap is a `SPACE`."""

    texts: Column
    gaps: Codes
    offsets: Ints

    @staticmethod
    def of(sentences: Sequence[str], already_split: bool = False) -> "Pieces":
        # What lies between spaces repeats often, so each distinct stretch is cut only once.
        listed = list(map(str.split, sentences))
        codes, stretches = Column.of(chain.from_iterable(listed))
        each = [([s], [SPACE]) if already_split or _is_plain(s) else _cut(s) for s in stretches]
        counts = np.array([len(gaps) for _, gaps in each], np.int64)
        at = spans(offsets_of(counts)[codes], counts[codes])
        texts = Column.of(chain.from_iterable(items for items, _ in each)).take(at)
        gaps = np.fromiter(chain.from_iterable(items for _, items in each), np.int32)[at]
        offsets = offsets_of(counts[codes])[offsets_of(list(map(len, listed)))]
        # A full stop that did not end its sentence ends an abbreviation.
        stops = (texts.indices_in(["."]) == 0) & (gaps == SPACE)
        stops[offsets[1:] - 1] = False
        before = np.flatnonzero(stops[1:] & (gaps[:-1] == CUT))
        gaps[before[texts.take(before).integers(str.isalnum) > 0]] = JOINED
        return Pieces(texts, gaps, offsets)


def _is_plain(stretch: str) -> bool:
    return stretch.isascii() and stretch.isalpha()


def _cut(stretch: str) -> tuple[list[str], list[int]]:
    pieces = _PIECE.findall(stretch)
    cuts = {boundary.start() for boundary in _BOUNDARY.finditer(stretch)}
    for whole in _WHOLE.finditer(stretch):
        cuts.difference_update(range(*whole.span()))
        cuts.update(whole.span())
    ends = accumulate(map(len, pieces[:-1]))
    return pieces, [*(CUT if end in cuts else JOINED for end in ends), SPACE]
