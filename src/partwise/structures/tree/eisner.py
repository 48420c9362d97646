"""Projective trees (Eisner 1996), and their second order (McDonald and Pereira 2006).

The chart has three kinds of item. With `head` on the left (the other side is its mirror image):

    half[head, end]   = ⊕ over dependents: arc[head, dependent] + half[dependent, end]
    gap[left, right]  = ⊕ over splits: half[left, split] + half[right, split + 1]
    arc[head, dependent] = its score + gap[head, dependent]                  at first order
                         = its score + ⊕ over inner siblings: the sibling score
                           + arc[head, inner] + gap[inner, dependent]        at second order

An arc with no inner sibling takes half[dependent, head + 1] instead, as does a single root's.
⊕ is the maximum, or the log of a sum. Items are numbered arcs, halves, gaps. `_ways` states the
recurrence once, for every pass over the chart. O(length³) time and O(length²) memory.
"""

import heapq
import math
from itertools import count
from typing import cast

import numpy as np

from partwise.runtime.arrays import Array, Bools, Doubles, Ints
from partwise.runtime.jit import allocating_kernel, guarded, subroutine
from partwise.structures.space import NoStructureError
from partwise.structures.tree.parts import TreeParts, first_arc

_UNFORCED, _NO_DRAWS, _NO_REGRETS = np.zeros(0, np.int64), np.zeros(0), np.zeros((0, 0))
# Numba would compile the chart a second time for a literal True.
_YES, _NO = cast(bool, np.True_), cast(bool, np.False_)


class Chart:
    """A filled chart: of the best scores, or with `summed`, of log sums."""

    def __init__(self, parts: TreeParts, scores: Array, single_root: bool, summed: bool) -> None:
        chart, self._items = _fill(parts, scores, single_root, summed)
        self._state, self._length = (parts, scores, single_root, chart), len(parts.numbers) - 1
        self.total = float(chart[len(parts.heads) + self._length])
        if self.total == -np.inf:
            raise NoStructureError

    def best(self) -> Ints:
        return _derive(*self._state, _UNFORCED, _NO_DRAWS, _NO_REGRETS)[0]

    def draw(self, random: np.random.Generator) -> Ints:
        return _derive(*self._state, _UNFORCED, random.random(3 * self._length), _NO_REGRETS)[0]

    def marginals(self) -> Doubles:
        return _outside(*self._state, self._items)

    def k_best(self, k: int) -> list[Ints]:
        """A derivation's successors make another choice at one later step, and the best choices
        after it. The chart gives the exact drop in score, so nothing is parsed again.
        """
        found: list[Ints] = []
        queue, tie_breaker = [(0.0, 0, _UNFORCED)], count(1)
        while queue and len(found) < k:
            lost, _, forced = heapq.heappop(queue)
            regrets = np.full((3 * self._length, self._length + 1), np.inf)
            heads, choices = _derive(*self._state, forced, _NO_DRAWS, regrets)
            found.append(heads)
            steps, ways = np.nonzero(regrets < np.inf)
            for at in np.argsort(regrets[steps, ways], kind="stable")[: k - len(found)].tolist():
                detour = np.append(choices[: steps[at]], ways[at])
                regret = float(regrets[steps[at], ways[at]])
                heapq.heappush(queue, (lost + regret, next(tie_breaker), detour))
        return found


