"""A chain over hundreds of labels, each of which is a sum of factors such as `Case=Nom`.

As in MarMoT (Müller, Schmid and Schütze 2013), features score the factors, and only each token's
best labels enter the chain. The cost then hardly grows with the number of labels.
"""

from typing import Any, NamedTuple

import numpy as np

from partwise.runtime.arrays import Codes, Floats, Ints
from partwise.runtime.jit import allocating_kernel, kernel, subroutine
from partwise.runtime.vectors import (
    LANES,
    add,
    broadcast,
    lane_max,
    load,
    maximum,
    multiply,
    splat,
    store,
)
from partwise.structures.chain.lattice import Lattice, forward_backward
from partwise.structures.space import Space

_NOTHING = np.zeros((0, 0), np.float32)


class LabelFactors(NamedTuple):
    """Label l has the factors `lanes[starts[l] : starts[l + 1]]`, in rising order. Those below
    `linked` also score against the linked factors of the label before.

    The parts are rows of `width`: one for the links from each linked factor, then a bias for each
    label, and then one for each token.
    """

    starts: Ints
    lanes: Codes
    linked: int
    width: int

    @property
    def tied(self) -> int:
        """The rows before the first token's."""
        return self.linked - (1 - len(self.starts)) // self.width


class Beam(NamedTuple):
    """A token keeps `size` labels at most, which are within `margin` of its best."""

    size: int
    margin: float


class Known(NamedTuple):
    """Token t has one of the `labels[starts[c] : starts[c + 1]]`, where c is `codes[t]`. If there
    are none it may have any label below `free`.
    """

    codes: Ints
    starts: Ints
    labels: Ints
    free: int


class FactoredSpace(Space):
    """The labellings that the beam leaves. `cost` is added to each label that disagrees with what
    is known, and minus infinity forbids those.
    """

    name = "a pruned chain"
    offers = ("marginals",)

    def __init__(
        self, factors: LabelFactors, beam: Beam, offsets: Ints, known: Known, cost: float
    ) -> None:
        self._factors, self._beam, self._offsets = factors, beam, offsets
        self._known, self._cost = known, cost

    def agreeing(self) -> "FactoredSpace":
        return FactoredSpace(self._factors, self._beam, self._offsets, self._known, -np.inf)

    def lattice(self, scores: Floats, added: Floats = _NOTHING) -> tuple[Lattice, Floats, Ints]:
        """The lattice, its scores, and each candidate's label. `added[token, label]` counts too."""
        search: tuple[Any, ...] = (*self._factors, *self._beam, *self._known, self._cost)
        starts, labels, local = _shortlist(scores, np.ascontiguousarray(added), *search)
        links, linked = _linked(scores, *self._factors, self._offsets, starts, labels, local)
        return Lattice(starts, links), linked, labels

    def marginals(self, scores: Floats) -> tuple[float, Floats]:
        lattice, linked, labels = self.lattice(scores)
        log_z, found = forward_backward(linked, lattice.starts, lattice.links)
        marginals = np.zeros_like(scores)
        _spread(found, *self._factors, lattice.starts, lattice.links, labels, marginals)
        return log_z, marginals


@allocating_kernel
def _shortlist(
    scores: Floats,
    added: Floats,
    starts: Ints,
    lanes: Codes,
    linked: int,
    width: int,
    size: int,
    margin: float,
    codes: Ints,
    known_starts: Ints,
    known: Ints,
    free: int,
    cost: float,
) -> tuple[Ints, Ints, Floats]:
    """Where each token's candidates start, their labels, and their scores without links."""
    count, biases = len(codes), scores[linked * width :]
    tokens = scores[len(scores) - count * width :]
    bounds, labels = np.zeros(count + 1, np.int64), np.empty(count * size, np.int64)
    local, table = np.empty(count * size, np.float32), np.empty(free * LANES, np.float32)
    transposed, floors = np.zeros(width * LANES, np.float32), np.empty(LANES, np.float32)
    near = np.empty(free, np.int64)
    for first in range(0, count, LANES):
        stop, nearby = min(first + LANES, count), -1
        for token in range(first, stop):
            given = known[known_starts[codes[token]] : known_starts[codes[token] + 1]]
            best, top, kept = labels[bounds[token] :], local[bounds[token] :], 0
            if len(given) and cost == -np.inf:
                for label in given:
                    score = biases[label] + (added[token, label] if len(added) else np.float32(0))
                    for lane in lanes[starts[label] : starts[label + 1]]:
                        score += tokens[token * width + lane]
                    kept = _insert(best, top, kept, size, label, score)
            else:
                if nearby < 0:
                    _score_labels(
                        tokens[first * width : stop * width],
                        starts,
                        lanes,
                        transposed,
                        biases,
                        table,
                    )
                    for other in range(first, stop):
                        for label in range(free if len(added) else 0):
                            table[label * LANES + other - first] += added[other, label]
                        code = codes[other]
                        for at in range(
                            known_starts[code], known_starts[code + 1] * (cost > -np.inf)
                        ):
                            table[known[at] * LANES + other - first] -= np.float32(cost)
                    nearby = _near_any_best(table, margin, stop - first, floors, near)
                extra = np.float32(cost if len(given) else 0)
                for label in near[:nearby]:
                    score = table[label * LANES + token - first]
                    if score >= floors[token - first]:
                        kept = _insert(best, top, kept, size, label, score + extra)
            while top[kept - 1] < top[0] - margin:
                kept -= 1
            bounds[token + 1] = bounds[token] + kept
    return bounds, labels[: bounds[-1]], local[: bounds[-1]]


