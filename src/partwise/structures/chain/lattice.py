"""A chain in which each token has a short list of candidates of its own."""

import math

import numpy as np

from partwise.runtime.arrays import Array, Doubles, Ints
from partwise.runtime.jit import allocating_kernel, subroutine
from partwise.structures.space import Space


class Lattice(Space):
    """Token t has the candidates `starts[t] .. starts[t + 1]`, which are the first parts.

    The parts `links[t] .. links[t + 1]` pair each candidate of the token before with each of its
    own, row by row. A token without such parts starts a sequence. Scores are finite.
    """

    name = "a lattice"
    offers = ("marginals",)

    def __init__(self, starts: Ints, links: Ints | None = None) -> None:
        """Without `links`, each token is a choice of its own."""
        self.starts = starts
        self.links = np.full(len(starts), starts[-1]) if links is None else links

    def best_path(self, scores: Array) -> Ints:
        """Each token's candidate."""
        return _viterbi(scores, self.starts, self.links)

    def marginals(self, scores: Array) -> tuple[float, Array]:
        return forward_backward(scores, self.starts, self.links)

    def k_best_paths(
        self, scores: Array, k: int, first: int, stop: int
    ) -> list[tuple[Ints, float]]:
        """The best paths through some whole sequences, with their probabilities."""
        starts, links = self.starts[first : stop + 1], self.links[first : stop + 1]
        chart, steps = np.zeros((1, 1)), []  # The best scores that end in each candidate.
        for token in range(stop - first):
            local, pairs = scores[starts[token] : starts[token + 1]], np.zeros((len(chart), 1))
            if links[token] < links[token + 1]:
                pairs = scores[links[token] : links[token + 1]].reshape(len(chart), -1)
            arrivals = (chart[None] + (pairs + local).T[:, :, None]).reshape(len(local), -1)
            steps.append(np.argsort(-arrivals, axis=1, kind="stable")[:, :k])
            chart = np.take_along_axis(arrivals, steps[-1], axis=1)
        log_z, found = _forward(scores, starts, links, False)[0], []
        for cell in np.argsort(-chart.reshape(-1), kind="stable")[:k].tolist():
            path, probability = starts[:-1].copy(), math.exp(chart.flat[cell] - log_z)
            for token in reversed(range(stop - first)):
                path[token] += cell // steps[token].shape[1]
                cell = steps[token].flat[cell]
            found.append((path, probability))
        return found


@subroutine
def _summed(values: Doubles, maximise: bool) -> float:
    """log Σ exp, or the maximum."""
    highest, mass = -np.inf, 0.0
    for value in values:
        highest = max(highest, value)
    if maximise or len(values) == 1:
        return highest
    for value in values:
        mass += math.exp(value - highest)
    return highest + math.log(mass)


@allocating_kernel
def _forward(scores: Array, starts: Ints, links: Ints, maximise: bool) -> tuple[float, Doubles]:
    """log Z, and each candidate's forward score in log space, normalised within its token."""
    chart, arrivals = np.empty(starts[-1] - starts[0]), np.empty(starts[-1] - starts[0])
    log_z = 0.0
    for token in range(len(starts) - 1):
        first, count = starts[token] - starts[0], starts[token + 1] - starts[token]
        before = (links[token + 1] - links[token]) // count
        for own in range(count):
            for other in range(before):
                link = scores[links[token] + other * count + own]
                arrivals[other] = chart[first - before + other] + link
            arrival = _summed(arrivals[:before], maximise) if before else 0.0
            chart[first + own] = scores[starts[token] + own] + arrival
        scale = _summed(chart[first : first + count], maximise)
        for own in range(first, first + count):
            chart[own] -= scale
        log_z += scale
    return log_z, chart


@allocating_kernel
def _viterbi(scores: Array, starts: Ints, links: Ints) -> Ints:
    chart, path = _forward(scores, starts, links, True)[1], np.empty(len(starts) - 1, np.int64)
    for token in range(len(path) - 1, -1, -1):
        highest = -np.inf
        for own in range(starts[token], starts[token + 1]):
            score = chart[own]
            if token + 1 < len(path) and links[token + 1] < links[token + 2]:
                row = (own - starts[token]) * (starts[token + 2] - starts[token + 1])
                score += scores[links[token + 1] + row + path[token + 1] - starts[token + 1]]
            if score > highest:
                highest, path[token] = score, own
    return path


@allocating_kernel
def forward_backward(scores: Array, starts: Ints, links: Ints) -> tuple[float, Array]:
    """The backward pass splits each candidate's marginal among the previous token's candidates."""
    log_z, chart = _forward(scores, starts, links, False)
    marginals, arrivals = np.zeros_like(scores), np.empty(len(chart))
    for token in range(len(starts) - 2, -1, -1):
        first, count = starts[token], starts[token + 1] - starts[token]
        if token + 2 == len(starts) or links[token + 1] == links[token + 2]:
            for own in range(first, first + count):
                marginals[own] = math.exp(chart[own])
        before = (links[token + 1] - links[token]) // count
        for own in range(count if before else 0):
            for other in range(before):
                link = scores[links[token] + other * count + own]
                arrivals[other] = chart[first - before + other] + link
            arrival = _summed(arrivals[:before], False)
            for other in range(before):
                share = marginals[first + own] * math.exp(arrivals[other] - arrival)
                marginals[links[token] + other * count + own] = share
                marginals[first - before + other] += share
    return log_z, marginals
