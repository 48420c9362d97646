"""An encoder with its head, which gives scores to the parts of a table's sentences."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from partwise.data.model_file import damaged
from partwise.data.table import Column, Table
from partwise.neural.encoder import EncoderRecord
from partwise.neural.extra import require_extra
from partwise.neural.head import HIDDEN, EncoderHead, incidence, spellings_of
from partwise.neural.vectors import SentenceKey, Vectors, by_sentence, sentence_keys
from partwise.runtime import progress
from partwise.runtime.arrays import Array, Floats, Ints, batches, offsets_of, runs, spans

if TYPE_CHECKING:
    from torch import Tensor

    from partwise.neural.layers import Layers

# The words that are encoded at once, and the pairs of words whose arcs are scored at once.
_WORDS, _PAIRS = 2500, 50_000


class Network:
    """The states of the latest sentences are cached, so a pipeline encodes each of them once."""

    def __init__(self, vectors: Vectors, head: EncoderHead) -> None:
        self.vectors, self.head = vectors, head
        self._last: dict[SentenceKey, Array] = {}

    def label_scores(
        self, table: Table, cells: Mapping[str, Column], n_jobs: int | None
    ) -> Callable[[slice], Floats]:
        """A function from some tokens to `scores[token, class]`. A class has a cell in each column.

        The later columns only choose among the classes with the same first cell. Otherwise a rare
        feature would bring with it the one part of speech that had it in training.
        """
        words, weights = self._words(table, n_jobs), self.head.weights
        first, *others = (
            incidence(self.head.factors, name, column.strings()) for name, column in cells.items()
        )
        groups = next(iter(cells.values())).codes

        def scores(tokens: slice) -> Floats:
            factors = (
                words[tokens] @ weights["label_scores.weight"].T + weights["label_scores.bias"]
            )
            found = factors @ sum(others, np.zeros_like(first))
            for group in np.unique(groups) if others else ():
                found[:, groups == group] -= found[:, groups == group].max(axis=1, keepdims=True)
            return np.asarray(found + factors @ first)

        return scores

    def arc_scores(self, table: Table, tags: Column | None, n_jobs: int | None) -> list[Floats]:
        """For each sentence, `scores[head, dependent]`. `tags` are the words' UPOS."""
        found: dict[int, Floats] = {}
        for sentences, _, _, states in self._in_context(table, tags, n_jobs):
            scores = self._layers.arc_scores(states).cpu().numpy()
            for at, each, length in zip(sentences, scores, table.lengths[sentences], strict=True):
                found[at] = each[: length + 1, : length + 1]
        return [found[at] for at in range(len(table))]

    def relation_scores(
        self,
        table: Table,
        tags: Column | None,
        heads: Ints,
        relations: Sequence[str],
        n_jobs: int | None,
    ) -> Floats:
        """`scores[word, relation]`."""
        found = np.zeros((table.size, len(self.head.relations)), np.float32)
        for _, tokens, offsets, states in self._in_context(table, tags, n_jobs):
            scores = self._layers.relation_scores(states, np.maximum(heads[tokens], 0), offsets)
            found[tokens] = scores.cpu().numpy()
        return found @ incidence(self.head.relations, "deprel", relations)

    def state(self) -> tuple[dict[str, Any], dict[str, Array]]:
        values, arrays = self.head.state()
        return values | {"encoder": self.vectors.record.state()}, arrays

    @staticmethod
    def restore(values: Mapping[str, Any], arrays: Mapping[str, Array]) -> "Network":
        record = EncoderRecord.restore(values["encoder"])
        return Network(Vectors(record.name, record), EncoderHead.restore(values, arrays))

    def __getstate__(self) -> dict[str, object]:
        return vars(Network(self.vectors, self.head))

    @cached_property
    def _layers(self) -> "Layers":
        require_extra("neural")
        from partwise.neural.layers import Layers

        return Layers(self.head)

    def _words(self, table: Table, n_jobs: int | None) -> Floats:
        def states(new: Table) -> Floats:
            layers, found = self._layers, []
            from partwise.neural.device import serial

            with progress.bar("Encoding", new.size) as advance, serial():
                for run in runs(new.offsets, _WORDS):
                    some = new.take(np.arange(run.start, run.stop - 1))
                    vectors = np.concatenate(self.vectors.of(some, n_jobs))
                    if vectors.shape[1:] != self.head.weights["means"].shape:
                        raise damaged("its network does not fit its encoder")
                    found.append(layers.words(vectors, spellings_of(some)).cpu().numpy())
                    advance(some.size)
            return np.concatenate(found)

        if not table.size:
            return np.zeros((0, HIDDEN), np.float32)
        self._last = found = by_sentence(table, self._last, states)
        return np.concatenate([found[key] for key in sentence_keys(table)])

    def _in_context(
        self, table: Table, tags: Column | None, n_jobs: int | None
    ) -> Iterator[tuple[Ints, Ints, Ints, "Tensor"]]:
        """In batches of similar length: the sentences, their tokens, offsets, and states."""
        words, lengths = self._words(table, n_jobs), table.lengths
        given = tags.indices_in(self.head.values_of("upos")) if tags else np.full(table.size, -1)
        # Lengths within a factor of two, so that one long sentence does not pad many short ones.
        order, sizes = np.argsort(lengths, kind="stable"), np.frexp(lengths)[1]
        for size in np.unique(sizes):
            from partwise.neural.device import serial
            from partwise.neural.layers import tensor

            for sentences in batches(order[sizes[order] == size], lengths * (lengths + 8), _PAIRS):
                tokens = spans(table.offsets[sentences], lengths[sentences])
                offsets = offsets_of(lengths[sentences])
                with serial():
                    labels = self._layers.label_scores(states := tensor(words[tokens]))
                    states = self._layers.in_context(states, labels, given[tokens], offsets)
                    yield sentences, tokens, offsets, states


class Mix(NamedTuple):
    """A part's score is `linear` times the linear model's, plus `neural` times the network's."""

    network: Network
    linear: float
    neural: float
