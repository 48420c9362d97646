"""What the rest of a given tree says about one of its labels.

A model that reads only the words errs in clumps, and its errors would drown the annotator's. But a
label that is right fits the labels around it, and a slip mostly does not.
"""

from collections.abc import Sequence

import numpy as np

from partwise.data.table import Table
from partwise.data.trees import heads_of
from partwise.runtime.arrays import Array, Doubles, Ints
from partwise.stages.parsing.constraints import parents_of

# A context's counts are smoothed with so many labels for each different one that it has.
_SMOOTHING = 2.0
_CROSSING, _CYCLE = -3.0, -10.0


class TreeFacts:
    """Each method gives tables of log scores, with a row for each word."""

    def __init__(self, table: Table) -> None:
        self._table, self._heads = table, heads_of(table)
        tags = table.columns["upos" if table.has("upos") else "xpos"].compact()
        self._tags, self._root = tags.codes.astype(np.int64), len(tags.values)
        self._relations = table.columns["deprel"].compact().codes.astype(np.int64)
        self._sides = (self._heads > 0) * (1 + (self._heads > table.positions()))
        self._above = np.where(
            self._heads > 0, self._tags[parents_of(table, self._heads)], self._root
        )

    def of_tags(self, given: Ints, count: int) -> list[Doubles]:
        return [_counted(self._narrowing(self._relations), given, count)]

    def of_relations(self, given: Ints, count: int) -> list[Doubles]:
        words = self._table.columns["form"].map(str.lower).codes * np.int64(self._root) + self._tags
        return [
            _counted(self._narrowing(self._tags), given, count),
            _counted([self._tags, words], given, count),
        ]

    def of_heads(self, width: int) -> list[Array]:
        return [self._fit_of_relations(width), self._fit_of_tree(width)]

    def _narrowing(self, own: Ints) -> list[Ints]:
        return [own, own * 3 + self._sides, self._arc(own, self._sides, self._above)]

    def _arc(self, own: Array, sides: Array, above: Array) -> Ints:
        return np.asarray((own * 3 + sides) * (self._root + 1) + above)

    def _fit_of_relations(self, width: int) -> Doubles:
        """How likely each word's relation would be under each head, by the tags of the two."""
        table, heads, relations = self._table, np.arange(width), self._relations
        tokens = np.minimum(
            table.per_token(table.offsets[:-1])[:, None] + heads - 1, table.size - 1
        )
        sides = (heads > 0) * (1 + (heads > table.positions()[:, None]))
        arcs = self._arc(
            self._tags[:, None], sides, np.where(heads > 0, self._tags[tokens], self._root)
        )
        given = self._arc(self._tags, self._sides, self._above)
        counts = np.zeros((3 * self._root * (self._root + 1), relations.max() + 1), np.int32)
        np.add.at(counts, (given, relations), 1)
        is_own = arcs == given[:, None]
        usual = np.exp(_counted([self._tags], relations, counts.shape[1]))[
            np.arange(table.size), relations
        ]
        alike, total = counts[arcs, relations[:, None]] - is_own, counts.sum(axis=1)[arcs] - is_own
        return np.asarray(np.log((alike + usual[:, None]) / (total + 3)))

    def _fit_of_tree(self, width: int) -> Doubles:
        """A penalty for each arc that would cross one of the given ones, or close a cycle."""
        scores = np.zeros((self._table.size, width))
        for start, stop in self._table.bounds():
            if (size := stop - start + 1) > width:
                continue
            tree, words, heads = self._heads[start:stop], np.arange(1, size), np.arange(size)
            low, high = (f(tree, words)[tree >= 0] for f in (np.minimum, np.maximum))
            left, right = (f(words[:, None], heads)[..., None] for f in (np.minimum, np.maximum))
            crosses = (low < left) & (left < high) & (high < right) | (left < low) & (
                low < right
            ) & (right < high)
            scores[start:stop, :size] = _CROSSING * crosses.any(axis=2)
            ancestors = heads
            while (ancestors > 0).any():
                scores[start + ancestors[ancestors > 0] - 1, heads[ancestors > 0]] = _CYCLE
                ancestors = np.append(0, tree.clip(0))[ancestors]
        return scores


def _counted(contexts: Sequence[Ints], given: Ints, count: int) -> Doubles:
    """The log probability of each label, by how often the other words in a context have it.

    Each context is narrower than the one before, on which it falls back.
    """
    rows = np.flatnonzero(given >= 0)
    found = (np.bincount(given[rows], minlength=count) + 1) / (len(rows) + count)
    for context in contexts:
        codes = np.unique(context, return_inverse=True)[1]
        table = np.zeros((codes.max() + 1, count), np.float32)
        np.add.at(table, (codes[rows], given[rows]), 1)
        seen = table[codes]
        seen[rows, given[rows]] -= 1
        weight = _SMOOTHING * np.maximum(np.count_nonzero(seen, axis=1, keepdims=True), 1)
        found = (seen + weight * found) / (seen.sum(axis=1, keepdims=True) + weight)
    return np.asarray(np.log(found))
