"""A tagger's training data, and its form as a problem for the learners."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from partwise.data.labels import Label, TokenLabels
from partwise.features.attributes import Attributes
from partwise.learners.problem import Example, Problem, SlotLabels
from partwise.linear.index import FeatureIndex
from partwise.linear.sites import ALL_ONES, Sites
from partwise.runtime.arrays import Codes, Doubles, Floats, Ints, Keys, offsets_of
from partwise.runtime.vectors import padded
from partwise.structures.chain.chain import ChainSpace

# Tokens in a joined example: enough to hide Python's cost, and few enough to stay in the cache.
_JOINED = 1000


@dataclass(frozen=True)
class TrainingData:
    """Token t has the features `keys[rows[starts[t] : starts[t + 1]]]`, with those `values`."""

    classes: Sequence[Label]
    labels: TokenLabels
    offsets: Ints
    sample_weight: Doubles
    keys: Keys
    starts: Ints
    rows: Codes
    values: Floats

    @property
    def width(self) -> int:
        return padded(len(self.classes))

    def informative(self) -> Ints:
        """The sentences that have a label and a weight."""
        known = np.diff(offsets_of(self.labels.known())[self.offsets])
        return np.flatnonzero((known > 0) & (self.sample_weight > 0))

    def problem(self, sentences: Ints) -> Problem:
        """Weights have a row for the transitions from each label, and then one for each key."""
        count, width, offsets = len(self.classes), self.width, self.offsets
        rows, known = self.rows + np.int32(count), self.labels.known()
        single, options = self.labels.single(self.classes), self.labels.options(self.classes)
        is_whole = np.diff(offsets_of(single < 0)[offsets]) == 0
        slots = (count + np.arange(np.diff(offsets).max() + _JOINED)) * width
        bounds, whole, weights = offsets.tolist(), is_whole.tolist(), self.sample_weight.tolist()
        one_sequence = cache(lambda length: ChainSpace(count, np.array([0, length])))

        def example(first: int, stop: int) -> Example:
            start, end = bounds[first], bounds[stop]
            if stop == first + 1:
                space = one_sequence(end - start)
            else:
                space = ChainSpace(count, offsets[first : stop + 1] - start)
            if whole[first]:
                gold = space.parts(single[start:end])
                labels = SlotLabels(gold, slots[: end - start], width, gold[: end - start])
            else:
                tokens = np.flatnonzero(known[start:end])
                at, label = np.nonzero(options[self.labels.codes[start + tokens]])
                labels = SlotLabels(None, slots[tokens], width, slots[tokens[at]] + label)
            sites = Sites(width, count, self.starts[start : end + 1], rows, self.values)
            return Example(space, sites, labels, weights[first])

        def join() -> list[Example]:
            kinds = (
                sentences - np.arange(len(sentences)),
                offsets[sentences] // _JOINED,
                is_whole[sentences],
                self.sample_weight[sentences],
            )
            cuts = np.flatnonzero(np.diff(np.array(kinds), prepend=-1).any(axis=0)).tolist()
            groups = pairwise([*cuts, len(sentences)])
            return [example(sentences[first], sentences[stop - 1] + 1) for first, stop in groups]

        return Problem([example(number, number + 1) for number in sentences.tolist()], join)


class Indexer:
    """Collects the attributes of a corpus, and numbers their keys."""

    def __init__(self) -> None:
        self._index = FeatureIndex()
        self._batches: list[tuple[Ints, Codes, Floats]] = []

    def add(self, batch: Attributes) -> None:
        self._batches.append((np.diff(batch.starts), self._index.add(batch.keys), batch.values))

    def finish(self) -> tuple[Keys, Ints, Codes, Floats]:
        sizes, rows, values = zip(*self._batches, strict=True)
        filled = ALL_ONES
        if any(map(len, values)):
            pairs = zip(rows, values, strict=True)
            filled = np.concatenate([v if len(v) else np.ones(len(r), "f4") for r, v in pairs])
        return self._index.keys, offsets_of(np.concatenate(sizes)), np.concatenate(rows), filled