@subroutine
def _ways(
    parts: TreeParts,
    scores: Array,
    single_root: bool,
    chart: Doubles,
    item: int,
    ways: Ints,
    values: Doubles,
) -> int:
    """Write each way to make an item, as (item, item, sibling part), and its value. Returns how
    many. The empty half[0, 0] stands in for a missing item, and −1 for a missing part.
    """
    size, halves, found = len(parts.numbers), len(parts.heads), 0
    gaps, score = halves + size * size, 0.0
    if item >= gaps:
        left, right = divmod(item - gaps, size)
        for split in range(left, right):
            first, second = halves + left * size + split, halves + right * size + split + 1
            found = _put(ways, found, first, second, -1)
    elif item >= halves:
        head, end = divmod(item - halves, size)
        for arc in range(
            first_arc(parts.firsts, head, end), parts.firsts[2 * head + (end > head) + 1]
        ):
            if abs(parts.dependents[arc] - head) > abs(end - head):
                break
            found = _put(ways, found, arc, halves + parts.dependents[arc] * size + end, -1)
    else:
        head, dependent, score = parts.heads[item], parts.dependents[item], float(scores[item])
        alone = single_root and head == 0
        part = parts.siblings[item] if len(parts.siblings) else -1
        if alone or part >= 0:
            near = head + 1 if dependent > head else head - 1
            found = _put(ways, found, halves, halves + dependent * size + near, part)
            for inner in range(item if alone else first_arc(parts.firsts, head, dependent), item):
                gap = gaps + _span(parts.dependents[inner], dependent, size)
                found = _put(ways, found, inner, gap, part + found)
        else:
            found = _put(ways, found, halves, gaps + _span(head, dependent, size), -1)
    for way in range(found):
        values[way] = score + chart[np.uint64(ways[way, 0])] + chart[np.uint64(ways[way, 1])]
        if ways[way, 2] >= 0:
            values[way] += scores[ways[way, 2]]
    return found


@subroutine
def _put(ways: Ints, at: int, first: int, second: int, part: int) -> int:
    ways[at, 0], ways[at, 1], ways[at, 2] = first, second, part
    return at + 1


@subroutine
def _span(one: int, other: int, size: int) -> int:
    return min(one, other) * size + max(one, other)


@allocating_kernel
def _items(parts: TreeParts) -> Ints:
    """The items that some tree could use, each after those that it is made of."""
    size, halves = len(parts.numbers), len(parts.heads)
    needed = np.zeros(size * size, np.bool_)
    for arc in range(halves):
        head, dependent = parts.heads[arc], parts.dependents[arc]
        if len(parts.siblings):
            for inner in range(first_arc(parts.firsts, head, dependent), arc):
                needed[_span(parts.dependents[inner], dependent, size)] = True
        else:
            needed[_span(head, dependent, size)] = True
    # How far each word's descendants can lie from it, on the left and on the right.
    reach = np.zeros(2 * size, np.int64)
    for step in range(size):
        for side in range(2):
            head = size - 1 - step if side else step
            for arc in range(parts.firsts[2 * head + side], parts.firsts[2 * head + side + 1]):
                further = (
                    abs(parts.dependents[arc] - head) + reach[2 * parts.dependents[arc] + side]
                )
                reach[2 * head + side] = max(reach[2 * head + side], further)
    items, found = np.empty(halves + 2 * size * size, np.int64), 0
    for width in range(1, size):
        for left in range(size - width):
            right = left + width
            items[found] = halves + size * size + left * size + right
            found += needed[left * size + right]
            for head, end in ((left, right), (right, left)):
                items[found] = parts.numbers[head, end]
                found += parts.numbers[head, end] >= 0
                items[found] = halves + head * size + end
                found += width <= reach[2 * head + (end > head)]
    return items[:found]


@allocating_kernel
def _fill(parts: TreeParts, scores: Array, single_root: bool, summed: bool) -> tuple[Doubles, Ints]:
    size, items = len(parts.numbers), _items(parts)
    chart = np.full(len(parts.heads) + 2 * size * size, -np.inf)
    for word in range(size):
        chart[len(parts.heads) + word * size + word] = 0
    ways, values = np.empty((size, 3), np.int64), np.empty(size)
    for item in items:
        found, highest = _ways(parts, scores, single_root, chart, item, ways, values), -np.inf
        for way in range(found):
            highest = max(highest, values[way])
        if summed and found > 1 and highest > -np.inf:
            mass = 0.0
            for way in range(found):
                mass += math.exp(values[way] - highest) if values[way] > highest - 40 else 0.0
            highest += math.log(mass)
        chart[item] = highest
    return chart, items


