"""A greedy choice of sentences that cover a model's uncertainty, without repeating one another."""

import heapq
from collections.abc import Iterable, Iterator

import numpy as np

from partwise.linear.index import FeatureIndex
from partwise.runtime.arrays import Codes, Doubles, Ints, Keys
from partwise.runtime.jit import kernel

# A trait that occurs n times in the text is worth n to this power, divided by 1 more than
# the times that it was annotated earlier.
_COMMONNESS = 0.7
# What is left of a trait's worth after it is chosen this many times.
_LEFT: Doubles = np.power(0.5, np.arange(20), dtype=np.float64)
# Taking up a sentence costs as much as this many tokens.
_OVERHEAD = 2


class Variety:
    """Each token has one trait of each kind, such as its word or the tags around it.

    A sentence's gain sums, over its tokens' traits, its uncertainty times the trait's worth.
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
        """The sentences, by their gain for each token, given all that came before.

        Gains only fall, so a stale one is a bound, and few need computing again (Minoux 1978).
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
