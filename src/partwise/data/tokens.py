"""From the pieces of a text to its tokens and words, as CoNLL-U."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, pairwise
from typing import NamedTuple, Protocol

import numpy as np

from partwise.data.conllu import NO_SPACE, conllu_of
from partwise.data.pieces import CUT, INNER, JOINED, SPACE, SPACE_IN_WORD, Pieces
from partwise.data.table import UNKNOWN, Column, Table
from partwise.runtime.arrays import Bools, Ints, offsets_of, owners_of, spans

# A token's words have this between them. A word may hold a space.
BETWEEN_WORDS = "\n"
_MARKS = {JOINED: "", INNER: BETWEEN_WORDS, CUT: "\t", SPACE: "\t", SPACE_IN_WORD: " "}
_CLOSES = np.array([_MARKS[gap] == "\t" for gap in sorted(_MARKS)])


class Conventions(Protocol):
    """A treebank's learned tokenization. That of a pipeline has a `language`, and its output
    records the spacing needed to restore the text.
    """

    @property
    def language(self) -> str | None: ...

    def knows(self, word: str) -> bool: ...

    def sentence_ends(self, pieces: Pieces, by_rules: Bools) -> Bools: ...

    def gaps(self, pieces: Pieces) -> Ints: ...

    def words_of(self, tokens: Column, offsets: Ints) -> Column:
        """The words of each token, even if they do not concatenate to it, as in German "zum"."""


class Tokens(NamedTuple):
    """Sentence i has the tokens from `offsets[i]` to the next."""

    texts: Column
    words: Column
    is_spaced: Bools
    offsets: Ints

    @staticmethod
    def of(pieces: Pieces, ends: Bools, conventions: Conventions | None) -> "Tokens":
        """`ends` marks the last piece of each sentence."""
        is_spaced, pieces = pieces.gaps == SPACE, pieces.as_sentences(ends)
        gaps = conventions.gaps(pieces) if conventions else pieces.gaps
        marks = map(_MARKS.__getitem__, gaps.tolist())
        joined = "".join(map(str.__add__, pieces.texts.strings(), marks))
        texts = words = Column.of(joined.split("\t")[:-1])
        if BETWEEN_WORDS in joined:
            # UD allows no space in a multi-word token.
            words, texts = words.map(lambda t: _spelled(t) if " " in t else t), words.map(_spelled)
        offsets = offsets_of(closes := _CLOSES[gaps])[pieces.offsets]
        words = conventions.words_of(words, offsets) if conventions else words
        return Tokens(texts, words, is_spaced[closes], offsets)

    def cut_at(self, longest: int, size: int) -> "Tokens":
        """Split each sentence of more than `longest` tokens into sentences of `size` tokens."""
        lengths = np.diff(self.offsets)
        positions = np.arange(self.offsets[-1]) - np.repeat(self.offsets[:-1], lengths)
        cuts = np.flatnonzero(np.repeat(lengths > longest, lengths) & (positions % size == 0))
        return self._replace(offsets=np.union1d(self.offsets, cuts))

    def bounds(self) -> Ints:
        """Each token's start and stop, counted in characters without spaces."""
        ends = offsets_of(self.texts.integers(lambda text: len(text) - text.count(" ")))
        return np.array([ends[:-1], ends[1:]]).T

    def word_bounds(self) -> Ints:
        """Like `bounds`, for words. If they do not spell their token, each gets all of it."""
        if not self._has_multiword_tokens:
            return self.bounds()
        counts, bounds = self._counts(), self.bounds()
        found, firsts = np.repeat(bounds, counts, axis=0), offsets_of(counts)
        for token in np.flatnonzero(counts > 1).tolist():
            words = self.words.at(token).split(BETWEEN_WORDS)
            if "".join(words) == self.texts.at(token):
                ends = bounds[token, 0] + offsets_of(list(map(len, words)))
                found[firsts[token] : firsts[token + 1]] = np.stack([ends[:-1], ends[1:]], axis=1)
        return found

    def forms(self) -> Column:
        """The words of all tokens."""
        if not self._has_multiword_tokens:
            return self.words
        listed = [each.split(BETWEEN_WORDS) for each in self.words.values]
        starts = offsets_of(list(map(len, listed)))
        return Column.of(chain(*listed)).take(spans(starts[self.words.codes], self._counts()))

    def word_offsets(self) -> Ints:
        """Like `offsets`, for words."""
        if not self._has_multiword_tokens:
            return self.offsets
        return offsets_of(self._counts())[self.offsets]

    def spacing(self) -> Column:
        return Column(self.is_spaced.astype(np.int32), [NO_SPACE, UNKNOWN])

    def table(self, source: str, misc: Column, comments: Iterable[str]) -> Table:
        """Each sentence gets its `comments`, and then `# text`."""
        firsts = offsets_of(counts := self._counts())
        table = conllu_of(self.forms(), firsts[self.offsets], source)
        texts = (t.rstrip(" ") for t in sentence_texts(self.texts, self.is_spaced, self.offsets))
        before = {
            first: f"{comment}# text = {text}\n"
            for first, comment, text in zip(table.offsets.tolist(), comments, texts, strict=False)
        }
        positions = table.positions()
        for token in np.flatnonzero(counts > 1).tolist():
            word, last = int(firsts[token]), firsts[token + 1] - 1
            cells = [f"{positions[word]}-{positions[last]}", self.texts.at(token), *[UNKNOWN] * 7]
            before[word] = before.get(word, "") + "\t".join([*cells, misc.at(token)]) + "\n"
        misc = misc.where(counts == 1, Column.constant(UNKNOWN, len(counts)))
        table = table.with_columns({"misc": misc.take(owners_of(counts))})
        return replace(table, before=Column.mostly_empty(before, table.size))

    @property
    def _has_multiword_tokens(self) -> bool:
        return BETWEEN_WORDS in "".join(self.words.values)

    def _counts(self) -> Ints:
        return 1 + self.words.integers(lambda words: words.count(BETWEEN_WORDS))


def sentence_texts(tokens: Column, is_spaced: Bools, offsets: Ints) -> list[str]:
    """Each sentence's tokens joined, with a space after each one that `is_spaced`."""
    spaces = Column(is_spaced.astype(np.int32), ["", " "]).strings()
    spaced = list(map(str.__add__, tokens.strings(), spaces))
    return ["".join(spaced[start:stop]) for start, stop in pairwise(offsets.tolist())]


def _spelled(words: str) -> str:
    return words.replace(BETWEEN_WORDS, "")
