"""A learner's input: examples, each with its parts, their features and its labels."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from partwise.linear.lbfgs import dot
from partwise.linear.sites import Sites
from partwise.linear.sparse import Sparse
from partwise.runtime.arrays import Floats, Ints
from partwise.runtime.jit import allocating_kernel
from partwise.runtime.shards import Shards, Threads, current
from partwise.structures.labels import Labels
from partwise.structures.space import Space, total


class Example(NamedTuple):
    """`offset` is a fixed addition to the scores, such as a prior or a mask. `teacher_marginals`
    come from another model, and a CRF is trained to match them in place of labels.
    """

    space: Space
    sites: Sites
    labels: Labels
    weight: float = 1.0
    offset: Floats | None = None
    teacher_marginals: Floats | None = None

    def score(self, weights: Floats) -> Floats:
        scores = self.sites.score(weights)
        if self.offset is not None:
            scores += self.offset
        return scores

    def target(self, scores: Floats) -> Ints:
        """The gold structure; with partial labels, the best of those that agree with them."""
        gold = self.labels.gold
        return self.space.best(self.labels.penalised(scores, -np.inf)) if gold is None else gold

    def expected_target(self, scores: Floats) -> tuple[float, Floats]:
        if self.teacher_marginals is not None:
            return dot(scores, self.teacher_marginals), self.teacher_marginals
        return agreeing(self.space, self.labels, scores)

    def margin(self, guess: Ints, difference: Sparse) -> float:
        """The margin that the weights must give the target over `guess`: the loss, minus what
        `offset` gives already. `difference` is the target's parts minus the guess's.
        """
        loss = self.labels.loss(guess)
        return loss if self.offset is None else loss - difference.dot(self.offset)


def agreeing(space: Space, labels: Labels, scores: Floats) -> tuple[float, Floats]:
    """log Z and the marginals, over the structures that agree with the labels."""
    if labels.gold is None:
        return space.marginals(labels.penalised(scores, -np.inf))
    return total(scores, labels.gold), _counts(labels.gold, len(scores))


@dataclass(frozen=True)
class OnDemand(Sequence[Example]):
    """Examples that are rebuilt on each access, because their features are too large to keep."""

    size: int
    make: Callable[[int], Example]

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, number: Any) -> Any:
        return self.make(range(self.size)[number])


class Shard(NamedTuple):
    """`spare` holds buffers between calls. The shards of one process share it."""

    number: int
    examples: Sequence[Example]
    spare: list[tuple[Floats, Floats]]


@dataclass(frozen=True)
class Problem:
    """`join` gives the same data as fewer, larger examples, for learners that only need sums.

    `split(n)` gives at most n functions, each of which builds one piece in another process. With
    `is_sample`, `examples` is only a sample of the data, and the pieces hold all of it.
    """

    examples: Sequence[Example]
    join: Callable[[], Sequence[Example]] | None = None
    split: Callable[[int], Sequence[Callable[[], "Problem"]]] | None = None
    is_sample: bool = False

    def shards(self, count: int | None = None) -> Shards:
        """`count` shards of single examples; by default, shards of joined examples, for sums."""
        cluster, joined = current().cluster, count is None
        if cluster and self.split:
            recipes = self.split(count or 2 * cluster.workers)
            return cluster.hold(
                [partial(_built_shard, *each, joined) for each in enumerate(recipes)]
            )
        examples = self.joined() if joined else self.examples
        # Each shard adds up an array as large as the weights, so small problems get few shards.
        count = count or (1 if len(examples) < 16 else 4 if len(examples) < 1000 else 16)
        pieces = np.array_split(np.arange(len(examples)), min(count, max(len(examples), 1)))
        spare: list[tuple[Floats, Floats]] = []
        held = [
            Shard(at, _selection(examples, ids.tolist()), spare) for at, ids in enumerate(pieces)
        ]
        return Threads(current().n_jobs if len(held) > 1 else 1, held)

    def joined(self) -> Sequence[Example]:
        return self.join() if self.join else self.examples

    def shuffled(self, random: np.random.Generator) -> Iterator[Example]:
        return map(self.examples.__getitem__, random.permutation(len(self.examples)).tolist())


def _built_shard(number: int, recipe: Callable[[], Problem], joined: bool) -> Shard:
    problem = recipe()
    return Shard(number, problem.joined() if joined else problem.examples, [])


def _selection(examples: Sequence[Example], numbers: list[int]) -> Sequence[Example]:
    return OnDemand(len(numbers), lambda at: examples[numbers[at]])


@allocating_kernel
def _counts(parts: Ints, size: int) -> Floats:
    counts = np.zeros(size, np.float32)
    for part in parts:
        counts[part] += 1
    return counts
