"""Arc-eager parsing (Nivre 2003), restricted so that it always builds one single-rooted tree.

There is no artificial root: the one word left without a head is the root. To guarantee that, the
last word may be shifted only onto an empty stack, and attached only when just one word of the
stack lacks a head. A sentence of n words takes exactly 2n − 1 steps.
"""

from typing import NamedTuple

import numpy as np

from partwise.features.forest import (
    BELOW,
    FIELDS,
    HEAD,
    OPEN,
    OPENS,
    ForestFeatures,
    attach,
    extract,
    plant,
)
from partwise.runtime.arrays import Bools, Floats, Ints, Keys
from partwise.runtime.jit import compiled_methods
from partwise.search.task import FINISHED

MOVES = 4
SHIFT, REDUCE, LEFT_ARC, RIGHT_ARC = range(MOVES)
MOVE_NAMES = ("shift", "reduce", "s0 depends on n0", "n0 depends on s0")
ANCHORS = ("s0", "n0")

# A state is the top of the stack, the next word of the buffer, and a forest.
TOP, FRONT, FOREST = range(3)


@compiled_methods
class ArcEager(NamedTuple):
    """`gold` has each token's head, or -1. `labelled` says which sentences have any."""

    templates: ForestFeatures
    offsets: Ints
    gold: Ints
    labelled: Bools

    def action_counts(self) -> tuple[int, ...]:
        return (MOVES,)

    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    def state_size(self, length: int) -> int:
        return FOREST + (length + 1) * FIELDS

    def feature_room(self, length: int) -> int:
        return self.templates.room

    def length(self, example: int) -> int:
        return int(self.offsets[example + 1] - self.offsets[example])

    def start(self, example: int, state: Ints) -> None:
        state[FRONT] = 1
        plant(state[FOREST:], self.length(example))

    def decision(self, example: int, state: Ints) -> int:
        only_root_is_left = state[FOREST + state[TOP] * FIELDS + BELOW] == 0
        return FINISHED if state[FRONT] > self.length(example) and only_root_is_left else 0

    def restrict(self, example: int, state: Ints, legal: Bools) -> None:
        top, remaining = state[TOP], self.length(example) + 1 - state[FRONT]
        attached = state[FOREST + top * FIELDS + HEAD] != 0
        opens = state[FOREST + top * FIELDS + OPENS]
        legal[SHIFT] = remaining > 1 or (remaining == 1 and top == 0)
        legal[REDUCE] = attached
        legal[LEFT_ARC] = top != 0 and remaining > 0 and not attached
        legal[RIGHT_ARC] = top != 0 and (remaining > 1 or (remaining == 1 and opens == 1))

    def features(self, example: int, state: Ints, keys: Keys) -> int:
        front = state[FRONT] if state[FRONT] <= self.length(example) else 0
        offset = self.offsets[example]
        return extract(self.templates, offset, state[FOREST:], state[TOP], front, keys)

    def apply(self, example: int, state: Ints, action: int) -> None:
        forest, top, front = state[FOREST:], state[TOP], state[FRONT]
        tags = self.templates.values[self.offsets[example] :, 0]
        if action == LEFT_ARC:
            attach(forest, front, top, tags[top])
        elif action == RIGHT_ARC:
            attach(forest, top, front, tags[front])
        if action == LEFT_ARC or action == REDUCE:  # noqa: SIM109
            state[TOP] = forest[top * FIELDS + BELOW]
            forest[top * FIELDS + OPENS] = 0
        else:
            forest[front * FIELDS + BELOW] = top
            forest[front * FIELDS + OPEN] = (
                front if action == SHIFT else forest[top * FIELDS + OPEN]
            )
            forest[front * FIELDS + OPENS] = forest[top * FIELDS + OPENS] + (action == SHIFT)
            state[TOP], state[FRONT] = front, front + 1

    def oracle(self, example: int, state: Ints, costs: Floats) -> bool:
        """Dynamic oracle: the gold arcs that each move rules out (Goldberg and Nivre 2012).

        An unknown head costs nothing. The costs are exact for a whole projective tree; otherwise
        they count arcs one by one, although not all of them may fit in one tree.
        """
        if not self.labelled[example]:
            return False
        forest, top, front = state[FOREST:], state[TOP], state[FRONT]
        gold = self.gold[self.offsets[example] : self.offsets[example + 1]]
        if top == 0 or front > len(gold):
            return True
        # A word is on the stack exactly while its OPENS is positive.
        waiting_for_top, waiting_for_front = 0, 0
        for word in range(front, len(gold) + 1):
            waiting_for_top += gold[word - 1] == top
        word = forest[top * FIELDS + OPEN]
        while word:
            waiting_for_front += gold[word - 1] == front
            word = forest[forest[word * FIELDS + BELOW] * FIELDS + OPEN]
        top_head, front_head = gold[top - 1], gold[front - 1]
        top_can_be_root = top_head == 0 and forest[top * FIELDS + BELOW] == 0
        head_is_stacked = front_head > 0 and forest[front_head * FIELDS + OPENS] > 0
        head_is_open = head_is_stacked or front_head == 0 or front_head > front
        costs[SHIFT] = waiting_for_front + (head_is_stacked or front_head == 0)
        costs[REDUCE] = waiting_for_top
        costs[LEFT_ARC] = waiting_for_top + (top_head > front or top_can_be_root)
        costs[RIGHT_ARC] = waiting_for_front + (head_is_open and front_head != top)
        self.charge_for_stranding(gold, state, costs)
        return True

    def charge_for_stranding(self, gold: Ints, state: Ints, costs: Floats) -> None:
        """Costs of a single root. If the last word descends from a stack word that hangs from a
        second headless word, nothing is left to attach that word to, so one more arc is lost.
        """
        forest, top, front = state[FOREST:], state[TOP], state[FRONT]
        ancestor = len(gold)
        while ancestor > front:
            ancestor = gold[ancestor - 1]
        reaches_front = ancestor == front
        while ancestor >= front:
            ancestor = gold[ancestor - 1]
        stranded = ancestor > 0 and forest[ancestor * FIELDS + OPENS] > 1
        if stranded and ancestor == top:
            costs[REDUCE] -= 1
            costs[LEFT_ARC] -= 1
        if reaches_front and front < len(gold):
            costs[SHIFT] += 1 - stranded
            costs[RIGHT_ARC] += int(forest[top * FIELDS + OPENS] > 1) - stranded

    def loss(self, example: int, state: Ints) -> float:
        wrong = 0
        if self.labelled[example]:
            for word in range(1, self.length(example) + 1):
                head = self.gold[self.offsets[example] + word - 1]
                wrong += head >= 0 and head != state[FOREST + word * FIELDS + HEAD]
        return float(wrong)

    def output(self, example: int, state: Ints, labels: Ints) -> None:
        for word in range(1, len(labels) + 1):
            labels[word - 1] = state[FOREST + word * FIELDS + HEAD]
