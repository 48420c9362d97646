"""Choosing the settings of logistic regression by its loss on held-out documents.

A few labels say little about a setting. So each setting starts with a cost for its distance from
the default, which the held-out loss must outweigh.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import sparse

from partwise.runtime import progress
from partwise.runtime.arrays import Array, Doubles, Floats, evenly_spaced
from partwise.runtime.threads import ordered_map
from partwise.stages.classifying.node_features import PARENT_SCALE, PLACE_SCALE
from partwise.training import thresholds
from partwise.training.classifying.logistic import OneOf, Regression, Targets, WarmStart
from partwise.training.classifying.validation import Fold

# The values of each setting, with their costs in nats. The latent features have this squared
# length, where the n-grams have at most 1.
_C = {1.0: 0.0, 10.0: 0.0, 100.0: 2.0}
_LATENT = {1.0: 0.0, 0.2: 2.0, 0.02: 4.0}
# With a balance of 1 all classes are taken to be equally common, and with 0, as common as in the
# labels. The sharpness multiplies the scores.
_BALANCE = {1.0: 0.0, 0.5: 1.0, 0.0: 2.0}
# A set's labels are rare, and a large C already undoes part of their balancing. Adding the whole
# prior would then count against that C.
_OF_SETS = {0.0: 0.0, 0.5: 2.0, 1.0: 4.0}
_SHARPNESS = {2 ** (step / 2): (step / 6) ** 2 for step in range(-3, 9)}
_BIAS = 2.0


class Settings(NamedTuple):
    C: float = 10.0
    latent: float = 1.0
    balance: float = 1.0
    sharpness: float = 1.0

    def scores(self, balanced: Array, log_prior: Array) -> Array:
        return np.asarray(self.sharpness * balanced + (1 - self.balance) * log_prior)


class FoldScores(NamedTuple):
    """The scores of one split's test rows for each C and scale, and its training rows' prior.

    A lone split also keeps its `solution`.
    """

    scores: dict[tuple[float, float], Floats]
    log_prior: Doubles
    solution: WarmStart | None

    def under(self, setting: Settings) -> Array:
        return setting.scores(self.scores[setting.C, setting.latent], self.log_prior)


class Tuned(NamedTuple):
    """The best `setting`, and each split's held-out `scores` under the setting that the other
    splits prefer, so that tuning does not inflate them. With much data, `start` is a model of
    nearly all the rows, from which the final one needs few steps.
    """

    setting: Settings
    scores: list[Array]
    start: WarmStart | None


@dataclass(frozen=True)
class Tuning:
    """`matrix` has a row for each document. A `C` that is given is not searched for.

    The final model has `growth` times the rows of a fold. A fold's C is raised by as much, or its
    scores would be smaller, and the confidences that are calibrated on them too high.
    """

    matrix: sparse.csr_array
    targets: Targets
    latent_columns: slice
    has_raw_text: bool
    C: float | None
    most_steps: int
    growth: float
    n_jobs: int | None

    def best(self, splits: Sequence[Fold]) -> Tuned:
        has_latent = self.latent_columns.stop > self.latent_columns.start
        # Folds would overrate latent features that come mostly from the labelled texts themselves.
        latent = _LATENT if has_latent and self.has_raw_text else {min(_LATENT): 0.0}
        balance = float(isinstance(self.targets, OneOf))
        default = Settings(self.C or Settings().C, max(latent), balance)
        if sum(len(split.test) for split in splits) < thresholds.DOCUMENTS_TO_TUNE:
            found = self._held_out(splits, [default[:2]])
            return Tuned(default, [each.under(default) for each in found], None)
        values = [{self.C: 0.0} if self.C else _C, latent]
        samples = [split._replace(train=self._sample(split.train)) for split in splits]
        tuned = self._best(samples, values)
        if len(samples[0].train) < len(splits[0].train):
            return self._best(splits, [{tuned.setting.C: 0.0}, {tuned.setting.latent: 0.0}])
        return tuned._replace(start=None)

    def weights(self, rows: Array, tuned: Tuned) -> tuple[Floats, int]:
        """`weights[feature, class]` from some rows, and the steps that it took."""
        targets = type(self.targets)(self.targets.allowed[rows])
        regression, setting = Regression(self.matrix[rows], targets), tuned.setting
        if tuned.start:
            regression.start_from(tuned.start)
        found, steps = regression.fit(setting.C, self._scales(setting.latent), self.most_steps)
        weights = np.zeros((self.matrix.shape[1], found.shape[1]), np.float32)
        weights[regression.used] = setting.sharpness * found
        return with_bias(weights, (1 - setting.balance) * targets.log_prior()), steps

    def _best(self, splits: Sequence[Fold], values: list[dict[float, float]]) -> Tuned:
        held_out = self._held_out(splits, list(product(*values)))
        every = [*values, _BALANCE if isinstance(self.targets, OneOf) else _OF_SETS, _SHARPNESS]
        settings = [Settings(*each) for each in product(*every)]
        costs = np.array([sum(each) for each in product(*(costs.values() for costs in every))])
        losses = np.array(
            [self._losses(*each, settings) for each in zip(splits, held_out, strict=True)]
        )
        totals = costs + losses.sum(axis=0)
        # A lone split is large, or the user's own, and then it chooses for itself.
        others = totals - losses * (len(splits) > 1)
        scores = [
            each.under(settings[at])
            for each, at in zip(held_out, others.argmin(axis=1), strict=True)
        ]
        return Tuned(settings[int(totals.argmin())], scores, held_out[0].solution)

    def _held_out(
        self, splits: Sequence[Fold], pairs: Sequence[tuple[float, ...]]
    ) -> list[FoldScores]:
        def of_split(split: Fold) -> FoldScores:
            targets = type(self.targets)(self.targets.allowed[split.train])
            regression, scores = Regression(self.matrix[split.train], targets), {}
            test = self.matrix[split.test][:, regression.used]
            for C, latent in pairs:
                weights, _ = regression.fit(C * self.growth, self._scales(latent), self.most_steps)
                scores[C, latent] = test @ weights
            solution = regression.solution if len(splits) == 1 else None
            return FoldScores(scores, targets.log_prior(), solution)

        found = []
        with progress.bar("Cross-validating", len(splits)) as advance:
            for each in ordered_map(of_split, splits, self.n_jobs):
                found.append(each)
                advance(1)
        return found

    def _losses(
        self, split: Fold, held_out: FoldScores, settings: Sequence[Settings]
    ) -> list[float]:
        """No setting can get a class right that the training rows lack, so those do not count."""
        allowed = self.targets.allowed
        is_fair = ~(allowed[split.test] & ~allowed[split.train].any(axis=0)).any(axis=1)
        targets = type(self.targets)(allowed[split.test][is_fair])
        return [float(targets.losses(held_out.under(each)[is_fair])[0].sum()) for each in settings]

    def _sample(self, rows: Array) -> Array:
        """Evenly spaced rows. The best setting hardly depends on how many there are."""
        size = products_in(self.matrix, rows, self.targets)
        most = max(len(rows) * thresholds.PRODUCTS_TO_TUNE // size, 1000)
        return np.asarray(rows[evenly_spaced(len(rows), most)])

    def _scales(self, latent: float) -> Floats:
        scales = np.full(self.matrix.shape[1], 1 / PARENT_SCALE, np.float32)
        scales[self.latent_columns] *= np.sqrt(latent)
        scales[0] = _BIAS / PLACE_SCALE
        return scales


def products_in(matrix: sparse.csr_array, rows: Array, targets: Targets) -> int:
    """The cost of scoring some rows. Fewer than four classes are hardly quicker than four."""
    return int(np.diff(matrix.indptr)[rows].sum()) * max(int(targets.allowed.shape[1]), 4)


def with_bias(weights: Floats, bias: Array) -> Floats:
    """The first feature is the one that every document has."""
    weights[0] += bias / PLACE_SCALE
    return weights
