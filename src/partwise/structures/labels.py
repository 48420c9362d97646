"""Supervision as a cost for each wrong part. An infinite cost forbids the part."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from partwise.runtime.arrays import Bools, Floats, Ints
from partwise.runtime.jit import allocating_kernel, kernel
from partwise.structures.space import total


class Labels(Protocol):
    @property
    def gold(self) -> Ints | None:
        """The parts of the gold structure, or None if the labels are partial."""

    def penalised(self, scores: Floats, scale: float) -> Floats:
        """New scores, with scale × its cost added to each wrong part. −inf masks them.

        A loss that does not decompose over parts may leave the scores as they are.
        """

    def loss(self, parts: Ints) -> float: ...


class SlotLabels(NamedTuple):
    """Hamming loss, for structures that choose one part in each slot: a token's label, say.

    Each labelled slot has the parts `slots[i] .. slots[i] + slot_size`, and its correct choices are
    those in `right`. Both arrays are sorted.
    """

    gold: Ints | None
    slots: Ints
    slot_size: int
    right: Ints

    @staticmethod
    def of(allowed: Bools, slots: Ints, parts: Callable[[Ints], Ints]) -> "SlotLabels":
        """From `allowed[slot, choice]`, all False where nothing is known. `parts` lists those of
        a structure, given its choice in each slot.
        """
        counts, (slot, choice) = allowed.sum(axis=1), np.nonzero(allowed)
        gold = parts(np.ascontiguousarray(choice)) if (counts == 1).all() else None
        return SlotLabels(gold, slots[counts > 0], allowed.shape[1], slots[slot] + choice)

    def penalised(self, scores: Floats, scale: float) -> Floats:
        return _penalised(scores, self.slots, self.slot_size, self.right, scale)

    def loss(self, parts: Ints) -> float:
        return _count_wrong(parts, self.slots, self.slot_size, self.right)


class CostLabels(NamedTuple):
    """A loss that sums `costs[part]`, which is 0 for each part that the labels allow."""

    gold: Ints | None
    costs: Floats

    def penalised(self, scores: Floats, scale: float) -> Floats:
        if scale == -np.inf:
            return np.where(self.costs > 0, np.float32(scale), scores)
        return scores + np.float32(scale) * self.costs

    def loss(self, parts: Ints) -> float:
        return total(self.costs, parts)


class _Unlabelled:
    gold = None

    def penalised(self, scores: Floats, scale: float) -> Floats:
        return scores

    def loss(self, parts: Ints) -> float:
        return 0.0


UNLABELLED: Labels = _Unlabelled()


@allocating_kernel
def _penalised(scores: Floats, slots: Ints, size: int, right: Ints, scale: float) -> Floats:
    penalised = scores.copy()
    for start in slots:
        slot = penalised[start : start + size]
        for part in range(size):
            slot[part] += np.float32(scale)
    for part in right:
        penalised[part] = scores[part]
    return penalised


@kernel
def _count_wrong(parts: Ints, slots: Ints, size: int, right: Ints) -> float:
    wrong = 0.0
    for part in parts:
        slot = _last_up_to(slots, part)
        wrong += slot >= 0 and part < slot + size and _last_up_to(right, part) != part
    return wrong


@kernel
def _last_up_to(ordered: Ints, value: int) -> int:
    low, high = 0, len(ordered)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ordered[middle] <= value else (low, middle)
    return int(ordered[low - 1]) if low else -1
