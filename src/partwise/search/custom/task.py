"""A user's examples, as the engine's `Task` and `Context`."""

from typing import NamedTuple, Protocol

from partwise.runtime.arrays import Bools, Floats, Ints, Keys
from partwise.runtime.errors import PartwiseError
from partwise.runtime.jit import compiled_methods
from partwise.search.task import FINISHED

MOST_FEATURES = 500


class Methods(Protocol):
    """The methods of all the examples, compiled or interpreted. `done` is the actions so far."""

    def finished(self, example: int, done: Ints) -> bool: ...

    def restrict(self, example: int, done: Ints, legal: Bools) -> None: ...

    def features(self, example: int, done: Ints, keys: Keys) -> int: ...

    def clues(self, example: int, done: Ints, position: int, keys: Keys) -> int: ...

    def reference(self, example: int, done: Ints) -> int: ...

    def loss(self, example: int, done: Ints) -> float: ...


@compiled_methods
class CustomTask(NamedTuple):
    """A state is the number of actions taken, and then those actions.

    Only the reference and the loss of `supervised` examples count. With `imitates`, there is no
    loss, and any action but the reference's costs 1. `current` holds the number of the example
    being run, for error messages, so each thread needs a task of its own.
    """

    methods: Methods
    steps: Ints
    actions: Ints
    most_actions: int
    supervised: Bools
    imitates: bool
    current: Ints

    def action_counts(self) -> tuple[int, ...]:
        return (self.most_actions,)

    def lengths(self) -> Ints:
        return self.steps

    def state_size(self, length: int) -> int:
        return length + 1

    def feature_room(self, length: int) -> int:
        return MOST_FEATURES + 1

    def start(self, example: int, state: Ints) -> None:
        self.current[0] = example

    def decision(self, example: int, state: Ints) -> int:
        if state[0] == self.steps[example]:
            return FINISHED
        return FINISHED if self.methods.finished(example, state[1 : 1 + state[0]]) else 0

    def restrict(self, example: int, state: Ints, legal: Bools) -> None:
        for action in range(self.actions[example], len(legal)):
            legal[action] = False
        self.methods.restrict(example, state[1 : 1 + state[0]], legal[: self.actions[example]])

    def features(self, example: int, state: Ints, keys: Keys) -> int:
        return self.methods.features(example, state[1 : 1 + state[0]], keys)

    def apply(self, example: int, state: Ints, action: int) -> None:
        state[0] += 1
        state[state[0]] = action

    def oracle(self, example: int, state: Ints, costs: Floats) -> bool:
        if not self.supervised[example]:
            return False
        right = self.methods.reference(example, state[1 : 1 + state[0]])
        if right < -1:
            raise PartwiseError(
                "reference gave a number below -1; give an action, or -1 if unknown"
            )
        if right >= self.actions[example]:
            raise PartwiseError("reference gave an action that is not below n_actions")
        for action in range(len(costs) if right >= 0 else 0):
            costs[action] = action != right
        return self.imitates and right >= 0

    def loss(self, example: int, state: Ints) -> float:
        if not self.supervised[example]:
            return 0.0
        loss = self.methods.loss(example, state[1 : 1 + state[0]])
        if not abs(loss) < 1e30:
            raise PartwiseError("loss gave a value that is not a finite number")
        return loss

    def output(self, example: int, state: Ints, labels: Ints) -> None:
        for step in range(len(labels)):
            labels[step] = state[1 + step] if step < state[0] else -1


@compiled_methods
class Clues(NamedTuple):
    methods: Methods

    def feature_room(self, length: int) -> int:
        return MOST_FEATURES + 1

    def features(self, example: int, symbols: Ints, state: Ints, position: int, keys: Keys) -> int:
        return self.methods.clues(example, state[1 : 1 + state[0]], position, keys)
