"""Labelling a sequence from left to right."""

from typing import NamedTuple

import numpy as np

from partwise.runtime.arrays import Bools, Floats, Ints, Keys
from partwise.runtime.hashing import mix
from partwise.runtime.jit import compiled_methods
from partwise.search.classifier import BIAS
from partwise.search.task import FINISHED

# A state is the number of labels chosen, and then the labels plus 1, after two zeros for the start.
DONE, LABELS = 0, 3

_PREVIOUS, _TWO_PREVIOUS, _CURRENT = 1 << 32, 2 << 32, 3 << 32


@compiled_methods
class SequenceLabelling(NamedTuple):
    """Token t has the features `keys[starts[t] : starts[t + 1]]`, beside a bias, the last
    label and, at `order` 2, the last two.

    `right[gold[t]]` marks the labels that cost nothing there, and `labelled` the sequences that
    have an oracle. `possible[t]` and `follows[previous]` mark the legal labels.
    """

    starts: Ints
    keys: Keys
    offsets: Ints
    gold: Ints
    right: Bools
    labelled: Bools
    possible: Bools
    follows: Bools
    order: int = 2

    def action_counts(self) -> tuple[int, ...]:
        return (len(self.follows),)

    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    def state_size(self, length: int) -> int:
        return LABELS + length

    def feature_room(self, length: int) -> int:
        return int(np.diff(self.starts).max(initial=0)) + 3

    def start(self, example: int, state: Ints) -> None:
        pass

    def token(self, example: int, state: Ints) -> int:
        return int(self.offsets[example] + state[DONE])

    def decision(self, example: int, state: Ints) -> int:
        return FINISHED if self.token(example, state) == self.offsets[example + 1] else 0

    def restrict(self, example: int, state: Ints, legal: Bools) -> None:
        token, previous = self.token(example, state), state[LABELS + state[DONE] - 1] - 1
        for label in range(len(legal)):
            fits = previous < 0 or self.follows[previous, label]
            legal[label] = fits and self.possible[token, label]

    def features(self, example: int, state: Ints, keys: Keys) -> int:
        token, here = self.token(example, state), LABELS + state[DONE]
        token_keys = self.keys[self.starts[token] : self.starts[token + 1]]
        keys[0], keys[1] = BIAS, mix(_PREVIOUS, state[here - 1])
        keys[2] = mix(mix(_TWO_PREVIOUS, state[here - 1]), state[here - 2])
        for entry in range(len(token_keys)):
            keys[1 + self.order + entry] = token_keys[entry]
        return 1 + self.order + len(token_keys)

    def apply(self, example: int, state: Ints, action: int) -> None:
        state[LABELS + state[DONE]] = action + 1
        state[DONE] += 1

    def oracle(self, example: int, state: Ints, costs: Floats) -> bool:
        for label in range(len(costs)):
            costs[label] = not self.right[self.gold[self.token(example, state)], label]
        return bool(self.labelled[example])

    def loss(self, example: int, state: Ints) -> float:
        wrong = 0
        for position in range(state[DONE]):
            gold = self.gold[self.offsets[example] + position]
            wrong += not self.right[gold, state[LABELS + position] - 1]
        return float(wrong)

    def output(self, example: int, state: Ints, labels: Ints) -> None:
        for position in range(len(labels)):
            labels[position] = state[LABELS + position] - 1


@compiled_methods
class LabelContext(NamedTuple):
    """For predict-self: a token is predicted from its own label, as in a hidden Markov model."""

    role: int = _CURRENT

    def feature_room(self, length: int) -> int:
        return 2

    def features(self, example: int, symbols: Ints, state: Ints, position: int, keys: Keys) -> int:
        keys[0], keys[1] = BIAS, mix(self.role, state[LABELS + position])
        return 2
