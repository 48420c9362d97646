"""Training a chain over many labels, by their factors."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from partwise.features.label_factors import factors_of
from partwise.learners.crf import OnlineCrf
from partwise.learners.problem import Example, OnDemand, Problem
from partwise.linear.model import LinearModel, SparseModel
from partwise.linear.shrinking import NEGLIGIBLE_WEIGHT, are_largest, rounded, saliences
from partwise.linear.sites import Sites
from partwise.runtime.arrays import Floats
from partwise.stages.tagging.factored_model import FactoredModel, known_of
from partwise.structures.chain.factored import Beam, FactoredSpace
from partwise.structures.labels import UNLABELLED
from partwise.training.tagging.problem import TrainingData

_BEAM, _MOST_WEIGHTS = Beam(8, 8.0), 1_300_000


class _Example(Example):
    """What is known of the labels is in the space, since no set of factors can tell it."""

    def expected_target(self, scores: Floats) -> tuple[float, Floats]:
        return cast(FactoredSpace, self.space).agreeing().marginals(scores)


@dataclass(frozen=True)
class Factored:
    """The settings of its CRF."""

    iterations: int = 6
    rate: float = 0.5
    cost: float = 3.0

    def train(
        self,
        data: TrainingData,
        earlier: FactoredModel | None,
        seed: int,
        dev_score: Callable[[Any], float] | None,
        keeps_all: bool = False,
    ) -> tuple[FactoredModel, int]:
        """The classes of an `earlier` model are the first of the data's. With `keeps_all`, no
        weight is dropped.
        """
        single = data.labels.single(data.classes)
        counts = np.bincount(single[single >= 0], minlength=len(data.classes))
        of_labels, linked = factors_of(list(map(str, data.classes)), counts.tolist())
        if earlier:
            start = earlier.extended(of_labels[len(earlier.factors.starts) - 1 :])
        else:
            start = FactoredModel.untrained(of_labels, linked)
        factors, data = start.factors, data.after(start.features.keys)
        tied, rows, bounds = factors.tied, data.columns + np.int32(factors.tied), data.offsets
        weights = np.zeros((tied + len(data.keys), factors.width), np.float32)
        weights[:tied], weights[tied:][: len(start.features.keys)] = (
            start.tied,
            start.features.weights,
        )
        known, sentences = (
            known_of(data.labels, data.classes, len(data.classes)),
            data.informative(),
        )

        def example(number: int) -> Example:
            first, stop = bounds[sentences[number] : sentences[number] + 2].tolist()
            own = known._replace(codes=known.codes[first:stop])
            space = FactoredSpace(factors, _BEAM, np.array([0, stop - first]), own, self.cost)
            sites = Sites(factors.width, tied, data.starts[first : stop + 1], rows, data.values)
            return _Example(space, sites, UNLABELLED, float(data.sample_weight[sentences[number]]))

        def model(flat: Floats) -> FactoredModel:
            found = flat.reshape(-1, factors.width)
            return replace(start, tied=found[:tied], features=LinearModel(data.keys, found[tied:]))

        squares = np.zeros(len(weights), np.float32)
        result, iterations = OnlineCrf(self.iterations, self.rate, squares=squares).train(
            Problem(OnDemand(len(sentences), example)),
            weights.reshape(-1),
            seed,
            (lambda trial: dev_score(model(trial))) if dev_score else None,
        )
        if keeps_all:
            return model(result.weights), iterations
        # The copies let go of the learner's weights, which are many times as large.
        rows_found = result.weights.reshape(-1, factors.width)
        numbered = LinearModel(np.arange(len(data.keys), dtype=np.uint64), rows_found[tied:])
        features = SparseModel.of(numbered.pruned(0.0 if len(data.values) else NEGLIGIBLE_WEIGHT))
        if not (earlier or len(data.values)):
            features = _shrunk(features, squares[tied:][features.keys])
        features = features._replace(keys=data.keys[features.keys])
        return replace(start, tied=rows_found[:tied].copy(), features=features), iterations


def _shrunk(model: SparseModel, squares: Floats) -> SparseModel:
    values = rounded(model.values)
    matters = are_largest(saliences(abs(values), squares[model.rows]), _MOST_WEIGHTS)
    return model._replace(values=values).only(matters & (values != 0))