@subroutine
def _score_labels(
    tokens: Floats, starts: Ints, lanes: Codes, transposed: Floats, biases: Floats, table: Floats
) -> None:
    """`table[label × LANES + token]`. With the tokens as lanes, one sum scores a label for all."""
    width = len(transposed) // LANES
    for token in range(len(tokens) // width):
        for lane in range(width):
            transposed[np.uint64(lane * LANES + token)] = tokens[np.uint64(token * width + lane)]
    for label in range(len(table) // LANES):
        total = splat(0.0)
        for at in range(np.uint64(starts[label]), np.uint64(starts[label + 1])):
            total = add(total, load(transposed, lanes[at] * LANES))
        store(table, label * LANES, add(total, broadcast(biases, label)))


@subroutine
def _near_any_best(table: Floats, margin: float, tokens: int, floors: Floats, near: Ints) -> int:
    """Write the score that each token's candidates need, and the labels that reach one of those.
    Returns how many they are.
    """
    highest, count = splat(-np.inf), 0
    for label in range(len(near)):
        highest = maximum(highest, load(table, label * LANES))
    store(floors, 0, add(highest, splat(-margin)))
    for token in range(tokens, LANES):
        floors[token] = np.inf
    lowered = multiply(load(floors, 0), splat(-1.0))
    for label in range(len(near)):
        near[count] = label
        count += lane_max(add(load(table, label * LANES), lowered)) >= 0
    return count


@subroutine
def _insert(labels: Ints, scores: Floats, count: int, size: int, label: int, score: float) -> int:
    """Into a list that is sorted by falling score. Returns its new length."""
    at = count
    while at and scores[at - 1] < score:
        if at < size:
            labels[at], scores[at] = labels[at - 1], scores[at - 1]
        at -= 1
    if at < size:
        labels[at], scores[at] = label, score
    return min(count + 1, size)


@allocating_kernel
def _linked(
    scores: Floats,
    starts: Ints,
    lanes: Codes,
    linked: int,
    width: int,
    offsets: Ints,
    bounds: Ints,
    labels: Ints,
    local: Floats,
) -> tuple[Ints, Floats]:
    """Where each token's links start, and the scores of the whole lattice."""
    links = np.full(len(bounds), bounds[-1])
    for sequence in range(len(offsets) - 1):
        for token in range(offsets[sequence], offsets[sequence + 1]):
            before = bounds[token] - bounds[token - 1] if token > offsets[sequence] else 0
            links[token + 1] = links[token] + before * (bounds[token + 1] - bounds[token])
    found = np.empty(links[-1], np.float32)
    for own in range(len(local)):  # Assigning to a slice would take seconds to compile.
        found[own] = local[own]
    for token in range(len(bounds) - 1):
        count = bounds[token + 1] - bounds[token]
        for pair in range(links[token + 1] - links[token]):
            left, right = (
                labels[bounds[token - 1] + pair // count],
                labels[bounds[token] + pair % count],
            )
            score = np.float32(0)
            stop = _linked_stop(starts, lanes, linked, right)
            for one in range(starts[left], _linked_stop(starts, lanes, linked, left)):
                for other in range(starts[right], stop):
                    score += scores[np.uint64(lanes[one] * width + lanes[np.uint64(other)])]
            found[links[token] + pair] = score
    return links, found


@kernel
def _spread(
    found: Floats,
    starts: Ints,
    lanes: Codes,
    linked: int,
    width: int,
    bounds: Ints,
    links: Ints,
    labels: Ints,
    marginals: Floats,
) -> None:
    """From the lattice's marginals to those of the factors, biases and links."""
    tokens = marginals[len(marginals) - (len(bounds) - 1) * width :]
    for token in range(len(bounds) - 1):
        count = bounds[token + 1] - bounds[token]
        for own in range(bounds[token], bounds[token + 1]):
            marginals[linked * width + labels[own]] += found[own]
            for lane in lanes[starts[labels[own]] : starts[labels[own] + 1]]:
                tokens[token * width + lane] += found[own]
        for pair in range(links[token + 1] - links[token]):
            left, right = (
                labels[bounds[token - 1] + pair // count],
                labels[bounds[token] + pair % count],
            )
            stop = _linked_stop(starts, lanes, linked, right)
            for one in range(starts[left], _linked_stop(starts, lanes, linked, left)):
                for other in range(starts[right], stop):
                    marginals[np.uint64(lanes[one] * width + lanes[np.uint64(other)])] += found[
                        links[token] + pair
                    ]


@subroutine
def _linked_stop(starts: Ints, lanes: Codes, linked: int, label: int) -> int:
    stop = int(starts[label + 1])
    while stop > starts[label] and lanes[stop - 1] >= linked:
        stop -= 1
    return stop
