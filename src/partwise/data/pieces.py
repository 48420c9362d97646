"""Sentences cut at every possible word boundary, with the default decision for each gap.

The defaults follow Unicode's rules. A saved model stores where its treebank differs from them, so a
default may be changed only if it is wrong.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import numpy as np
import regex

from partwise.data.line_ends import INVISIBLE, visible
from partwise.data.prose import UNSPACED
from partwise.data.table import Column
from partwise.runtime.arrays import Bools, Codes, Ints, first_items, offsets_of, rolled, spans

# What follows a piece: more of its word, another word of its token, another token, or a space.
# Only a treebank's conventions put a space into a word.
JOINED, INNER, CUT, SPACE, SPACE_IN_WORD = range(5)

_CLITIC = r"(?i:n['\u2019]t|['\u2019](?:s|re|ve|ll|d|m))\b"
_PIECE = regex.compile(
    rf"{_CLITIC}|(?:(?!{_CLITIC})(?=[\p{{L}}--{UNSPACED}])\X)+|\p{{Nd}}+(?![\p{{M}}])|\X", regex.V1
)
# The word boundaries of Unicode's annex 29.
_BOUNDARY = regex.compile(r"\b", regex.V1 | regex.WORD)
# What that annex cuts and treebanks do not: addresses, runs of one mark, names and tags of social
# media, smileys, times and dates. English clitics are the other way round.
_WHOLE = regex.compile(
    r"(?:https?://|www\.)[!-~]*[A-Za-z0-9/]|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
    rf"|(?<![\w@#&])[@#][\w--[\d_]{UNSPACED}][\w--{UNSPACED}]+"
    r"|(?<![\w:;(])[:;]-?(?:\)+|\(+(?!\S)|[DP](?!\w))"
    r"|(?<![\d:])[0-2]?\d(?::[0-5]\d){1,2}(?![\d:])|(?<![\d-])\d{4}-[01]\d-[0-3]\d(?![\d-])"
    rf"|([-.!?*=_`'])\1+|(?<![^\p{{L}}.])({_CLITIC})",
    regex.V1,
)
_AFTER_LATIN, _ALONE = "\u0250", (SPACE,)
_WITH_HIDDEN = regex.compile(f"[{INVISIBLE}\xad]*[^{INVISIBLE}\xad][{INVISIBLE}\xad]*")


class Pieces(NamedTuple):
    """Sentence or paragraph i has the pieces from `offsets[i]` on. Its last gap is a `SPACE`."""

    texts: Column
    gaps: Codes
    offsets: Ints

    @staticmethod
    def of(sentences: Sequence[str], already_split: bool = False) -> "Pieces":
        # What lies between spaces repeats often, so each distinct stretch is cut only once.
        listed = list(map(str.split, sentences))
        codes, stretches = Column.of(chain.from_iterable(listed))
        each = [((s,), _ALONE) if already_split or _is_plain(s) else _cut(s) for s in stretches]
        counts = np.array([len(gaps) for _, gaps in each], np.int64)
        at = spans(offsets_of(counts)[codes], counts[codes])
        texts = Column.of(chain.from_iterable(items for items, _ in each)).take(at)
        gaps = np.fromiter(chain.from_iterable(items for _, items in each), np.int32)[at]
        offsets = offsets_of(counts[codes])[offsets_of(list(map(len, listed)))]
        return Pieces(texts, gaps, offsets)

    def lasts(self) -> Bools:
        return rolled(first_items(self.offsets), -1)

    def as_sentences(self, ends: Bools) -> "Pieces":
        """Split into sentences at `ends`. A full stop inside a sentence joins its abbreviation."""
        gaps, (lasts,), (codes, texts) = self.gaps.copy(), ends.nonzero(), self.texts
        gaps[lasts] = SPACE
        stops = (codes[1:] == texts.index(".")).nonzero()[0].tolist() if "." in texts else ()
        for word in (word for word in stops if texts[codes[word]].isalnum()):
            if not ends[word + 1] and gaps[word + 1] == SPACE and gaps[word] == CUT:
                gaps[word] = JOINED
            elif ends[word + 1] and self.gaps[word + 1] == gaps[word] == JOINED:
                gaps[word] = CUT  # Unicode takes "end.Start" for one word.
        return Pieces(self.texts, gaps, np.concatenate(([0], lasts + 1)))


def _is_plain(stretch: str) -> bool:
    return stretch.isalpha() and (stretch.isascii() or max(stretch) < _AFTER_LATIN)


@lru_cache(1 << 14)
def _cut(stretch: str) -> tuple[Sequence[str], Sequence[int]]:
    if stretch[-1] in ",.;:)!?" and _is_plain(stretch[:-1]):
        return (stretch[:-1], stretch[-1]), (CUT, SPACE)
    if stretch.isascii() and stretch.isdigit():
        return (stretch,), _ALONE
    if (shown := visible(stretch)) != stretch and shown:
        # An invisible character goes with a visible one, so that no model can make it a word.
        found, gaps = _cut(shown)
        characters = _WITH_HIDDEN.findall(stretch)
        bounds = pairwise([0, *accumulate(map(len, found))])
        return ["".join(characters[start:stop]) for start, stop in bounds], gaps
    pieces = _PIECE.findall(stretch)
    cuts = {boundary.start() for boundary in _BOUNDARY.finditer(stretch)}
    for whole in _WHOLE.finditer(stretch):
        cuts.difference_update(range(*whole.span()))
        cuts.update(whole.span())
    ends = accumulate(map(len, pieces[:-1]))
    return tuple(pieces), (*[CUT if end in cuts else JOINED for end in ends], SPACE)
