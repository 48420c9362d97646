"""A trained tagger applied to one input: best labels, confidences and k-best lists."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise
from typing import Any, TypeVar

import numpy as np

from partwise.data.labels import TokenLabels
from partwise.data.values import Label
from partwise.features.attributes import Attributes
from partwise.runtime import progress
from partwise.runtime.arrays import Array, Bools, Doubles, Floats, Ints, first_items, runs
from partwise.runtime.errors import PartwiseError
from partwise.stages.tagging.chain_model import Added, ChainModel
from partwise.stages.tagging.greedy import GreedyModel, drop_dead_ends
from partwise.stages.tagging.inputs import Extractor, Sequences
from partwise.stages.tagging.states import states_of
from partwise.structures.chain.chain import ChainSpace
from partwise.structures.space import total

Result = TypeVar("Result")
# Each sentence's best paths, with their probabilities.
Rankings = list[list[tuple[Ints, float]]]
# Given all the classes, a function from some tokens to the scores that are added for them.
Adder = Callable[[Sequence[Label]], Callable[[slice], Added]]

# Tokens that are turned into attributes at once.
_BATCH = 4000


class Decoder:
    """Paths are numbers of `classes`. A pin may be a label that the model never saw; `classes` then
    has it, for that token only. Scores are divided by a `temperature` to give probabilities.
    """

    classes: Sequence[Label]

    def __init__(self, given: Sequences, n_jobs: int | None) -> None:
        self._given, self._n_jobs = given, n_jobs

    def best(self) -> Ints:
        raise NotImplementedError

    def k_best(self, k: int, temperature: float) -> Rankings:
        raise NotImplementedError

    def marginals(self, temperature: float) -> Iterator[tuple[Ints, Ints, Floats]]:
        """In batches: where each token's classes start, those classes, and their probabilities."""
        raise NotImplementedError

    def confidences(self, path: Ints, temperature: float, groups: Array | None = None) -> Floats:
        """The probability of each token's class. With `groups`, it is that of the class's group."""
        found, done = [np.zeros(0, np.float32)], 0
        for starts, classes, marginals in self.marginals(temperature):
            chosen = np.repeat(path[done : (done := done + len(starts) - 1)], np.diff(starts))
            agree = classes == chosen if groups is None else groups[classes] == groups[chosen]
            found.append(np.add.reduceat(marginals * agree, starts[:-1]))
        return np.concatenate(found)

    def _map(self, function: Callable[[slice], Result]) -> Iterator[Result]:
        """Over runs of sentences, each a slice of the offsets."""
        work = list(runs(self._given.offsets, _BATCH))
        return progress.mapped("Tagging", function, work, self._n_jobs)


