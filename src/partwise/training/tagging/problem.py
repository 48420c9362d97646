"""A tagger's training data, and its form as a problem for the learners."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import pairwise

import numpy as np

from partwise.data.labels import TokenLabels
from partwise.data.values import Label
from partwise.features.attributes import Attributes
from partwise.learners.problem import Example, OnDemand, Problem
from partwise.linear.index import FeatureIndex
from partwise.linear.sites import ALL_ONES, Sites
from partwise.runtime.arrays import (
    Codes,
    Doubles,
    Floats,
    Ints,
    Keys,
    first_items,
    offsets_of,
    runs,
    spans,
    sums_within,
)
from partwise.runtime.vectors import padded
from partwise.stages.tagging.inputs import TokenFeatures
from partwise.structures.chain.chain import ChainSpace
from partwise.structures.labels import SlotLabels
from partwise.training.tagging.supervision import Supervision

# Tokens in a joined example: enough to hide Python's cost, and few enough to stay in the cache.
_JOINED = 1000
# An example takes about a kilobyte. Beyond this many, each is made when it is needed.
_MOST_KEPT = 100_000
# Templates keep about 100 bytes for each token that they read, so they read this many at a time.
_PIECE, _AT_ONCE = 500_000, 20_000


@dataclass(frozen=True)
class TrainingData:
    """Token t has the features `rows[starts[t] : starts[t + 1]]`, with those `values`.

    Weights have a row for the transitions from each label, then one for the start if `has_start`,
    and then one for each of `keys`.

    The sample of a `SpreadCorpus` has `recipes`, which give so many shards of the whole.
    """

    classes: Sequence[Label]
    labels: TokenLabels
    offsets: Ints
    sample_weight: Doubles
    keys: Keys
    starts: Ints
    rows: Codes
    values: Floats
    recipes: Callable[[int, bool], Sequence[Callable[[], Problem]]] | None = None
    has_start: bool = False

    @staticmethod
    def of(
        given: Supervision,
        features: TokenFeatures,
        classes: Sequence[Label],
        keep_zeros: bool = False,
    ) -> "TrainingData":
        indexer = Indexer(len(classes))
        for each in given.inputs:
            for extract, offsets in features.extractors(each, keep_zeros, _PIECE):
                for run in runs(offsets, _AT_ONCE):
                    indexer.add(extract(run))
        return TrainingData(classes, given.labels, given.offsets, given.weights, *indexer.finish())

    @property
    def columns(self) -> Codes:
        """`rows`, counted from the first after the transitions."""
        return self.rows - np.int32(len(self.classes))

    def after(self, keys: Keys) -> "TrainingData":
        """The same data, in which an earlier model's keys have the first rows."""
        if not len(keys):
            return self
        (index := FeatureIndex()).add(keys)
        rows = index.add(self.keys)[self.columns] + np.int32(len(self.classes))
        return replace(self, rows=rows, keys=index.keys)

    def with_start(self) -> "TrainingData":
        """Give each first token one more attribute, whose weights are those of the start."""
        opens = first_items(self.offsets)
        at = self.starts[:-1][opens]
        return replace(
            self,
            starts=self.starts + offsets_of(opens),
            rows=np.insert(self.rows + np.int32(1), at, len(self.classes)),
            values=np.insert(self.values, at, 1) if len(self.values) else self.values,
            has_start=True,
        )

    @property
    def width(self) -> int:
        return padded(len(self.classes))

    def informative(self) -> Ints:
        return np.flatnonzero(self.labels.informative(self.offsets, self.sample_weight))

    def problem(self, sentences: Ints) -> Problem:
        count, width, offsets = len(self.classes), self.width, self.offsets
        known = self.labels.known()
        single, options = self.labels.single(self.classes), self.labels.options(self.classes)
        is_whole = sums_within(offsets, single < 0) == 0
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
            sites = Sites(width, count, self.starts[start : end + 1], self.rows, self.values)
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

        def split(pieces: int) -> Sequence[Callable[[], Problem]]:
            if self.recipes:
                return self.recipes(pieces, self.has_start)
            return list(map(self._recipe, np.array_split(sentences, min(pieces, len(sentences)))))

        numbers = sentences.tolist()
        examples = OnDemand(len(numbers), lambda at: example(numbers[at], numbers[at] + 1))
        kept = list(examples) if len(numbers) <= _MOST_KEPT else examples
        return Problem(kept, join, split, is_sample=bool(self.recipes))

    def _recipe(self, sentences: Ints) -> Callable[[], Problem]:
        """Some sentences as a problem of their own, with their features."""
        lengths = np.diff(self.offsets)[sentences]
        tokens = spans(self.offsets[sentences], lengths)
        sizes = np.diff(self.starts)[tokens]
        entries = spans(self.starts[tokens], sizes)
        piece = replace(
            self,
            labels=self.labels._replace(codes=self.labels.codes[tokens]),
            offsets=offsets_of(lengths),
            sample_weight=self.sample_weight[sentences],
            starts=offsets_of(sizes),
            rows=self.rows[entries],
            values=self.values[entries] if len(self.values) else self.values,
            keys=self.keys[:0],
        )
        return partial(piece.problem, np.arange(len(sentences)))


class Indexer:
    """Collects the attributes of a corpus, and numbers their keys from `first_row`."""

    def __init__(self, first_row: int) -> None:
        self._index, self._first_row = FeatureIndex(), np.int32(first_row)
        # The rows are most of a large run's memory. A bytearray grows without a second copy.
        self._rows = bytearray()
        self._batches: list[tuple[Codes, int, Floats]] = []

    def add(self, batch: Attributes) -> None:
        self._rows += (self._index.add(batch.keys) + self._first_row).data
        self._batches.append((np.diff(batch.starts).astype("i4"), len(batch.keys), batch.values))

    def finish(self) -> tuple[Keys, Ints, Codes, Floats]:
        sizes, counts, values = zip(*self._batches, strict=True)
        filled = ALL_ONES
        if any(map(len, values)):
            pairs = zip(counts, values, strict=True)
            filled = np.concatenate([v if len(v) else np.ones(n, "f4") for n, v in pairs])
        rows = np.frombuffer(self._rows, np.int32)
        return self._index.keys, offsets_of(np.concatenate(sizes)), rows, filled
