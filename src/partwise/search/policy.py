"""Searn's policy: a mixture of the reference policy and the classifiers learned so far."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np

from partwise.linear.index import find, slots_for
from partwise.linear.model import LinearModel
from partwise.linear.rows import sum_rows
from partwise.runtime.arrays import Array, Codes, Doubles, Floats, Ints, Keys, offsets_of
from partwise.runtime.jit import compiled_methods
from partwise.runtime.vectors import LANES
from partwise.search.classifier import ActionModel

# A classifier whose share has decayed below this is dropped, to bound memory.
_NEGLIGIBLE_SHARE = 1e-3


@compiled_methods
class PackedPolicy(NamedTuple):
    """A policy in the flat arrays that kernels read.

    A uniform draw below `thresholds[0]` picks the reference policy, and one between
    `thresholds[c]` and `thresholds[c + 1]` picks component c. That component's classifier for a
    kind of decision is number `c * kinds + kind`, which indexes the arrays of starts.
    """

    thresholds: Doubles
    slots: Keys
    slot_starts: Ints
    weights: Floats
    weight_starts: Ints
    stochastic: bool

    def score(self, model: int, actions: int, keys: Keys, rows: Codes, scores: Floats) -> bool:
        """Fill `scores`, or return False if the classifier learned nothing. `rows` is scratch."""
        if self.weight_starts[model] == self.weight_starts[model + 1]:
            return False
        find(self.slots[self.slot_starts[model] : self.slot_starts[model + 1]], keys, rows)
        width = -(-actions // LANES) * LANES
        sum_rows(self.weights[self.weight_starts[model] :], width, rows, scores[:0], scores)
        return True


class InterpretedPolicy(NamedTuple):
    """Like `PackedPolicy`, for the engine when it runs as plain Python."""

    thresholds: Doubles
    scorers: Sequence[Callable[[Keys], Array] | None]
    stochastic: bool

    def score(self, model: int, actions: int, keys: Keys, rows: Codes, scores: Floats) -> bool:
        if scorer := self.scorers[model]:
            scores[:actions] = scorer(keys)[:actions]
        return scorer is not None


@dataclass(frozen=True)
class Policy:
    """Each decision is made by one component, drawn by `shares`, or else by the reference.

    A component takes its best action, or if the policy is `stochastic`, draws one by its softmax.
    """

    components: tuple[Sequence[ActionModel], ...] = ()
    shares: tuple[float, ...] = ()
    reference_share: float = 1.0
    stochastic: bool = False

    @staticmethod
    def of(classifiers: Sequence[ActionModel], stochastic: bool = False) -> "Policy":
        """The policy of one classifier for each kind of decision."""
        return Policy((classifiers,), (1.0,), 0.0, stochastic)

    def mixed_with(self, classifiers: Sequence[ActionModel], beta: float) -> "Policy":
        """(1 − β) × this policy + β × the classifiers."""
        kept = [i for i, share in enumerate(self.shares) if share * (1 - beta) >= _NEGLIGIBLE_SHARE]
        return Policy(
            (*(self.components[i] for i in kept), classifiers),
            (*(self.shares[i] * (1 - beta) for i in kept), beta),
            self.reference_share * (1 - beta),
            self.stochastic,
        )

    def without_reference(self) -> "Policy":
        shares = tuple(share / sum(self.shares) for share in self.shares)
        return Policy(self.components, shares, 0.0, self.stochastic)

    @property
    def latest(self) -> Sequence[LinearModel]:
        """The newest classifiers, of a policy that is linear."""
        return cast(Sequence[LinearModel], self.components[-1])

    @property
    def is_linear(self) -> bool:
        return all(isinstance(model, LinearModel) for model in self._models)

    @cached_property
    def interpreted(self) -> InterpretedPolicy:
        scorers = [model.scorer() if len(model.keys) else None for model in self._models]
        return InterpretedPolicy(self._thresholds, scorers, self.stochastic)

    @cached_property
    def packed(self) -> PackedPolicy:
        models = cast(list[LinearModel], self._models)
        tables = [slots_for(model.keys) for model in models]
        weights = [model.weights.reshape(-1) for model in models]
        return PackedPolicy(
            self._thresholds,
            _joined(tables, np.uint64),
            offsets_of([len(table) for table in tables]),
            _joined(weights, np.float32),
            offsets_of([len(rows) for rows in weights]),
            self.stochastic,
        )

    @property
    def _models(self) -> list[ActionModel]:
        return [model for component in self.components for model in component]

    @property
    def _thresholds(self) -> Doubles:
        sums = np.cumsum([self.reference_share, *self.shares])
        return np.asarray(sums / sums[-1])

    def __getstate__(self) -> dict[str, Any]:
        return {name: v for name, v in vars(self).items() if name not in ("packed", "interpreted")}


def _joined(arrays: Sequence[Array], dtype: type) -> Array:
    """A single model's array is not copied."""
    return arrays[0] if len(arrays) == 1 else np.concatenate([*arrays, np.zeros(0, dtype)])
