"""Classes of words with similar contexts and spellings, induced from raw text.

Each word gets a vector from its neighbours and its ending, reduced by PCA. A second pass adds the
neighbours' classes. k-means then cuts the vectors into classes, at several sizes.
"""

from collections.abc import Collection
from typing import Any

import numpy as np
from scipy import sparse

from partwise.data.table import Table
from partwise.features.k_means import k_means
from partwise.features.latent import unit_rows
from partwise.features.lexicon import SIZES, Lexicon, spellings
from partwise.features.properties import hash_properties
from partwise.runtime.arrays import Doubles, Ints, Keys, ranks_of

_MOST_TOKENS, _MOST_WORDS = 3_000_000, 40_000
_DIMENSIONS, _NEIGHBOUR_WORDS, _NEIGHBOUR_ENDINGS, _NEIGHBOUR_CLASSES = 30, 300, 60, 48
_SPELLING_WEIGHTS = {"suffix1": 0.4, "suffix2": 0.5, "suffix3": 0.4, "shape": 0.7}
_SPELLING_VALUES, _STEPS, _RESTARTS = 100, 12, 5


class WordVectors:
    """A unit vector for each of a text's commonest words, in lower case."""

    def __init__(self, text: Table, seed: int) -> None:
        text = text.take(np.flatnonzero(text.offsets[:-1] < _MOST_TOKENS))
        self._random = np.random.default_rng(seed)
        self._text, forms = text, text.columns["form"].compact()
        self._spellings = spellings(forms.values)[forms.codes]
        words = _ranks(self._spellings[:, 0])
        self._kept = words < _MOST_WORDS
        self._words, self._counts = words[self._kept], np.bincount(words[self._kept])
        self._first, self._last = text.positions() == 1, np.roll(text.positions() == 1, -1)
        hashes = hash_properties(text, {"word": "form"}, list(_SPELLING_WEIGHTS))[1:].T
        blocks = [
            weight * self._block(np.minimum(_ranks(values), _SPELLING_VALUES))
            for values, weight in zip(hashes, _SPELLING_WEIGHTS.values(), strict=True)
        ]
        endings = np.minimum(_ranks(hashes[1] * np.uint64(3) + hashes[3]), _NEIGHBOUR_ENDINGS)
        common = words < _NEIGHBOUR_WORDS
        blocks += self._neighbours(np.where(common, words, _NEIGHBOUR_WORDS + endings))
        self._vectors = self._reduced(blocks)
        classes = np.append(self._k_means(_NEIGHBOUR_CLASSES, 0.5)[1], _NEIGHBOUR_CLASSES)
        neighbours = self._neighbours(classes[np.minimum(words, len(self._counts))])
        self._vectors = self._reduced(blocks + neighbours)

    def lexicon(self, wanted: Collection[str], least_count: int = 1) -> Lexicon:
        """Classes of the sizes that templates name. A word's weight is the root of its count.

        A word that is rarer than `least_count` is treated as an unseen one.
        """
        classes = np.zeros((len(self._counts), len(SIZES)), np.int64)
        for at, size in enumerate(SIZES):
            if f"class{at + 1}" in wanted:
                classes[:, at] = self._k_means(size, 0.5)[1]
        capitals = self._capitals() if "capitals" in wanted else None
        return self._lexicon(classes, capitals, least_count)

    def partition(self, size: int) -> Lexicon:
        """The best of several k-means runs with `size` classes. A word's weight is its count."""
        tries = [self._k_means(size, 1.0) for _ in range(_RESTARTS)]
        return self._lexicon(max(tries, key=lambda each: each[0])[1][:, None])

    def _capitals(self) -> Ints:
        """How often each word has a capital where no sentence or quotation starts: from 1 for
        never to 5 for always, plus 5 if it was counted four times or more, and 0 if under twice.
        """
        forms = self._text.columns["form"]
        is_upper = forms.integers(lambda word: word[:1].isupper())
        is_inside = np.roll(forms.integers(lambda w: w[-1:].isalnum() or w == ",") > 0, 1)
        counted = (is_inside & ~self._first) | (is_upper == 0)
        uses, upper = (
            np.bincount(self._words, each[self._kept]) for each in (counted, counted * is_upper)
        )
        steps = np.digitize(upper / np.maximum(uses, 1), [1e-9, 1 / 3, 2 / 3, 1])
        return np.where(uses < 2, 0, 1 + steps + 5 * (uses > 3))

    def _lexicon(
        self, classes: Ints, capitals: Ints | None = None, least_count: int = 1
    ) -> Lexicon:
        """An unseen word gets the commonest classes among words that are spelled like it."""
        known = self._spellings[self._kept][np.unique(self._words, return_index=True)[1]]
        keys, rows = [known[:, 0]], [classes]
        for column in known.T[1:]:
            distinct, groups = np.unique(column, return_inverse=True)
            tallies = (sparse.csr_array((np.ones(len(c)), (groups, c))) for c in classes.T)
            keys.append(distinct)
            rows.append(np.stack([tally.toarray().argmax(axis=1) for tally in tallies], axis=1))
        table = np.concatenate(rows)
        if capitals is not None:
            table = np.column_stack([table, np.pad(capitals, (0, len(table) - len(capitals)))])
        kept = np.pad(
            self._counts >= least_count, (0, len(table) - len(classes)), constant_values=1
        )
        return Lexicon.of(np.concatenate(keys)[kept], table[kept])

    def _neighbours(self, values: Ints) -> list[Any]:
        edge = values.max() + 1
        sides = ((self._first, 1), (self._last, -1))
        return [self._block(np.where(end, edge, np.roll(values, step))) for end, step in sides]

    def _block(self, values: Ints) -> Any:
        """How often each word goes with each value: damped, and scaled to rows of length 1."""
        counts = sparse.csr_array((np.ones(len(self._words)), (self._words, values[self._kept])))
        damped = counts.sqrt()
        damped = damped @ sparse.diags_array((damped.sum(axis=0) + 5) ** -0.25)
        return sparse.diags_array(damped.power(2).sum(axis=1) ** -0.5) @ damped

    def _reduced(self, blocks: list[Any]) -> Doubles:
        matrix, weights = sparse.hstack(blocks, format="csr"), np.sqrt(self._counts)
        mean = matrix.T @ weights / weights.sum()
        scatter = (matrix.T @ sparse.diags_array(weights) @ matrix).toarray()
        axes = np.linalg.eigh(scatter - weights.sum() * np.outer(mean, mean))[1][:, -_DIMENSIONS:]
        return unit_rows(matrix @ axes - mean @ axes)

    def _k_means(self, size: int, power: float) -> tuple[float, Ints]:
        """Cosine k-means: its objective and its classes. A word's weight is count ** power."""
        vectors, weights, count = self._vectors, self._counts**power, len(self._counts)
        probabilities = weights**2 / (weights**2).sum()
        centres = vectors[
            self._random.choice(count, min(size, count), replace=False, p=probabilities)
        ]
        return k_means(vectors, weights, centres, _STEPS)


def _ranks(values: Keys) -> Ints:
    """Each value's place in the order of frequency."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return ranks_of(-counts)[codes]
