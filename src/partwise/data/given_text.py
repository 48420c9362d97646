"""A text as it was given, beside the clean one that is cut into words."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple
from unicodedata import is_normalized, normalize

import numpy as np
import regex

from partwise.data.conllu import NO_SPACE
from partwise.data.line_ends import INVISIBLE, layout_starts, masked, wrapped_hyphens
from partwise.data.table import UNKNOWN, Column
from partwise.runtime.arrays import Array, Bools, Ints, offsets_of

# The byte-order mark is never part of a text, so it can stand for whatever else is left out.
_GONE = "\ufeff"
# By code point, all but what lies between words. Unicode has no space after U+3000.
_IS_VISIBLE = np.ones(ord(_GONE) + 2, np.bool_)
_IS_VISIBLE[[ord(_GONE), *(point for point in range(0x3001) if chr(point).isspace())]] = False
# Other invisible characters stay in the word that they touch, as they do in treebanks.
_BLANK = re.compile(rf"(?<![^\s\u200b])[{INVISIBLE}\xad\u200c\u200d]++(?![^\s])|\u200b")
_LINE_END = re.compile(r"\r(?!\n)")
_PARAGRAPH_END = re.compile(r"\n[^\S\n]*+\n")
_ESCAPES = str.maketrans(
    {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": r"\\"}
    | {each: f"\\u{ord(each):04X}" for each in "\v\f\x1c\x1d\x1e\x1f\x85\u2028\u2029\xa0\u3000"}
    | {chr(point): f"\\u{point:04X}" for point in (*range(0x2000, 0x200B), 0x202F, 0x205F, 0x1680)}
)


class GivenText(NamedTuple):
    """`normal` is the text in Unicode's form NFC, and its character i is `starts[i] .. stops[i]` of
    the given one. `lined` has the same length, with invisible characters as spaces and all line
    ends as `\\n`. In `clean`, what a wrapped word does not need is marked as gone too.
    """

    normal: str
    starts: Ints
    stops: Ints
    lined: str
    clean: str

    @staticmethod
    def of(text: str, unwraps: bool, knows: Callable[[str], bool] | None) -> "GivenText":
        """With `unwraps`, wrapped words are joined. `knows` tells the language's words."""
        normal, starts, stops = _normalised(text)
        lined = _LINE_END.sub("\n", normal)
        if not lined.isascii():
            lined = _BLANK.sub(lambda found: " " * len(found[0]), lined)
        clean = masked(lined, wrapped_hyphens(lined, knows)) if unwraps else lined
        return GivenText(normal, starts, stops, lined, clean)

    @staticmethod
    def joined(several: Sequence["GivenText"]) -> "GivenText":
        """End to end. Each character keeps its span of its own text."""
        if len(several) == 1:
            return several[0]
        normal, starts, stops, lined, clean = zip(*several, strict=True)
        spans = np.concatenate(starts), np.concatenate(stops)
        return GivenText("".join(normal), *spans, "".join(lined), "".join(clean))

    def units(self) -> list[str]:
        """The paragraphs, headings and list items, which no sentence runs across."""
        paragraphs = [
            0,
            *(end.end() for end in _PARAGRAPH_END.finditer(self.lined)),
            len(self.lined),
        ]
        starts = [
            start + at
            for start, stop in pairwise(paragraphs)
            for at in layout_starts(self.lined[start:stop].rstrip())
            if not at or self.clean[start + at - 1] != _GONE
        ]
        units = (
            self.clean[a:b].replace(_GONE, "") for a, b in pairwise([*starts, len(self.clean)])
        )
        return list(filter(None, (" ".join(unit.split()) for unit in units)))

    def places(self, bounds: Ints) -> Ints:
        """Spans of `normal`, from spans that count only the characters of words."""
        visible = self._visible()
        return np.stack([visible[bounds[:, 0]], visible[bounds[:, 1] - 1] + 1], axis=1)

    def characters(self) -> Ints:
        """For each character of a word, its span of the text as it was given."""
        visible = self._visible()
        return np.array([self.starts[visible], self.stops[visible]]).T

    def _visible(self) -> Ints:
        return _IS_VISIBLE.take(_points(self.clean), mode="clip").nonzero()[0]

    def given(self, places: Ints) -> Ints:
        """Spans of the text as it was given."""
        return np.stack([self.starts[places[:, 0]], self.stops[places[:, 1] - 1]], axis=1)

    def lines_before(self, positions: Ints) -> Ints:
        return np.searchsorted(np.flatnonzero(_points(self.lined) == ord("\n")), positions)

    def layout(
        self, tokens: Column, places: Ints, edges: Ints, is_followed: Bools
    ) -> tuple[Column, Bools]:
        """Each token's MISC, from which the text can be restored, and whether a blank line precedes
        it.

        Text t runs from `edges[t]` to the next edge. If it `is_followed` by another text, its last
        token does not get SpaceAfter=No.
        """
        starts, stops = places.T
        owners = edges.searchsorted(starts, "right") - 1
        following = np.minimum(np.append(starts[1:], edges[-1]), ends := edges[owners + 1])
        is_plain = (following == stops + 1) & (
            np.append(_points(self.normal), 0)[stops] == ord(" ")
        )
        is_glued = (following == stops) & ~((stops == ends) & is_followed[owners])
        cells = np.where(is_glued, NO_SPACE, UNKNOWN).astype(object)
        opens = np.zeros(len(starts) + 1, np.bool_)

        def add(token: int, key: str, start: int, stop: int) -> None:
            item = f"{key}={self.normal[start:stop].translate(_ESCAPES)}"
            cells[token] = item if cells[token] == UNKNOWN else f"{cells[token]}|{item}"

        for token in np.flatnonzero(~is_plain & (following > stops)).tolist():
            add(token, "SpacesAfter", stops[token], following[token])
            opens[token + 1] = self.lined.count("\n", stops[token], following[token]) > 1
        for token in np.flatnonzero(np.append(-1, owners[:-1]) != owners).tolist():
            if (edge := edges[owners[token]]) < starts[token]:
                add(token, "SpacesBefore", edge, starts[token])
            opens[token] = "\n" in self.lined[edge : starts[token]]
        may_differ = stops - starts != tokens.integers(lambda t: -1 if " " in t else len(t))
        for token in np.flatnonzero(may_differ).tolist():
            if self.normal[starts[token] : stops[token]] != tokens.at(token):
                add(token, "Original", starts[token], stops[token])
        return Column.of(cells.tolist()), opens[:-1]


def _normalised(text: str) -> tuple[str, Ints, Ints]:
    kept = (_points(text) != ord(_GONE)).nonzero()[0]
    starts, stops, text = kept, kept + 1, text.replace(_GONE, "")
    if is_normalized("NFC", text):
        return text, starts, stops
    # A letter and its marks are normalised together, so all that results shares their place.
    clusters = Column.of(regex.findall(r"\X", text))
    normal, bounds = clusters.map(partial(normalize, "NFC")), offsets_of(clusters.integers(len))
    sizes = normal.integers(len)
    starts, stops = np.repeat(starts[bounds[:-1]], sizes), np.repeat(stops[bounds[1:] - 1], sizes)
    return "".join(normal.strings()), starts, stops


def _points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
