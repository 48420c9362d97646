"""A trained tagger applied to one input: best labels, confidences and k-best lists."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from partwise.data.chunks import Chunks, Rules
from partwise.data.labels import TokenLabels
from partwise.data.values import Label
from partwise.features.attributes import Attributes
from partwise.runtime import progress
from partwise.runtime.arrays import Bools, Floats, Ints, runs
from partwise.runtime.errors import PartwiseError
from partwise.runtime.threads import ordered_map
from partwise.stages.tagging.chain_model import ChainModel
from partwise.stages.tagging.greedy import GreedyModel, drop_dead_ends
from partwise.stages.tagging.inputs import Extractor, Sequences
from partwise.structures.chain.chain import ChainSpace
from partwise.structures.space import total

Model = ChainModel | GreedyModel
Result = TypeVar("Result")

# Tokens that are turned into attributes at once.
BATCH = 10_000


class Decoder:
    """A pin may be a label that the model never saw. `classes` then has it, for that token only."""

    def __init__(
        self,
        model: Model,
        classes: Sequence[Label],
        scheme: str | None,
        given: Sequences,
        extract: Extractor,
        pins: TokenLabels | None = None,
        n_jobs: int | None = 1,
    ) -> None:
        unseen = [label for label in pins.classes(classes) if label not in classes] if pins else []
        self.classes = [*classes, *unseen]
        self._model = model.relabelled(classes, self.classes)
        self._rules = Chunks(self.classes).rules(scheme)
        self._given, self._extract, self._n_jobs = given, extract, n_jobs
        self._possible: Bools | None = None
        if pins:
            options = pins.options(self.classes)
            free = [not choice for choice in pins.choices]
            options[free] = [label in classes for label in self.classes]
            self._possible = options[pins.codes]
            self._check_pins(self._possible, scheme)

    def best(self) -> Ints:
        paths = self._map(self._model.decode)
        return np.concatenate([np.zeros(0, np.int64), *paths])

    def marginals(self) -> Floats:
        """`marginals[token, class]`."""

        def of_batch(space: ChainSpace, scores: Floats) -> Floats:
            return space.split(space.marginals(scores)[1])[0]

        nothing = np.zeros((0, len(self.classes)), np.float32)
        return np.concatenate([nothing, *self._map_scores("confidences", of_batch)])

    def k_best(self, k: int) -> list[list[tuple[Ints, float]]]:
        """Each sentence's best paths, with their probabilities."""

        def of_batch(batch: ChainSpace, scores: Floats) -> list[list[tuple[Ints, float]]]:
            rows, found = scores.reshape(-1, batch.width).astype(np.float64), []
            for start, stop in pairwise((batch.labels + batch.offsets).tolist()):
                space = ChainSpace(batch.labels, np.array([0, stop - start]))
                sentence = np.concatenate([rows[: batch.labels], rows[start:stop]]).reshape(-1)
                log_z, best = space.marginals(sentence)[0], space.k_best(sentence, k)
                found.append(
                    [(space.path(p), float(np.exp(total(sentence, p) - log_z))) for p in best]
                )
            return found

        return [paths for batch in self._map_scores("k-best lists", of_batch) for paths in batch]

    def _map_scores(
        self, wanted: str, function: Callable[[ChainSpace, Floats], Result]
    ) -> Iterator[Result]:
        model = self._model
        if not isinstance(model, ChainModel):
            raise PartwiseError(
                f"a tagger trained by searn is greedy, and gives no {wanted}; train with crf"
            )
        return self._map(lambda *batch: function(*model.scores(*batch)))

    def _map(self, function: Callable[[Attributes, Ints, Rules, Any], Result]) -> Iterator[Result]:
        def apply(run: slice) -> Result:
            offsets = self._given.offsets[run]
            possible = None if self._possible is None else self._possible[offsets[0] : offsets[-1]]
            return function(self._extract(run), offsets - offsets[0], self._rules, possible)

        work = list(runs(self._given.offsets, BATCH))
        with progress.bar("Tagging", len(work)) as advance:
            for result in ordered_map(apply, work, self._n_jobs if len(work) > 1 else 1):
                advance(1)
                yield result

    def _check_pins(self, possible: Bools, scheme: str | None) -> None:
        alive = possible.copy()
        if not drop_dead_ends(alive, self._given.offsets, self._rules):
            raise PartwiseError(
                f"{self._given.place(int(alive.any(axis=1).argmin()))}: the labels to keep, from "
                f"here on, cannot be made into well-formed {scheme}; correct them or unset one"
            )
