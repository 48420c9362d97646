"""Forward-backward on logarithms in float64: right for any scores and masks."""

import math

import numpy as np

from partwise.runtime.arrays import Doubles, Ints
from partwise.runtime.jit import allocating_kernel, kernel, subroutine


@allocating_kernel
def forward(scores: Doubles, labels: int, width: int, offsets: Ints, chart: Doubles) -> float:
    """Return log Z, and fill `chart[position, label]` with log p(label | the scores up to here).

    O(length × labels²).
    """
    log_z, shares = 0.0, np.empty(labels)
    for sequence in range(len(offsets) - 1):
        for position in range(offsets[sequence], offsets[sequence + 1]):
            for label in range(labels):
                score = scores[(labels + position) * width + label]
                if position > offsets[sequence] and score > -np.inf:
                    score += origins(scores, width, chart[position - 1], label, shares)
                chart[position, label] = score
            gained = origins(scores, width, chart[position], -1, shares)
            if gained == -np.inf:
                return gained
            for label in range(labels):
                chart[position, label] -= gained
            log_z += gained
    return log_z


@allocating_kernel
def backward(scores: Doubles, width: int, offsets: Ints, chart: Doubles) -> Doubles:
    """The marginals: p(previous, label) = p(label) × p(previous | label), from the end back."""
    labels = chart.shape[1]
    marginals, shares = np.zeros(len(scores)), np.empty(labels)
    for sequence in range(len(offsets) - 1):
        last = offsets[sequence + 1] - 1
        for position in range(last, offsets[sequence] - 1, -1):
            here = (labels + position) * width
            if position == last:
                origins(scores, width, chart[last], -1, marginals[here : here + labels])
                continue
            for label in range(labels):
                probability = marginals[here + width + label]
                if probability > 0:
                    origins(scores, width, chart[position], label, shares)
                    for previous in range(labels):
                        marginals[here + previous] += probability * shares[previous]
                        marginals[previous * width + label] += probability * shares[previous]
    return marginals


@kernel
def draw(
    scores: Doubles, width: int, chart: Doubles, draws: Doubles, shares: Doubles, path: Ints
) -> None:
    """Sample one sequence from the end back, given a uniform draw for each position."""
    label = -1
    for position in range(len(path) - 1, -1, -1):
        origins(scores, width, chart[position], label, shares)
        remaining = draws[position]
        for previous in range(len(shares)):
            if shares[previous] > 0 and remaining >= 0:
                label, remaining = previous, remaining - shares[previous]
        path[position] = label


@subroutine
def origins(scores: Doubles, width: int, row: Doubles, label: int, shares: Doubles) -> float:
    """Write p(previous | label), and return the log of its normaliser. Label −1 is the end."""
    highest, mass = -np.inf, 0.0
    for previous in range(len(row)):
        shares[previous] = row[previous] + (scores[previous * width + label] if label >= 0 else 0)
        highest = max(highest, shares[previous])
    if highest == -np.inf:
        return highest
    for previous in range(len(row)):
        shares[previous] = math.exp(shares[previous] - highest) if shares[previous] > -np.inf else 0
        mass += shares[previous]
    for previous in range(len(row)):
        shares[previous] /= mass
    return highest + math.log(mass)
