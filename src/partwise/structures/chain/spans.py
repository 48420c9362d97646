"""The probability that a chain's labels make a span with just these ends and this kind."""

import numpy as np

from partwise.runtime.arrays import Bools, Doubles, Ints
from partwise.runtime.jit import allocating_kernel
from partwise.structures.chain.log_space import origins


@allocating_kernel
def span_probabilities(
    scores: Doubles,
    width: int,
    offsets: Ints,
    chart: Doubles,
    marginals: Doubles,
    continues: Bools,
    kinds: Ints,
    spans: Ints,
) -> Doubles:
    """Each row of `spans` is a first position, a last one and a kind. A label has one of the
    `kinds`, and `continues[previous, label]` says whether two are in one span.

    `chart` is from `forward`, so that it gives p(previous | label). From the marginals after the
    span, that is followed back to before it, along only the steps that fit. O(length × labels²).
    """
    labels = len(kinds)
    found, shares = np.empty(len(spans)), np.empty(labels)
    mass, earlier = np.empty(labels), np.empty(labels)
    for span in range(len(spans)):
        first, last, kind = spans[span, 0], spans[span, 1], spans[span, 2]
        sequence = np.searchsorted(offsets, first, "right") - 1
        top, bottom = min(last + 1, offsets[sequence + 1] - 1), max(first - 1, offsets[sequence])
        for label in range(labels):
            fits = top > last or kinds[label] == kind
            mass[label] = marginals[(labels + top) * width + label] if fits else 0
        for position in range(top, bottom, -1):
            earlier[:] = 0
            for label in range(labels):
                if mass[label] > 0:
                    origins(scores, width, chart[position - 1], label, shares)
                    for previous in range(labels):
                        fits = position == first or kinds[previous] == kind
                        if fits and continues[previous, label] == (first < position <= last):
                            earlier[previous] += mass[label] * shares[previous]
            mass, earlier = earlier, mass
        found[span] = min(mass.sum(), 1.0)
    return found
