"""What a tagger takes from the words of its text, whatever their labels."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from partwise.estimators.tagging.inputs import TokenFeatures
from partwise.estimators.tagging.supervision import Supervision
from partwise.features.tagger_templates import WORD_CLASSES
from partwise.runtime import progress
from partwise.runtime.arrays import Ints

if TYPE_CHECKING:
    from partwise.features.word_classes import WordVectors

# Classes from less text than this are noise, and add nothing to what the labels teach.
_FEWEST_RAW_WORDS, _LEAST_RAW_SHARE = 1000, 2 / 3
# Each roll-out of predict-self scores every symbol.
_MOST_SYMBOLS = 64


class RawText:
    def __init__(self, given: Supervision, seed: int) -> None:
        self._given, self._seed = given, seed

    def enriched(self, reading: TokenFeatures, may_add_templates: bool) -> TokenFeatures:
        """The reading with word classes, if its templates name them or there is text enough."""
        raw, size = self._given.raw_size, self._given.offsets[-1]
        if may_add_templates and raw >= max(_FEWEST_RAW_WORDS, _LEAST_RAW_SHARE * size):
            reading = replace(reading, templates=[*reading.templates, *WORD_CLASSES])
        if not any(name.startswith("class") for name in reading.columns):
            return reading
        return replace(reading, lexicon=self._vectors.lexicon(reading.columns))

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
