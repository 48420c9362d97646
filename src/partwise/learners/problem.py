"""What every learner is given: examples as parts, their features, and what is known of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from partwise.linear.lbfgs import dot
from partwise.linear.sites import Sites
from partwise.linear.sparse import Sparse
from partwise.runtime.arrays import Bools, Floats, Ints
from partwise.runtime.jit import allocating_kernel, kernel
from partwise.runtime.shards import Shards, Threads, current
from partwise.structures.space import Space, total


class Labels(Protocol):
    @property
    def gold(self) -> Ints | None:
        """The parts of the right structure, or None if the labels leave a choice."""

    def penalised(self, scores: Floats, scale: float) -> Floats:
        """New scores, with scale × its cost added to each wrong part. −inf masks them.

        A loss that is no sum over parts may leave the scores as they are.
        """

    def loss(self, parts: Ints) -> float: ...


class SlotLabels(NamedTuple):
    """Hamming loss, for structures that choose one part in each slot: a token's label, say.

    Something is known of the slots `slots[i] .. slots[i] + slot_size`: that the choice is one of
    the parts in `right`. Both arrays are sorted.
    """

    gold: Ints | None
    slots: Ints
    slot_size: int
    right: Ints

    @staticmethod
    def of(allowed: Bools, slots: Ints, parts: Callable[[Ints], Ints]) -> "SlotLabels":
        """From `allowed[slot, choice]`, all False where nothing is known. `parts` lists those of
        a structure, given its choice in each slot.
        """
        counts, (slot, choice) = allowed.sum(axis=1), np.nonzero(allowed)
        gold = parts(np.ascontiguousarray(choice)) if (counts == 1).all() else None
        return SlotLabels(gold, slots[counts > 0], allowed.shape[1], slots[slot] + choice)

    def penalised(self, scores: Floats, scale: float) -> Floats:
        return _penalised(scores, self.slots, self.slot_size, self.right, scale)

    def loss(self, parts: Ints) -> float:
        return _count_wrong(parts, self.slots, self.slot_size, self.right)


class CostLabels(NamedTuple):
    """A loss that sums `costs[part]`, which is 0 for each part that the labels allow."""

    gold: Ints | None
    costs: Floats

    def penalised(self, scores: Floats, scale: float) -> Floats:
        if scale == -np.inf:
            return np.where(self.costs > 0, np.float32(scale), scores)
        return scores + np.float32(scale) * self.costs

    def loss(self, parts: Ints) -> float:
        return total(self.costs, parts)


class _Unlabelled:
    gold = None

    def penalised(self, scores: Floats, scale: float) -> Floats:
        return scores

    def loss(self, parts: Ints) -> float:
        return 0.0


UNLABELLED: Labels = _Unlabelled()


class Example(NamedTuple):
    """`offset` is a fixed addition to the scores, such as a prior or a mask. `taught` are another
    model's marginals, which a CRF imitates in place of labels.
    """

    space: Space
    sites: Sites
    labels: Labels
    weight: float = 1.0
    offset: Floats | None = None
    taught: Floats | None = None

    def score(self, weights: Floats) -> Floats:
        scores = self.sites.score(weights)
        if self.offset is not None:
            scores += self.offset
        return scores

    def target(self, scores: Floats) -> Ints:
        """The right structure; with partial labels, the best of those that agree with them."""
        gold = self.labels.gold
        return self.space.best(self.labels.penalised(scores, -np.inf)) if gold is None else gold

    def expected_target(self, scores: Floats) -> tuple[float, Floats]:
        """log Z and the marginals, over the structures that agree with the labels."""
        gold = self.labels.gold
        if self.taught is not None:
            return dot(scores, self.taught), self.taught
        if gold is None:
            return self.space.marginals(self.labels.penalised(scores, -np.inf))
        return total(scores, gold), _counts(gold, len(scores))

    def margin(self, guess: Ints, difference: Sparse) -> float:
        """By how much the weights should prefer the target, whose parts less the guess's are
        `difference`: the loss, less what the offset gives already.
        """
        loss = self.labels.loss(guess)
        return loss if self.offset is None else loss - difference.dot(self.offset)


@dataclass(frozen=True)
class OnDemand(Sequence[Example]):
    """Examples whose features are quicker to make again than they are small to keep."""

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

    `split` gives at most so many recipes that make the problem's pieces in another process.
    """

    examples: Sequence[Example]
    join: Callable[[], Sequence[Example]] | None = None
    split: Callable[[int], Sequence[Callable[[], "Problem"]]] | None = None

    def shards(self, count: int | None = None) -> Shards:
        """As many shards as asked for, of single examples; by default, for sums, joined ones."""
        cluster, joined = current().cluster, count is None
        if cluster and self.split:
            recipes = self.split(count or 2 * cluster.workers)
            return cluster.hold([partial(_made, *each, joined) for each in enumerate(recipes)])
        examples = self.joined() if joined else self.examples
        # Each shard pays for a sum as large as the weights, which few examples do not earn back.
        count = count or (1 if len(examples) < 16 else 4 if len(examples) < 1000 else 16)
        pieces = np.array_split(np.arange(len(examples)), min(count, max(len(examples), 1)))
        spare: list[tuple[Floats, Floats]] = []
        held = [Shard(at, _some(examples, own.tolist()), spare) for at, own in enumerate(pieces)]
        return Threads(current().n_jobs if len(held) > 1 else 1, held)

    def joined(self) -> Sequence[Example]:
        return self.join() if self.join else self.examples

    def shuffled(self, random: np.random.Generator) -> Iterator[Example]:
        return map(self.examples.__getitem__, random.permutation(len(self.examples)).tolist())


def _made(number: int, recipe: Callable[[], Problem], joined: bool) -> Shard:
    problem = recipe()
    return Shard(number, problem.joined() if joined else problem.examples, [])


def _some(examples: Sequence[Example], numbers: list[int]) -> Sequence[Example]:
    return OnDemand(len(numbers), lambda at: examples[numbers[at]])


@allocating_kernel
def _penalised(scores: Floats, slots: Ints, size: int, right: Ints, scale: float) -> Floats:
    penalised = scores.copy()
    for start in slots:
        slot = penalised[start : start + size]
        for part in range(size):
            slot[part] += np.float32(scale)
    for part in right:
        penalised[part] = scores[part]
    return penalised


@allocating_kernel
def _counts(parts: Ints, size: int) -> Floats:
    counts = np.zeros(size, np.float32)
    for part in parts:
        counts[part] += 1
    return counts


@kernel
def _count_wrong(parts: Ints, slots: Ints, size: int, right: Ints) -> float:
    wrong = 0.0
    for part in parts:
        slot = _last_up_to(slots, part)
        wrong += slot >= 0 and part < slot + size and _last_up_to(right, part) != part
    return wrong


@kernel
def _last_up_to(ordered: Ints, value: int) -> int:
    low, high = 0, len(ordered)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ordered[middle] <= value else (low, middle)
    return int(ordered[low - 1]) if low else -1
