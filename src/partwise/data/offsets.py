"""Where in a text each of its words stands, counted before any normalisation."""

from dataclasses import replace
from functools import partial
from unicodedata import is_normalized, normalize

import numpy as np
import regex

from partwise.data.conllu import multiword_tokens
from partwise.data.table import Column, Origin, Table
from partwise.runtime.arrays import Array, Ints, offsets_of

# What lies between words. All of Unicode's spaces are below this code point.
_GAPS = [point for point in range(0x3001) if chr(point).isspace()]


def with_offsets(table: Table, text: str, first_offset: int, by_rules: bool) -> Table:
    """The tokens of the table must spell the text, but for spaces and Unicode's form NFC.

    Each word of a multi-word token gets that token's offsets.
    """
    lengths, owners = table.columns["form"].integers(len), np.arange(table.size)
    for first, stop, token, _ in multiword_tokens(table):
        lengths[first:stop], owners[first:stop] = 0, first
        lengths[first] = len(token)
    starts, stops = _characters(text)
    bounds = offsets_of(lengths)
    spans = np.stack([starts[bounds[owners]], stops[bounds[owners + 1] - 1]], axis=1)
    return replace(table, origin=Origin(spans + first_offset, np.full(table.size, by_rules)))


def _characters(text: str) -> tuple[Ints, Ints]:
    """Where each character of the normalised text starts and stops in the text itself."""
    kept = np.flatnonzero(_points(text) != 0xFEFF)
    starts, stops, text = kept, kept + 1, text.replace("\ufeff", "")
    if not is_normalized("NFC", text):
        # A letter and its marks are normalised together, so all that results shares their place.
        clusters = Column.of(regex.findall(r"\X", text))
        normal, bounds = clusters.map(partial(normalize, "NFC")), offsets_of(clusters.integers(len))
        sizes = normal.integers(len)
        starts, stops = (
            np.repeat(starts[bounds[:-1]], sizes),
            np.repeat(stops[bounds[1:] - 1], sizes),
        )
        text = "".join(normal.strings())
    is_visible = ~np.isin(_points(text), _GAPS, kind="table")
    return starts[is_visible], stops[is_visible]


def _points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
