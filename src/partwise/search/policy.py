"""Searn's policy: a mixture of the reference policy and the classifiers learned so far."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from partwise.linear.index import slots_for
from partwise.linear.model import LinearModel
from partwise.runtime.arrays import Doubles, Floats, Ints, Keys, offsets_of

# A classifier whose share has decayed below this is dropped, to bound memory.
_NEGLIGIBLE_SHARE = 1e-3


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


@dataclass(frozen=True)
class Policy:
    """Each decision is made by one component, drawn by `shares`, or else by the reference."""

    components: tuple[Sequence[LinearModel], ...] = ()
    shares: tuple[float, ...] = ()
    reference_share: float = 1.0

    @staticmethod
    def of(classifiers: Sequence[LinearModel]) -> "Policy":
        """The deterministic policy of one classifier for each kind of decision."""
        return Policy((classifiers,), (1.0,), 0.0)

    def mixed_with(self, classifiers: Sequence[LinearModel], beta: float) -> "Policy":
        """(1 − β) × this policy + β × the classifiers."""
        kept = [i for i, share in enumerate(self.shares) if share * (1 - beta) >= _NEGLIGIBLE_SHARE]
        return Policy(
            (*(self.components[i] for i in kept), classifiers),
            (*(self.shares[i] * (1 - beta) for i in kept), beta),
            self.reference_share * (1 - beta),
        )

    def without_reference(self) -> "Policy":
        return Policy(self.components, tuple(s / sum(self.shares) for s in self.shares), 0.0)

    @property
    def latest(self) -> Sequence[LinearModel]:
        return self.components[-1]

    @cached_property
    def packed(self) -> PackedPolicy:
        models = [model for component in self.components for model in component]
        tables = [slots_for(model.keys) for model in models]
        weights = [model.weights.reshape(-1) for model in models]
        thresholds = np.cumsum([self.reference_share, *self.shares])
        return PackedPolicy(
            thresholds / thresholds[-1],
            np.concatenate([*tables, np.zeros(0, np.uint64)]),
            offsets_of([len(table) for table in tables]),
            np.concatenate([*weights, np.zeros(0, np.float32)]),
            offsets_of([len(rows) for rows in weights]),
        )
