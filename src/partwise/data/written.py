"""A treebank's sentences as they were written, and where it cuts them."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from partwise.data.conllu import NO_SPACE, multiword_tokens, without_spaces
from partwise.data.pieces import CUT, INNER, JOINED, SPACE, SPACE_IN_WORD, Pieces
from partwise.data.table import Column, Table
from partwise.data.tokens import BETWEEN_WORDS, Tokens, sentence_texts
from partwise.runtime.arrays import Bools, Ints, offsets_of

_TEXT = re.compile(r"^#\s*text\s*=(.*)", re.MULTILINE)
_NEW_PARAGRAPH = re.compile(r"^#\s*new(par|doc)\b", re.MULTILINE)


class Spacing(NamedTuple):
    """Whether a space follows each word that ends a token, and the sentences that say so."""

    is_spaced: Bools
    is_known: Bools


def spacing_of(table: Table) -> Spacing:
    """By SpaceAfter=No, or in a sentence that has none, by `# text` if its words spell that."""
    is_spaced = table.columns["misc"].integers(lambda misc: NO_SPACE not in misc) > 0
    forms = table.columns["form"].strings()
    for first, stop, token, rest in multiword_tokens(table):
        forms[first:stop] = [""] * (stop - first - 1) + [token]
        is_spaced[first:stop], is_spaced[stop - 1] = True, NO_SPACE not in rest
    is_known = table.per_sentence(~is_spaced) > 0
    for sentence in np.flatnonzero(~is_known).tolist():
        start, stop = table.offsets[sentence : sentence + 2].tolist()
        if text := _TEXT.search(table.before.at(start)):
            stretches = normalize("NFC", text[1]).split()
            words = list(map(without_spaces, forms[start:stop]))
            if "".join(stretches) == "".join(words):
                ends, spaces = (np.cumsum(list(map(len, each))) for each in (words, stretches))
                is_spaced[start:stop], is_known[sentence] = np.isin(ends, spaces), True
    return Spacing(is_spaced, is_known)


@dataclass(frozen=True)
class Written:
    """A treebank's surface tokens, and the `words` of each. Offsets count non-space characters."""

    table: Table
    forms: Column
    tokens: Column
    words: Column
    is_spaced: Bools
    offsets: Ints

    @staticmethod
    def of(table: Table) -> "Written":
        forms = table.columns["form"].map(
            lambda form: " ".join(normalize("NFC", form).split()) or "_"
        )
        tokens, words, closes = forms.strings(), forms.strings(), np.ones(table.size, np.bool_)
        for first, stop, token, _ in multiword_tokens(table):
            closes[first : stop - 1] = False
            tokens[stop - 1] = without_spaces(token) or "_"
            words[stop - 1] = BETWEEN_WORDS.join(forms.strings(first, stop))
        kept = (Column.of(each).take(closes).compact() for each in (tokens, words))
        is_spaced, offsets = spacing_of(table).is_spaced[closes], offsets_of(closes)[table.offsets]
        return Written(table, forms, next(kept), next(kept), is_spaced, offsets)

    def with_runs_joined(self) -> "Written":
        """Merge tokens that are split inside a run of letters into one multi-word token, since the
        segmenter has no gap to decide there.
        """
        if (closes := np.isin(self._ends, self._piece_ends)).all():
            return self

        def joined(cells: Column, mark: str) -> Column:
            marks = Column(closes.astype(np.int32), [mark, "\t"]).strings()
            return Column.of("".join(map(str.__add__, cells.strings(), marks)).split("\t")[:-1])

        tokens, words = joined(self.tokens, ""), joined(self.words, BETWEEN_WORDS)
        offsets = offsets_of(closes)[self.offsets]
        return Written(self.table, self.forms, tokens, words, self.is_spaced[closes], offsets)

    @property
    def paragraph(self) -> str:
        """All sentences as one text. No space follows one that ends with SpaceAfter=No."""
        return "".join(self._texts).strip()

    @property
    def sentence_ends(self) -> Ints:
        return self._ends[self.offsets[1:] - 1]

    @property
    def paragraph_ends(self) -> Ints:
        firsts = self.table.before.take(self.table.offsets[1:-1]).strings()
        return self.sentence_ends[:-1][[bool(_NEW_PARAGRAPH.search(text)) for text in firsts]]

    @cached_property
    def pieces(self) -> Pieces:
        pieces = Pieces.of(self._texts)
        return pieces.as_sentences(pieces.lasts())

    @cached_property
    def is_cut_at_gaps(self) -> Bools:
        """The multi-word tokens whose words are whole pieces, such as `don't`."""
        found, is_end = (
            np.zeros(len(self.is_spaced), np.bool_),
            np.zeros(self._ends[-1] + 1, np.bool_),
        )
        is_end[self._piece_ends] = True
        for token, places in self._inner_ends.items():
            found[token] = is_end[places].all()
        return found

    @property
    def gaps(self) -> Ints:
        """What the treebank has after each piece."""
        at_place = np.full(self._ends[-1] + 1, JOINED)
        at_place[self._ends] = CUT
        for token in np.flatnonzero(self.is_cut_at_gaps).tolist():
            at_place[self._inner_ends[token]] = INNER
        found = at_place[self._piece_ends]
        return np.where(
            self.pieces.gaps == SPACE, np.where(found == CUT, SPACE, SPACE_IN_WORD), found
        )

    @cached_property
    def _texts(self) -> list[str]:
        return sentence_texts(self.tokens, self.is_spaced, self.offsets)

    @cached_property
    def _ends(self) -> Ints:
        return Tokens(self.tokens, self.words, self.is_spaced, self.offsets).bounds()[:, 1]

    @cached_property
    def _piece_ends(self) -> Ints:
        return np.cumsum(self.pieces.texts.integers(len))

    @cached_property
    def _inner_ends(self) -> dict[int, Ints]:
        """For each token that its words spell, where all but the last of them end."""
        found = {}
        for token in np.flatnonzero(self.words.integers(lambda t: BETWEEN_WORDS in t)).tolist():
            if "".join(words := self.words.at(token).split(BETWEEN_WORDS)) == self.tokens.at(token):
                found[token] = self._ends[token] - np.cumsum(list(map(len, words[:0:-1])))
        return found
