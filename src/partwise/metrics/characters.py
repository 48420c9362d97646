"""Words' character offsets in a corpus's text, by which two tokenizations of it are compared."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np

from partwise.data.conllu import multiword_tokens
from partwise.data.table import Column, Table
from partwise.runtime.arrays import Bools, Ints, offsets_of
from partwise.runtime.errors import PartwiseError

_SECOND_BEST = re.compile(r"^# rank = 2$", re.MULTILINE)
_QUOTED_TOKENS, _QUOTED_CHARACTERS = 3, 60


class WordRanges(NamedTuple):
    """Each word's range in the text. The words of a multi-word token all have the token's range,
    since their forms need not occur in it.
    """

    starts: Ints
    stops: Ints
    in_multiword: Bools
    opens_token: Bools

    @staticmethod
    def of(table: Table, lengths: Ints) -> "WordRanges":
        """`lengths` add up to a token's length over its words."""
        in_multiword, opens = np.zeros(table.size, np.bool_), np.ones(table.size, np.bool_)
        for first, stop, _, _ in multiword_tokens(table):
            in_multiword[first:stop], opens[first + 1 : stop] = True, False
        edges, token = offsets_of(lengths)[np.append(opens, True)], np.cumsum(opens)
        return WordRanges(edges[token - 1], edges[token], in_multiword, opens)

    def ranges(self, firsts: Ints, lasts: Ints) -> Ints:
        """For runs of words, a number that two runs share if they cover the same characters."""
        return (self.starts[firsts] << 31) + self.stops[lasts]

    def words_at(self, places: Ints) -> Ints:
        """The first word that covers each place in the text."""
        return np.searchsorted(self.stops, places, "right").clip(max=len(self.stops) - 1)


def visible(text: str) -> str:
    """Without spaces and format characters, which segmenters drop or keep as they please.

    Decomposed, since a composed letter could not be cut between its parts.
    """
    if not text.isascii():
        kept = (each for each in text if unicodedata.category(each) != "Cf")
        text = unicodedata.normalize("NFD", "".join(kept))
    return "".join(text.split())


def layouts_in_text(gold: Table, predicted: Table) -> tuple[WordRanges, WordRanges]:
    """The words' ranges in both corpora. Corpora whose texts differ are refused."""
    pieces = [_tokens(table).map(visible) for table in (gold, predicted)]
    # Normalization also sorts the marks on a letter, and a cut may fall between those.
    texts = [unicodedata.normalize("NFD", "".join(each.strings())) for each in pieces]
    layouts = (
        WordRanges.of(gold, pieces[0].integers(len)),
        WordRanges.of(predicted, pieces[1].integers(len)),
    )
    if texts[0] == texts[1]:
        return layouts
    for table in (predicted, gold):
        table.refuse(
            table.before.integers(lambda text: bool(_SECOND_BEST.search(text))) > 0,
            lambda _: (
                "this sentence is a second analysis of the one before, as --k-best writes them; "
                "predict again without --k-best"
            ),
        )
    differing = (at for at, (a, b) in enumerate(zip(*texts, strict=False)) if a != b)
    at = next(differing, min(map(len, texts)))
    (gold_place, expected), (place, found) = map(_quoted, (gold, predicted), layouts, (at, at))
    raise PartwiseError(
        f"{place}: the text {found}, and at {gold_place} it {expected}; both files must hold the "
        "same text, however they cut it into sentences and words"
    )


def _tokens(table: Table) -> Column:
    """A token as it was written, on its first word."""
    forms = table.columns["form"].strings()
    for first, stop, token, _ in multiword_tokens(table):
        forms[first:stop] = [token] + [""] * (stop - first - 1)
    return Column.of(forms)


def _quoted(table: Table, layout: WordRanges, at: int) -> tuple[str, str]:
    """The line of a place in the text, and what stands there."""
    if not table.size:
        return table.name, "is empty"
    if at >= layout.stops[-1]:
        return table.place(table.size - 1), "ends"
    words = np.flatnonzero(layout.opens_token & (layout.stops > at))[:_QUOTED_TOKENS]
    quoted = " ".join(_tokens(table).take(words).strings())[:_QUOTED_CHARACTERS]
    return table.place(int(words[0])), f"reads {quoted!r}"
