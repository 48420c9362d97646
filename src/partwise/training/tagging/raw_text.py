"""What a tagger takes from the words of its text, whatever their labels."""

from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from partwise.data.table import Column, Table
from partwise.features.lexicon import Lexicon
from partwise.runtime import progress
from partwise.runtime.arrays import Ints
from partwise.training.sampling import first_up_to
from partwise.training.tagging.supervision import Supervision

if TYPE_CHECKING:
    from partwise.features.neighbour_vectors import NeighbourVectors
    from partwise.features.word_classes import WordVectors

_LEAST_COUNT = 3
# Each roll-out of predict-self scores every symbol.
_MOST_SYMBOLS = 64


class RawText:
    def __init__(self, given: Supervision, seed: int) -> None:
        self._given, self._seed = given, seed

    @property
    def exists(self) -> bool:
        return self._given.has_words and self._given.raw_size > 0

    @cached_property
    def words(self) -> Column:
        """Each word once."""
        return Column.of(self._given.text.columns["form"].compact().values)

    def sample(self, words: int) -> Table:
        """Sentences without labels, drawn at random, with about so many words."""
        text, given = self._given.text, self._given
        raw = np.flatnonzero(~given.labelled & (given.weights > 0) & (text.lengths > 0))
        order = np.random.default_rng(self._seed).permutation(raw)
        return text.take(np.sort(first_up_to(order, text.lengths, words)))

    @cached_property
    def neighbour_vectors(self) -> "NeighbourVectors":
        from partwise.features.neighbour_vectors import NeighbourVectors

        return NeighbourVectors.of(self._given.text, self._seed)

    def lexicon(self, wanted: Collection[str]) -> Lexicon:
        """Without raw text, every word to train on would have a class from its own contexts, as no
        new word has. So rare ones go by their spelling.
        """
        return self._vectors.lexicon(wanted, 1 if self._given.raw_size else _LEAST_COUNT)

    def classes(self, count: int) -> Ints:
        """Each token's class, among this many."""
        return self._vectors.partition(count).look_up(self._given.text)[:, 0] % count

    def symbols(self) -> Ints:
        """What predict-self predicts: each token's word, or its class if words are many."""
        words = self._given.text.columns["form"].compact()
        if len(words.values) > _MOST_SYMBOLS:
            return self.classes(_MOST_SYMBOLS)
        return words.codes.astype(np.int64)

    @cached_property
    def _vectors(self) -> "WordVectors":
        from partwise.features.word_classes import WordVectors  # SciPy is slow to import.

        progress.say(f"Inducing word classes from {self._given.text.size:,} words.")
        return WordVectors(self._given.text, self._seed)
