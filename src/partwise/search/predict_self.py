"""Predict-self (Daumé 2009): after any task's structure, predict the input from that structure.

The loss is lower for a structure from which the input can be predicted. That needs no labels, so
the same Searn loop serves supervised, semi-supervised and unsupervised training.
"""

from typing import NamedTuple, Protocol

from partwise.runtime.arrays import Bools, Floats, Ints, Keys
from partwise.runtime.jit import compiled_methods
from partwise.search.task import FINISHED, Task

_POSITION, _ERRORS = -1, -2


class Context(Protocol):
    """Features of a finished structure for predicting an input symbol. They must not reveal it."""

    def feature_room(self, length: int) -> int: ...

    def features(self, example: int, symbols: Ints, state: Ints, position: int, keys: Keys) -> int:
        """Write the keys for predicting `symbols[position]`, and return how many."""


@compiled_methods
class PredictSelf(NamedTuple):
    """The inner task's decisions, then one more kind: a guess at each symbol, with 0/1 loss."""

    inner: Task
    context: Context
    symbols: Ints
    offsets: Ints
    symbol_count: int
    guess: int

    def action_counts(self) -> tuple[int, ...]:
        return (*self.inner.action_counts(), self.symbol_count)

    def lengths(self) -> Ints:
        return self.inner.lengths()

    def state_size(self, length: int) -> int:
        return self.inner.state_size(length) + 2

    def feature_room(self, length: int) -> int:
        return max(self.inner.feature_room(length), self.context.feature_room(length))

    def start(self, example: int, state: Ints) -> None:
        self.inner.start(example, state)

    def decision(self, example: int, state: Ints) -> int:
        if not self.is_guessing(example, state):
            return self.inner.decision(example, state)
        done = state[_POSITION] == self.offsets[example + 1] - self.offsets[example]
        return FINISHED if done else self.guess

    def symbol(self, example: int, state: Ints) -> int:
        """The symbol that the next decision must guess, or −1 if it is the inner task's."""
        if not self.is_guessing(example, state):
            return -1
        return int(self.symbols[self.offsets[example] + state[_POSITION]])

    def restrict(self, example: int, state: Ints, legal: Bools) -> None:
        if not self.is_guessing(example, state):
            self.inner.restrict(example, state, legal)

    def features(self, example: int, state: Ints, keys: Keys) -> int:
        if not self.is_guessing(example, state):
            return self.inner.features(example, state, keys)
        symbols = self.symbols[self.offsets[example] : self.offsets[example + 1]]
        return self.context.features(example, symbols, state, state[_POSITION], keys)

    def apply(self, example: int, state: Ints, action: int) -> None:
        if self.is_guessing(example, state):
            state[_ERRORS] += action != self.symbols[self.offsets[example] + state[_POSITION]]
            state[_POSITION] += 1
        else:
            self.inner.apply(example, state, action)

    def oracle(self, example: int, state: Ints, costs: Floats) -> bool:
        if not self.is_guessing(example, state):
            return self.inner.oracle(example, state, costs)
        for action in range(len(costs)):
            costs[action] = 1
        costs[self.symbols[self.offsets[example] + state[_POSITION]]] = 0
        return True

    def loss(self, example: int, state: Ints) -> float:
        return self.inner.loss(example, state) + float(state[_ERRORS])

    def output(self, example: int, state: Ints, labels: Ints) -> None:
        self.inner.output(example, state, labels)

    def is_guessing(self, example: int, state: Ints) -> bool:
        return self.inner.decision(example, state) == FINISHED


def predict_self(task: Task, context: Context, symbols: Ints, offsets: Ints) -> PredictSelf:
    """Wrap a task. Example i's input is `symbols[offsets[i] : offsets[i + 1]]`, counted from 0."""
    return PredictSelf(
        task, context, symbols, offsets, int(symbols.max()) + 1, len(task.action_counts())
    )
