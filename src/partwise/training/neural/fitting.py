"""Training a network's head on annotated sentences."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from partwise.data.labels import TokenLabels, training_labels
from partwise.data.table import Table
from partwise.data.trees import NO_HEAD, heads_of
from partwise.neural.descent import Batch, descend, mean_loss
from partwise.neural.head import EncoderHead, spellings_of
from partwise.runtime import progress
from partwise.runtime.arrays import Array, Floats, Ints, batches, offsets_of, spans
from partwise.training.neural.losses import Choices, Spans, tree_loss
from partwise.training.sampling import first_up_to

# The marginals of a tree cost the cube of its length.
LONGEST_TREE = 200
_SAMPLE = 5000
# One layer that learns alone needs larger steps.
_LAST_LAYER_FACTOR = 8
# A base is tuned at the full rate from this loss a word on, or from so many words.
_NOVEL_LOSS, _NOVEL_WORDS = 5.0, 20_000
_SHARED = ("layers", "input", "spellings", "spelling")


@dataclass(frozen=True)
class NetworkData:
    """`labels` are by column, and `vectors` by sentence. Labels of spans have a `scheme`."""

    table: Table
    vectors: Sequence[Array]
    labels: Mapping[str, TokenLabels]
    has_trees: bool = False
    scheme: str | None = None

    @staticmethod
    def of_treebank(table: Table, vectors: Sequence[Array]) -> "NetworkData":
        columns = filter(table.has, ("upos", "xpos", "feats"))
        labels = {name: training_labels(table, name) for name in columns}
        return NetworkData(table, vectors, labels, table.has("head"))

    @property
    def relations(self) -> TokenLabels:
        return TokenLabels.of_table(self.table, "deprel").only(heads_of(self.table) != NO_HEAD)

    def take(self, sentences: Ints) -> "NetworkData":
        tokens = spans(self.table.offsets[sentences], self.table.lengths[sentences])
        labels = {k: v._replace(codes=v.codes[tokens]) for k, v in self.labels.items()}
        vectors = [self.vectors[at] for at in sentences]
        return replace(self, table=self.table.take(sentences), vectors=vectors, labels=labels)


class Schedule(NamedTuple):
    """The number of `steps`, the `words` in each batch, and the learning `rate`."""

    steps: int
    words: int
    rate: float
    learns_spellings: bool = True

    def scaled(self, factor: float) -> "Schedule":
        return self._replace(rate=factor * self.rate)

    @staticmethod
    def for_size(words: int, is_new: bool) -> "Schedule":
        """More data gets fewer passes, and a higher rate. A new head has more to learn."""
        steps = round(40 * (max(words, 100) / 200) ** 0.62)
        steps = max(steps, min(words // 30, 10_000))  # That is 17 passes.
        batch, rate = 300 if words < 20_000 else 500, 1e-3 * (min(words, 10**6) / 1000) ** 0.15
        return Schedule(steps + 100, batch, 3e-3) if is_new else Schedule(steps, batch, rate)


def head_for(data: NetworkData, base: EncoderHead | None, seed: int) -> EncoderHead:
    """The base's, or a new one, with room for the data's labels."""
    if base is None:
        some = np.random.default_rng(0).permutation(len(data.table))
        some = first_up_to(some, data.table.lengths, _SAMPLE)
        base = EncoderHead.untrained(np.concatenate([data.vectors[at] for at in some]))
    labels = {**data.labels, **({"deprel": data.relations} if data.has_trees else {})}
    return base.grown({k: map(str, v.classes()) for k, v in labels.items()}, data.has_trees, seed)


def novelty(head: EncoderHead, data: NetworkData) -> float:
    """From 0 to 1, a factor for the rate. Large steps on few sentences spoil a head that is mostly
    right on them.
    """
    loss = mean_loss(head, list(islice(batches_of(head, data, Schedule(4, 300, 0), 0), 4)))
    return min(max(loss / _NOVEL_LOSS, data.table.size / _NOVEL_WORDS), 1.0)


def fitted(head: EncoderHead, data: NetworkData, schedule: Schedule, seed: int) -> EncoderHead:
    def counted() -> Iterator[Batch]:
        with progress.bar("Training the network", schedule.steps) as advance:
            for batch in islice(batches_of(head, data, schedule, seed), schedule.steps):
                yield batch
                advance(1)

    frozen = [] if schedule.learns_spellings else ["spellings"]
    # Tags and trees share their first layer, so tuning it for the one alone would spoil the other.
    if head.parses and not data.has_trees:
        frozen += _SHARED
        schedule = schedule.scaled(_LAST_LAYER_FACTOR)
    if head.factors and not data.labels:
        frozen += [*_SHARED, "label_scores"]
    return descend(head, counted(), schedule.steps, schedule.rate, seed, frozen)


def batches_of(
    head: EncoderHead, data: NetworkData, schedule: Schedule, seed: int
) -> Iterator[Batch]:
    """An endless stream of batches. Each has sentences of similar length, since the parser pads
    them.
    """
    table, random = data.table, np.random.default_rng(seed)
    lengths, spellings = table.lengths, spellings_of(table)
    of_labels: Choices | Spans
    if data.scheme:
        of_labels = Spans(head.factors, *next(iter(data.labels.items())), data.scheme)
    else:
        of_labels = Choices.of_factors(head.factors, data.labels)
    if data.has_trees:
        heads, of_relations = heads_of(table), Choices.of_relations(head.relations, data.relations)

    def losses(tokens: Ints, offsets: Ints, scores: Sequence[Floats]) -> list[tuple[float, Floats]]:
        found = [of_labels.loss(scores[0], tokens, offsets)]
        if len(scores) > 1:
            found.append(tree_loss(scores[1], heads[tokens], offsets))
            found.append(of_relations.loss(scores[2], tokens, offsets))
        return found

    while True:
        keys = random.lognormal(0, 0.3, len(table)) * (lengths if data.has_trees else 1)
        order = np.argsort(keys, kind="stable")
        size = -(-table.size // max(round(table.size / schedule.words), 1))
        groups = list(batches(order[lengths[order] > 0], lengths, size))
        for sentences in map(groups.__getitem__, random.permutation(len(groups))):
            own = lengths[sentences]
            tokens, offsets = spans(table.offsets[sentences], own), offsets_of(own)
            parses = data.has_trees and own.max() <= LONGEST_TREE
            yield Batch(
                np.concatenate([data.vectors[at] for at in sentences]),
                spellings[tokens],
                offsets,
                np.maximum(heads[tokens], 0) if parses else None,
                partial(losses, tokens, offsets),
            )
