"""Forward-backward on probabilities in float32: the quick way, for ordinary transition scores."""

import math

import numpy as np

from partwise.runtime.arrays import Floats, Ints
from partwise.runtime.jit import allocating_kernel, subroutine
from partwise.runtime.vectors import (
    LANES,
    add,
    broadcast,
    exp,
    lane_max,
    lane_sum,
    load,
    maximum,
    multiply,
    splat,
    store,
)

# `exp` drops a label that is e⁶⁹ times less likely than the best. The transitions into and out of
# it can add at most twice their range to its score, so within this range dropping it is harmless.
WIDEST_TRANSITIONS = 25.0


@allocating_kernel
def scaled_marginals(
    scores: Floats, labels: int, width: int, offsets: Ints, marginals: Floats
) -> float:
    """Write the marginals and return log Z; or return NaN if the transitions range too widely.

        forward[t]      ∝ (forward[t − 1] · step) × local[t], scaled to sum to 1
        backward[t − 1] = step · (local[t] × backward[t]), under the same scales

    where `step` and `local` are the exponentials of the scores. O(length × labels²).
    """
    tied = labels * width
    step, reverse = np.empty(tied, np.float32), np.zeros(tied, np.float32)
    padding, backward = np.zeros(width, np.float32), np.empty(width, np.float32)
    local = np.empty(len(scores), np.float32)
    padding[labels:] = -np.inf
    highest, lowest = -np.inf, np.inf
    for previous in range(labels):
        for label in range(labels):
            score = scores[np.uint64(previous * width + label)]
            highest, lowest = max(highest, score), min(lowest, score)
    if not highest - lowest <= WIDEST_TRANSITIONS:
        return np.nan
    for previous in range(labels):
        _exponentiate(scores, previous * width, padding, highest, step)
        for label in range(labels):
            reverse[np.uint64(label * width + previous)] = step[np.uint64(previous * width + label)]
    marginals[:tied] = 0
    forward, log_z = marginals, 0.0
    for sequence in range(len(offsets) - 1):
        first, stop = tied + offsets[sequence] * width, tied + offsets[sequence + 1] * width
        for here in range(first, stop, width):
            peaks, mass = splat(-np.inf), splat(0.0)
            for lane in range(0, width, LANES):
                peaks = maximum(add(load(scores, here + lane), load(padding, lane)), peaks)
            peak = lane_max(peaks)
            if peak == -np.inf:
                return peak
            _exponentiate(scores, here, padding, peak, local)
            for lane in range(0, width, LANES):
                value = load(local, here + lane)
                if here > first:
                    arrival = _product(forward, here - width, step, lane, labels, width)
                    value = multiply(value, arrival)
                store(forward, here + lane, value)
                mass = add(mass, value)
            scale = splat(1 / lane_sum(mass))
            for at in range(here, here + width, LANES):
                store(forward, at, multiply(load(forward, at), scale))
                store(local, at, multiply(load(local, at), scale))
            log_z += math.log(lane_sum(mass)) + np.float64(peak) + highest * (here > first)
        backward[:] = 1
        for here in range(stop - width, first - width, -width):
            for lane in range(0, width, LANES):
                onward = multiply(load(local, here + lane), load(backward, lane))
                store(local, here + lane, onward)
                posterior = multiply(load(forward, here + lane), load(backward, lane))
                store(marginals, here + lane, posterior)
                for previous in range(labels if here > first else 0):
                    pair = multiply(broadcast(forward, here - width + previous), onward)
                    at = previous * width + lane
                    store(marginals, at, add(load(marginals, at), pair))
            for lane in range(0, width, LANES):
                store(backward, lane, _product(local, here, reverse, lane, labels, width))
    for at in range(0, tied, LANES):
        store(marginals, at, multiply(load(marginals, at), load(step, at)))
    return log_z


@subroutine
def _exponentiate(scores: Floats, start: int, padding: Floats, peak: float, out: Floats) -> None:
    for lane in range(0, len(padding), LANES):
        shifted = add(load(scores, start + lane), add(load(padding, lane), splat(-peak)))
        store(out, start + lane, exp(shifted))


@subroutine
def _product(row: Floats, start: int, matrix: Floats, lane: int, labels: int, width: int) -> Floats:
    """Eight columns of row · matrix. Two independent sums let the processor overlap additions."""
    even, odd = splat(0.0), splat(0.0)
    for label in range(0, labels - 1, 2):
        at = label * width + lane
        even = add(even, multiply(broadcast(row, start + label), load(matrix, at)))
        odd = add(odd, multiply(broadcast(row, start + label + 1), load(matrix, at + width)))
    if labels % 2:
        last = load(matrix, (labels - 1) * width + lane)
        even = add(even, multiply(broadcast(row, start + labels - 1), last))
    return add(even, odd)
