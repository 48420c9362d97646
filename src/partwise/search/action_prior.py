"""A Markov model of a task's actions, which with predict-self makes a generative model.

Predict-self alone rewards any structure that tells the input's symbols apart, however arbitrary it
is. With this, a structure must also be easy to predict without the input.
"""

from typing import NamedTuple

from partwise.runtime.arrays import Bools, Floats, Ints, Keys
from partwise.runtime.hashing import mix
from partwise.runtime.jit import compiled_methods
from partwise.search.classifier import BIAS
from partwise.search.predict_self import PredictSelf

# The state ends with two actions, each plus 1: one that is chosen but not yet taken, and the last.
_CHOSEN, _PREVIOUS = -1, -2
_AFTER = 1 << 32


@compiled_methods
class WithActionPrior(NamedTuple):
    """Each decision of kind 0 is followed by one of `kind`, which guesses the chosen action from
    the one before. Under log loss, that guess costs the action's negative log prior.
    """

    inner: PredictSelf
    kind: int

    def action_counts(self) -> tuple[int, ...]:
        return (*self.inner.action_counts(), self.inner.action_counts()[0])

    def lengths(self) -> Ints:
        return self.inner.lengths()

    def state_size(self, length: int) -> int:
        return self.inner.state_size(length) + 2

    def feature_room(self, length: int) -> int:
        return max(self.inner.feature_room(length), 2)

    def start(self, example: int, state: Ints) -> None:
        self.inner.start(example, state[:_PREVIOUS])

    def decision(self, example: int, state: Ints) -> int:
        return self.kind if state[_CHOSEN] else self.inner.decision(example, state[:_PREVIOUS])

    def symbol(self, example: int, state: Ints) -> int:
        return -1 if state[_CHOSEN] else self.inner.symbol(example, state[:_PREVIOUS])

    def restrict(self, example: int, state: Ints, legal: Bools) -> None:
        self.inner.restrict(example, state[:_PREVIOUS], legal)

    def features(self, example: int, state: Ints, keys: Keys) -> int:
        if not state[_CHOSEN]:
            return self.inner.features(example, state[:_PREVIOUS], keys)
        keys[0], keys[1] = BIAS, mix(_AFTER, state[_PREVIOUS])
        return 2

    def apply(self, example: int, state: Ints, action: int) -> None:
        if state[_CHOSEN]:
            action, state[_PREVIOUS], state[_CHOSEN] = state[_CHOSEN] - 1, state[_CHOSEN], 0
        elif self.inner.decision(example, state[:_PREVIOUS]) == 0:
            state[_CHOSEN] = action + 1
            return
        self.inner.apply(example, state[:_PREVIOUS], action)

    def oracle(self, example: int, state: Ints, costs: Floats) -> bool:
        if not state[_CHOSEN]:
            return self.inner.oracle(example, state[:_PREVIOUS], costs)
        for action in range(len(costs)):
            costs[action] = action != state[_CHOSEN] - 1
        return True

    def loss(self, example: int, state: Ints) -> float:
        return self.inner.loss(example, state[:_PREVIOUS])

    def output(self, example: int, state: Ints, labels: Ints) -> None:
        self.inner.output(example, state[:_PREVIOUS], labels)


def with_action_prior(task: PredictSelf) -> WithActionPrior:
    return WithActionPrior(task, len(task.action_counts()))
