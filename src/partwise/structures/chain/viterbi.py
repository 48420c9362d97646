"""The best label sequences."""

import numpy as np

from partwise.runtime.arrays import Array, Ints
from partwise.runtime.jit import allocating_kernel, kernel, subroutine
from partwise.runtime.vectors import LANES, add, broadcast, load, maximum, store

# Scores are moved back to zero this often, so that a long sequence loses no precision.
_RECENTRE_EVERY = 32


@kernel
def viterbi(scores: Array, labels: int, width: int, offsets: Ints, chart: Array, path: Ints) -> int:
    """Write the best labels to `path`. Returns the first sequence that has none, or −1.

        chart[t, label] = scores[t, label] + max over previous of
                          chart[t − 1, previous] + transition[previous, label]

    O(length × labels²). Back-pointers are recomputed instead of stored, which is quicker.
    """
    for sequence in range(len(offsets) - 1):
        first, stop = offsets[sequence], offsets[sequence + 1]
        for position in range(first, stop):
            here = position * width
            for lane in range(0, width, LANES):
                best = load(scores, labels * width + here + lane)
                if position > first:
                    arrival = add(broadcast(chart, here - width), load(scores, lane))
                    for previous in range(1, labels):
                        step = load(scores, previous * width + lane)
                        through = add(broadcast(chart, here - width + previous), step)
                        arrival = maximum(through, arrival)
                    best = add(best, arrival)
                store(chart, here + lane, best)
            if (position - first) % _RECENTRE_EVERY == _RECENTRE_EVERY - 1:
                _recentre(chart[here : here + labels])
        for position in range(stop - 1, first - 1, -1):
            highest = -np.inf
            for label in range(labels):
                score = chart[np.uint64(position * width + label)]
                if position < stop - 1:
                    score += scores[np.uint64(label * width + path[position + 1])]
                if score > highest:
                    highest, path[position] = score, label
            if highest == -np.inf:
                return sequence
    return -1


@subroutine
def _recentre(row: Array) -> None:
    highest = row[0]
    for score in row:
        highest = max(highest, score)
    if highest > -np.inf:
        for label in range(len(row)):
            row[label] -= highest


@kernel
def list_parts(path: Ints, labels: int, width: int, offsets: Ints, parts: Ints) -> int:
    """Write a path's parts, first each position's and then the transitions. Returns how many."""
    count = len(path)
    for sequence in range(len(offsets) - 1):
        for position in range(offsets[sequence], offsets[sequence + 1]):
            parts[position] = (labels + position) * width + path[position]
            if position > offsets[sequence]:
                parts[count] = path[position - 1] * width + path[position]
                count += 1
    return count


@allocating_kernel
def k_best_paths(scores: Array, labels: int, width: int, length: int, k: int) -> Ints:
    """The best paths of one sequence, a row each.

    `chart[label, rank]` is the score of the rank-th best path to a label. Each list is merged
    from the sorted lists of the previous position. O(length × labels² × k).
    """
    chart, merged = np.full((labels, k), -np.inf), np.empty((labels, k))
    origins = np.empty((length + 1, labels, k), np.int32)
    taken, found = np.empty(labels, np.int64), 0
    for label in range(labels):
        chart[label, 0] = scores[labels * width + label]
    # One step past the end merges all the lists into that of label 0.
    for position in range(1, length + 1):
        inside = position < length
        for label in range(labels if inside else 1):
            unary = scores[(labels + position) * width + label] if inside else 0.0
            taken[:] = 0
            for rank in range(k):
                highest, origin = -np.inf, 0
                for previous in range(labels):
                    if taken[previous] < k:
                        score = chart[previous, taken[previous]]
                        score += scores[previous * width + label] if inside else 0.0
                        if score > highest:
                            highest, origin = score, previous
                merged[label, rank] = highest + unary
                origins[position, label, rank] = origin * k + taken[origin]
                taken[origin] += 1
                found += not inside and highest > -np.inf
        chart, merged = merged, chart
    paths = np.empty((found, length), np.int64)
    for number in range(found):
        label, rank = 0, number
        for position in range(length, 0, -1):
            origin = origins[position, label, rank]
            label, rank = origin // k, origin % k
            paths[number, position - 1] = label
    return paths
