"""The terms that sentences share. A term is the beginning of a word, or two of those in a row."""

from typing import NamedTuple

import numpy as np

from partwise.features.words import Words, paired
from partwise.runtime.arrays import Array, Bools, Doubles, Ints, Keys

STEM = 5


def terms_of(words: Words) -> tuple[Keys, Ints, Ints]:
    """Each occurrence of a term, with the numbers of its first and last word."""
    stems, owners = words.keys(STEM), words.owners
    single, double = np.arange(len(stems)), np.flatnonzero(owners[1:] == owners[:-1])
    keys = np.concatenate([stems, paired(stems[double], stems[double + 1])])
    return keys, np.concatenate([single, double]), np.concatenate([single, double + 1])


class Terms(NamedTuple):
    """Sentence `holders[i]` has the term `held[i]`, and `frequency` counts a term's sentences.

    A term first occurs from word `first` to word `last` of the document.
    """

    keys: Keys
    holders: Ints
    held: Ints
    first: Ints
    last: Ints
    frequency: Ints
    sentences: int

    @staticmethod
    def of(words: Words, is_filler: Bools) -> "Terms":
        keys, firsts, lasts = terms_of(words)
        real = ~(is_filler[firsts] | is_filler[lasts])
        keys, example, codes = np.unique(keys[real], return_index=True, return_inverse=True)
        memberships = np.unique(words.owners[firsts[real]] * len(keys) + codes)
        holders, held = np.divmod(memberships, len(keys) or 1)
        first, last = firsts[real][example], lasts[real][example]
        frequency = np.bincount(held, minlength=len(keys))
        return Terms(keys, holders, held, first, last, frequency, len(words.starts) - 1)

    @property
    def is_pair(self) -> Bools:
        return np.asarray(self.first != self.last)

    def sentence_sums(self, values: Array) -> Doubles:
        """For each sentence, the sum of its terms' `values`."""
        return np.asarray(np.bincount(self.holders, values[self.held], self.sentences), np.float64)

    def term_means(self, values: Array) -> Doubles:
        """For each term, the mean of the `values` of the sentences that have it."""
        sums = np.bincount(self.held, values[self.holders], len(self.keys))
        return np.asarray(sums / self.frequency)


def size_features(terms: Terms, sizes: Ints, medium: str) -> dict[str, Array]:
    """`sizes` are those of the document's words in bytes. Function words are short in every
    language.
    """
    frequency, is_pair = terms.frequency, terms.is_pair
    longer = np.maximum(sizes[terms.first], sizes[terms.last])
    share = frequency / frequency.max(initial=1)
    features: dict[str, Array] = {}
    for kind, is_kind in (("word", ~is_pair), ("pair", is_pair)):
        for size, fits in (("short", longer <= 4), ("long", longer > 4)):
            name = f"{medium} {size} {kind}"
            features[f"{name}, by share"] = is_kind * fits * share
            features[f"{name}, by root share"] = is_kind * fits * np.sqrt(share) * (frequency > 1)
            features[f"{name}, by log count"] = is_kind * fits * recurrence(terms)
    return features


def recurrence(terms: Terms) -> Doubles:
    return np.asarray(np.log(terms.frequency) / np.log(terms.frequency.max(initial=2)))


def content_features(terms: Terms, information: Doubles, medium: str) -> dict[str, Array]:
    """`information` is that of the document's words, against ordinary language."""
    first, last, frequency = information[terms.first], information[terms.last], terms.frequency
    kinds: dict[str, Array] = {
        "content word": ~terms.is_pair * first,
        "content pair": terms.is_pair * np.sqrt(first * last),
        "phrase": terms.is_pair * np.maximum(first, last),
    }
    features: dict[str, Array] = {}
    for kind, weight in kinds.items():
        # Counts are scaled by the commonest content term, since "the" outnumbers any topic word.
        most = (frequency * (weight > 0.3)).max(initial=2)
        count, name = np.minimum(frequency, most), f"{medium} {kind}"
        features[name] = weight
        features[f"{name}, by share"] = weight * count / most * (frequency > 1)
        features[f"{name}, by log count"] = weight * np.log(count) / np.log(most)
    return features
