"""One example of a user's task, as the engine's `Task` and `Context`."""

from typing import Any, NamedTuple

import numpy as np

from partwise.runtime.arrays import Bools, Floats, Ints, Keys
from partwise.runtime.errors import PartwiseError
from partwise.runtime.jit import guarded_methods
from partwise.search.classifier import BIAS
from partwise.search.custom.keys import key
from partwise.search.task import FINISHED

REQUIRED = ("n_actions", "n_steps", "features")
MOST_FEATURES = 500
_TOO_MANY = f"a task may give at most {MOST_FEATURES} features at a step"


class Defaults:
    """The methods that a task may leave out."""

    def reference(self, done: Ints) -> int:
        return -1

    def allowed(self, done: Ints, action: int) -> bool:
        return True

    def finished(self, done: Ints) -> bool:
        return False

    def loss(self, done: Ints) -> float:
        return 0.0


OPTIONAL = ("reference", "allowed", "finished", "loss")


@guarded_methods
class Adapted(NamedTuple):
    """A state is the number of actions taken, and then those actions.

    With `imitates`, the task defines no loss, and any action but the reference's costs 1.
    """

    custom: Any
    actions: int
    imitates: bool

    def start(self, example: int, state: Ints) -> None:
        pass

    def decision(self, example: int, state: Ints) -> int:
        over = state[0] == self.custom.n_steps() or self.custom.finished(state[1 : 1 + state[0]])
        return FINISHED if over else 0

    def restrict(self, example: int, state: Ints, legal: Bools) -> None:
        done = state[1 : 1 + state[0]]
        for action in range(len(legal)):
            legal[action] = action < self.actions and self.custom.allowed(done, action)

    def features(self, example: int, state: Ints, keys: Keys) -> int:
        return self.write(self.custom.features(state[1 : 1 + state[0]]), keys)

    def write(self, features: Any, keys: Keys) -> int:
        if len(features) > MOST_FEATURES:
            raise PartwiseError(_TOO_MANY)
        keys[0], signed, count = BIAS, keys.view(np.int64), 1
        for feature in features:
            signed[count] = key("", feature)
            count += 1
        return count

    def apply(self, example: int, state: Ints, action: int) -> None:
        state[0] += 1
        state[state[0]] = action

    def oracle(self, example: int, state: Ints, costs: Floats) -> bool:
        right = self.custom.reference(state[1 : 1 + state[0]])
        if right >= self.actions:
            raise PartwiseError("reference gave an action that is not below n_actions")
        for action in range(len(costs)):
            costs[action] = right >= 0 and action != right
        return bool(self.imitates and right >= 0)

    def loss(self, example: int, state: Ints) -> float:
        loss = float(self.custom.loss(state[1 : 1 + state[0]]))
        if not abs(loss) < 1e30:
            raise PartwiseError("loss gave a value that is not a finite number")
        return loss

    def output(self, example: int, state: Ints, labels: Ints) -> None:
        for step in range(len(labels)):
            labels[step] = state[1 + step] if step < state[0] else -1


@guarded_methods
class Clues(NamedTuple):
    task: Adapted

    def features(self, symbols: Ints, state: Ints, position: int, keys: Keys) -> int:
        return self.task.write(self.task.custom.clues(state[1 : 1 + state[0]], position), keys)