@allocating_kernel
def _outside(
    parts: TreeParts, scores: Array, single_root: bool, chart: Doubles, items: Ints
) -> Doubles:
    """The outside pass: an item's probability is split among the ways to build it, by weight."""
    size, arcs = len(parts.numbers), len(parts.heads)
    probabilities, marginals = np.zeros(len(chart)), np.zeros(len(scores))
    ways, values = np.empty((size, 3), np.int64), np.empty(size)
    probabilities[arcs + size - 1] = 1
    for item in items[::-1]:
        if probabilities[item] > 1e-15:
            if item < arcs:
                marginals[item] = probabilities[item]
            for way in range(_ways(parts, scores, single_root, chart, item, ways, values)):
                share = probabilities[item] * math.exp(values[way] - chart[item])
                probabilities[ways[way, 0]] += share
                probabilities[ways[way, 1]] += share
                if ways[way, 2] >= 0:
                    marginals[ways[way, 2]] += share
    return marginals


@allocating_kernel
def marginals_of_each(parts: TreeParts, scores: Array, wanted: Bools, marginals: Array) -> Doubles:
    """log Z for the wanted rows of scores, and −inf for others. Fills those rows of `marginals`."""
    log_z = np.full(len(scores), -np.inf)
    for row in range(len(scores)):
        if wanted[row]:
            chart, items = _fill(parts, scores[row], _YES, _YES)
            log_z[row] = chart[len(parts.heads) + len(parts.numbers) - 1]
            for part, probability in enumerate(_outside(parts, scores[row], _YES, chart, items)):
                marginals[row, part] = probability
    return log_z


@guarded
def min_risk_heads(parts: TreeParts, scores: Array) -> Ints:
    """`TreeSpace.min_risk` for kernels, with the root's head first. Empty if there is no tree."""
    chart, items = _fill(parts, scores, _YES, _YES)
    if chart[len(parts.heads) + len(parts.numbers) - 1] == -np.inf:
        return items[:0]
    marginals, gains = (
        _outside(parts, scores, _YES, chart, items),
        np.empty(len(parts.heads), np.float32),
    )
    for arc in range(len(gains)):
        gains[arc] = marginals[arc]
    arcs = TreeParts(parts.numbers, parts.firsts, parts.heads, parts.dependents, items[:0])
    chart, items = _fill(arcs, gains, _YES, _NO)
    return _derive(arcs, gains, _YES, chart, items[:0], chart[:0], np.empty((0, 0)))[0]


@allocating_kernel
def _derive(
    parts: TreeParts,
    scores: Array,
    single_root: bool,
    chart: Doubles,
    forced: Ints,
    draws: Doubles,
    regrets: Doubles,
) -> tuple[Ints, Ints]:
    """Walk down the chart, and return the heads and the way taken at each step.

    The first steps are `forced`. The others follow `draws` if there are any, or else take the best
    way and note in `regrets[step, way]` what each other way would lose.
    """
    size, arcs = len(parts.numbers), len(parts.heads)
    heads, choices = np.zeros(size, np.int64), np.zeros(3 * size, np.int64)
    ways, values = np.empty((size, 3), np.int64), np.empty(size)
    stack, depth, step = np.empty(3 * size + 1, np.int64), 1, 0
    stack[0] = arcs + size - 1
    while depth:
        depth -= 1
        item = stack[depth]
        found, choice = _ways(parts, scores, single_root, chart, item, ways, values), 0
        if not found:
            continue
        if step < len(forced):
            choice = forced[step]
        elif len(draws):
            remaining = draws[step]
            for way in range(found):
                share = math.exp(values[way] - chart[item])
                if share > 0 and remaining >= 0:
                    choice, remaining = way, remaining - share
        else:
            for way in range(found):
                choice = way if values[way] > values[choice] else choice
            for way in range(found if len(regrets) else 0):
                regrets[step, way] = values[choice] - values[way] if way != choice else np.inf
        if item < arcs:
            heads[parts.dependents[item]] = parts.heads[item]
        stack[depth], stack[depth + 1], choices[step] = ways[choice, 0], ways[choice, 1], choice
        depth, step = depth + 2, step + 1
    return heads, choices
