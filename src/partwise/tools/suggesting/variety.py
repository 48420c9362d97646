"""A greedy choice of sentences that cover a model's uncertainty, without repeating one another."""

import heapq
from collections.abc import Iterable, Iterator

import numpy as np

from partwise.linear.index import FeatureIndex
from partwise.runtime.arrays import Codes, Doubles, Ints, Keys
from partwise.runtime.jit import kernel

# A trait's worth is its count in the pool to this power, divided by 1 plus its count in the
# annotated sentences.
_COMMONNESS = 0.7
# A trait's worth halves each time that it is chosen.
_LEFT: Doubles = np.power(0.5, np.arange(20), dtype=np.float64)
# The fixed cost of annotating a sentence, in tokens.
_OVERHEAD = 2


class Variety:
    """Ranks sentences by uncertainty and diversity.

    A trait is a feature of a token, such as its word or the tags around it, and each token has one
    of each kind. A sentence's gain is the sum, over its tokens and their traits, of the token's
    uncertainty times the trait's worth.
    """

    def __init__(self, kinds: Iterable[tuple[Keys, Keys]], offsets: Ints) -> None:
        """For each kind, the traits of the tokens to choose from, and of those annotated."""
        traits: list[Codes] = []
        worth: list[Doubles] = []
        for of_pool, done in kinds:
            index = FeatureIndex()
            codes = index.add(of_pool), index.add(done)
            here, there = (np.bincount(each, minlength=index.size) for each in codes)
            traits.append(codes[0] + np.int32(sum(map(len, worth))))
            worth.append(here**_COMMONNESS / (1 + there))
        self._offsets, self._traits, self._worth = (
            offsets,
            np.stack(traits, 1),
            np.concatenate(worth),
        )

    def ranking(self, uncertainty: Doubles, sentences: Ints) -> Iterator[int]:
        """The sentences in order of their gain per token, given those that were chosen before.

        Gains only fall, so few need computing again: this is lazy greedy search (Minoux 1978).
        """
        seen, bounds = np.zeros(len(self._worth), np.int32), self._offsets.tolist()

        def priority(sentence: int) -> tuple[float, int]:
            start, stop = bounds[sentence : sentence + 2]
            gain = _gain(self._traits, uncertainty, self._worth, _LEFT, seen, start, stop)
            return -gain / (stop - start + _OVERHEAD), sentence

        waiting = sorted(map(priority, sentences.tolist()))
        while waiting:
            fresh = priority(best := waiting[0][1])
            if fresh != waiting[0]:
                heapq.heapreplace(waiting, fresh)
            else:
                heapq.heappop(waiting)
                np.add.at(seen, self._traits[bounds[best] : bounds[best + 1]], 1)
                yield best


@kernel
def _gain(
    traits: Codes,
    uncertainty: Doubles,
    worth: Doubles,
    left: Doubles,
    seen: Codes,
    start: int,
    stop: int,
) -> float:
    gain = 0.0
    for token in range(start, stop):
        for trait in traits[token]:
            gain += uncertainty[token] * worth[trait] * left[min(seen[trait], len(left) - 1)]
            seen[trait] += 1
    for token in range(start, stop):
        for trait in traits[token]:
            seen[trait] -= 1
    return gain