class ChainDecoder(Decoder):
    """Every token may have every label."""

    def __init__(
        self,
        model: ChainModel | GreedyModel,
        classes: Sequence[Label],
        scheme: str | None,
        given: Sequences,
        extract: Extractor,
        pins: TokenLabels | None = None,
        n_jobs: int | None = 1,
        adder: Adder | None = None,
        marks_ends: bool = False,
    ) -> None:
        super().__init__(given, n_jobs)
        self.classes = with_unseen(classes, pins)
        self._states = states = states_of(tuple(self.classes), scheme, marks_ends)
        trained = states_of(tuple(classes), scheme, marks_ends) if pins else states
        self._model = model.relabelled(trained.names, states.names)
        self._rules, self._extract = states.rules, extract
        self._possible: Bools | None = None
        if pins:
            options = pins.options(self.classes)
            free = [not choice for choice in pins.choices]
            options[free] = [label in classes for label in self.classes]
            self._possible = options[:, states.labels][pins.codes]
            self._check_pins(self._possible, scheme)
        self._added = adder and adder(self.classes)

    def best(self) -> Ints:
        path = np.concatenate([np.zeros(0, np.int64), *self._map_batches(self._model.decode)])
        return np.asarray(self._states.labels[path])

    def marginals(self, temperature: float) -> Iterator[tuple[Ints, Ints, Floats]]:
        def of_batch(space: ChainSpace, scores: Floats) -> tuple[Ints, Ints, Floats]:
            found = space.split(space.marginals(scores / np.float32(temperature))[1])[0]
            if (count := len(self.classes)) < space.labels:
                found = np.add.reduceat(found, self._states.labels.searchsorted(range(count)), 1)
            classes = np.tile(np.arange(count), space.length)
            return np.arange(space.length + 1) * count, classes, found.reshape(-1)

        return self._map_scores("confidences", of_batch)

    def k_best(self, k: int, temperature: float) -> Rankings:
        def of_batch(batch: ChainSpace, scores: Floats) -> Rankings:
            rows, found = scores.reshape(-1, batch.width).astype(np.float64) / temperature, []
            for start, stop in pairwise((batch.labels + batch.offsets).tolist()):
                space = ChainSpace(batch.labels, np.array([0, stop - start]))
                sentence = np.concatenate([rows[: batch.labels], rows[start:stop]]).reshape(-1)
                log_z, best = space.marginals(sentence)[0], space.k_best(sentence, k)
                found.append(
                    [
                        (
                            self._states.labels[space.path(p)],
                            float(np.exp(total(sentence, p) - log_z)),
                        )
                        for p in best
                    ]
                )
            return found

        return list(chain(*self._map_scores("k-best lists", of_batch)))

    def spans(self, temperature: float) -> tuple[Ints, Doubles]:
        """The best labels' spans, each a first token, a last one and a kind, and their
        probabilities. A greedy model's are NaN.
        """
        chunks, model = self._states.chunks, self._model

        def of_batch(
            attributes: Attributes, offsets: Ints, *rest: Any
        ) -> tuple[Ints, Doubles, int]:
            if isinstance(model, ChainModel):
                space, scores = model.scores(attributes, offsets, *rest)
                path = space.best_path(scores)
            else:
                path = model.decode(attributes, offsets, *rest)
            spans = np.array(chunks.spans(path, first_items(offsets))).T.copy()
            if not (isinstance(model, ChainModel) and len(spans)):
                return spans, np.full(len(spans), np.nan), len(path)
            scaled = scores / np.float64(temperature)
            found = space.span_probabilities(scaled, chunks.continues, chunks.span_kinds, spans)
            return spans, found, len(path)

        spans, probabilities, done = [np.zeros((0, 3), np.int64)], [np.zeros(0)], 0
        for more, found, size in self._map_batches(of_batch):
            more[:, :2] += done
            spans.append(more)
            probabilities.append(found)
            done += size
        return np.concatenate(spans), np.concatenate(probabilities)

    def _map_scores(
        self, wanted: str, function: Callable[[ChainSpace, Floats], Result]
    ) -> Iterator[Result]:
        model = self._model
        if not isinstance(model, ChainModel):
            raise PartwiseError(
                f"a tagger trained by searn is greedy, and gives no {wanted}; train with crf"
            )
        return self._map_batches(lambda *batch: function(*model.scores(*batch)))

    def _map_batches(self, function: Callable[..., Result]) -> Iterator[Result]:
        """The function takes the arguments of a model's `decode`."""

        def apply(run: slice) -> Result:
            offsets = self._given.offsets[run]
            tokens = slice(offsets[0], offsets[-1])
            possible = None if self._possible is None else self._possible[tokens]
            added = [self._added(tokens)] if self._added else []
            added = [each._replace(scores=each.scores[:, self._states.labels]) for each in added]
            return function(self._extract(run), offsets - offsets[0], self._rules, possible, *added)

        return self._map(apply)

    def _check_pins(self, possible: Bools, scheme: str | None) -> None:
        alive = possible.copy()
        if not drop_dead_ends(alive, self._given.offsets, self._rules):
            raise PartwiseError(
                f"{self._given.place(int(alive.any(axis=1).argmin()))}: the labels to keep, from "
                f"here on, cannot be made into well-formed {scheme}; correct them or unset one"
            )


def with_unseen(classes: Sequence[Label], pins: TokenLabels | None) -> Sequence[Label]:
    """The classes, and after them any pinned labels that are not among them."""
    return list(dict.fromkeys([*classes, *pins.classes(classes)])) if pins else classes
