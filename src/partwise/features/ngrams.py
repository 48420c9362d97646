"""A classifier's features: words, prefixes, bigrams, trigrams and negation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from partwise.data.prose import words_of
from partwise.features.words import Words, paired
from partwise.linear.index import FeatureIndex, look_up, slots_for
from partwise.runtime.arrays import Array, Bools, Floats, Ints, Keys

# The t is that of "isn't". A model keeps the lists that it was trained with.
NEGATIONS = """
    not no never t without nothing cannot nor  nicht kein keine keinen nie ohne  niet geen nooit
    ne pas jamais sans  nunca sin ni não nem sem  non senza  inte ikke aldrig  не нет ни без
    لا لم لن ليس  không tidak bukan  不 没 沒 无 無 안 못
""".split()  # noqa: SIM905
CLAUSE_ENDS = [*".,;:!?\u3002\u3001\uff0c\uff01\uff1f\u060c\u0964", "but", "aber", "mais", "pero"]

_NEGATED_WORDS, _PREFIX, _STRESS = 4, 4, 0.5
# From this many documents on, an n-gram that only one of them has is dropped.
_ENOUGH_DOCUMENTS = 100


class Occurrences(NamedTuple):
    """The n-gram `keys[i]` occurs in the text `texts[i]`. If `is_plain[i]`, it has no punctuation
    and no lone letter, such as the s of "it's".
    """

    texts: Ints
    keys: Keys
    is_plain: Bools

    @staticmethod
    def of(texts: Sequence[str], negations: Sequence[str], ends: Sequence[str]) -> "Occurrences":
        words = Words.of(words_of(text, marks=True) for text in texts)
        owners, keys = words.owners.astype(np.int32), words.keys()
        negated = _negated(words, negations, ends)
        inside = np.flatnonzero(owners[1:] == owners[:-1])
        kinds = [keys, paired(keys, negated), paired(words.keys(_PREFIX), negated + 2)]
        pairs, longer = paired(keys[inside], keys[inside + 1]), np.flatnonzero(np.diff(inside) == 1)
        plain = words.among(frozenset(filter(_is_plain, words.forms)))
        both = plain[inside] & plain[inside + 1]
        return Occurrences(
            np.concatenate([owners] * len(kinds) + [owners[inside], owners[inside[longer]]]),
            np.concatenate([*kinds, pairs, paired(pairs[longer], keys[inside[longer] + 2])]),
            np.concatenate([plain] * len(kinds) + [both, both[longer] & both[longer + 1]]),
        )


def ngram_names(text: str, negations: Sequence[str], ends: Sequence[str]) -> dict[int, str]:
    """The name of each key of a text. A word's plain and not-negated features share a name."""
    words = words_of(text, marks=True)
    negated = _negated(Words.of([words]), negations, ends)
    states = [", negated" if each else "" for each in negated]
    names = [*words, *map(str.__add__, words, states)]
    stems = [word[:_PREFIX] + "…" * (len(word) >= _PREFIX) for word in words]
    names += map(str.__add__, stems, states)
    names += [" ".join(words[at : at + n]) for n in (2, 3) for at in range(len(words) + 1 - n)]
    return dict(zip(Occurrences.of([text], negations, ends).keys.tolist(), names, strict=True))


class Vocabulary(NamedTuple):
    """The n-grams that a model knows, each with the root of its inverse document frequency.

    Any other n-gram has the scale `unknown` in the length of a text's vector. So a new text with
    many rare words gets scores as small as it would have had in training.
    """

    keys: Keys
    scales: Floats
    unknown: float
    counts_repeats: bool

    @staticmethod
    def of(found: Occurrences, documents: Ints) -> "Vocabulary":
        """`documents[text]` is the document that a text is part of."""
        index, count = FeatureIndex(), int(documents[-1]) + 1
        columns = index.add(found.keys)
        held = _count_matrix(documents[found.texts], columns, (count, index.size))
        frequencies = np.bincount(held.indices, minlength=index.size)
        kept = frequencies > (count >= _ENOUGH_DOCUMENTS)
        scales = np.sqrt(1 + np.log((count + 1) / (np.append(frequencies[kept], 1) + 1)))
        return Vocabulary(index.keys[kept], scales[:-1].astype(np.float32), float(scales[-1]), True)

    def are_plain(self, found: Occurrences) -> Bools:
        columns = look_up(slots_for(self.keys), found.keys[found.is_plain])
        return np.bincount(columns + 1, minlength=len(self.keys) + 1)[1:] > 0

    def matrix(
        self, found: Occurrences, holds: sparse.csr_array, stresses: sparse.csr_array
    ) -> sparse.csr_array:
        """Tf-idf for each node, from the texts that it `holds`; those it `stresses` weigh more."""
        columns = look_up(slots_for(self.keys), found.keys)
        known = columns >= 0
        marks = _count_matrix(found.texts[known], columns[known], (holds.shape[1], len(self.keys)))
        held, stressed = holds @ marks, stresses @ marks
        held.data[:] = 1 + np.log(held.data) * self.counts_repeats
        stressed.data[:] = _STRESS
        rows = held + stressed
        rows.sort_indices()
        rows.data *= self.scales[rows.indices]
        others = np.bincount(found.texts[~known], minlength=holds.shape[1]).astype(np.float32)
        lengths = np.sqrt(rows.power(2).sum(axis=1) + self.unknown**2 * (holds @ others))
        rows.data /= np.repeat(lengths, np.diff(rows.indptr))
        return sparse.csr_array(rows)


def _is_plain(word: str) -> bool:
    return len(word) > 1 or (word.isalnum() and not word.isascii())


def _count_matrix(rows: Array, columns: Array, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)


def _negated(words: Words, negations: Sequence[str], ends: Sequence[str]) -> Ints:
    """1 for the few words after a negation, up to the end of their clause."""
    positions = np.arange(len(words.codes))
    opens = words.among(frozenset(ends)) | (positions == words.starts[words.owners])
    clause = np.maximum.accumulate(positions * opens)
    negation = np.maximum.accumulate(np.where(words.among(frozenset(negations)), positions, -1))
    before = np.append(-1, negation)[:-1]
    return np.asarray((before >= clause) & (positions - before <= _NEGATED_WORDS), np.int64)
