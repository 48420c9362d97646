"""Heuristics for a good subset. The best is NP-hard to find (McDonald 2007)."""

import numpy as np

from partwise.runtime.arrays import Array, Bools, Doubles, Ints
from partwise.runtime.jit import allocating_kernel, kernel, subroutine


@allocating_kernel
def greedy(
    lengths: Ints,
    starts: Ints,
    groups: Ints,
    group_starts: Ints,
    members: Ints,
    scores: Doubles,
    budget: int,
    power: float,
) -> Bools:
    """Add the item with the most gain ÷ length ** power, for as long as one fits and gains.

    O(items × chosen + memberships).
    """
    count = len(lengths)
    gains, costs = scores[:count].copy(), np.empty(count)
    chosen, used = np.zeros(count, np.bool_), np.zeros(len(group_starts), np.bool_)
    for item in range(count):
        costs[item] = max(lengths[item], 1) ** power
    for taken in range(count):
        best, highest = -1, 0.0 if taken else -np.inf
        for item in range(count):
            ratio = gains[item] / costs[item] if gains[item] > 0 else gains[item]
            if ratio > highest and lengths[item] <= budget and not chosen[item]:
                best, highest = item, ratio
        if best < 0:
            break
        chosen[best], budget = True, budget - lengths[best]
        for group in groups[starts[best] : starts[best + 1]]:
            if not used[group]:
                used[group] = True
                for item in members[group_starts[group] : group_starts[group + 1]]:
                    gains[item] += scores[count + group]
    return chosen


@kernel
def knapsack(
    lengths: Ints,
    starts: Ints,
    groups: Ints,
    scores: Doubles,
    items: Ints,
    values: Doubles,
    taken: Array,
    used: Array,
) -> None:
    """Keep one subset for each total length, and offer it each of `items` in turn:

        values[length] = max(values[length], values[length − the item's] + its gain there)

    Rows of bits hold each subset's `taken` items and `used` groups. It is exact if no two items
    share a group. O(budget × memberships).
    """
    count, empty = len(lengths), len(values) - 1  # The last row stays the empty subset.
    for item in items:
        item_groups = groups[starts[item] : starts[item + 1]]
        for length in range(empty - 1, lengths[item] - 1, -1):
            source = length - lengths[item]
            source = empty if source == 0 and values[0] < 0 else source
            value = values[source] + scores[item]
            for group in item_groups[: len(item_groups) if value > -np.inf else 0]:
                if _has(used[source], group):
                    value += scores[count + group]
            if value > values[length]:
                values[length] = value
                _copy(taken[source], taken[length])
                _copy(used[source], used[length])
                _put(taken[length], item)
                for group in item_groups:
                    _put(used[length], group)


@subroutine
def _has(bits: Array, number: int) -> bool:
    return bool(bits[number >> 3] >> (number & 7) & 1)


@subroutine
def _put(bits: Array, number: int) -> None:
    bits[number >> 3] |= 1 << (number & 7)


@subroutine
def _copy(source: Array, target: Array) -> None:
    for cell in range(len(source)):
        target[cell] = source[cell]
