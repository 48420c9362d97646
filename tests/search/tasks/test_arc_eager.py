"""The transition system and its oracle, held against every sequence of moves."""

import itertools
from functools import cache

import numpy as np
import pytest
from support import all_trees, is_projective, is_tree, with_heads

from partwise.data.corpus import as_table
from partwise.search.decoding import predict
from partwise.search.policy import Policy
from partwise.search.task import FINISHED
from partwise.stages.parsing.transitions import arc_eager_task


def task_for(*sentences):
    return arc_eager_task(as_table(with_heads(*sentences)), {"tag": "upos"}, ["bias"])


@cache
def game_tree(length):
    """Nested (state, {action: child}) pairs for every legal sequence of moves."""
    task = task_for([None] * length)

    def grow(state):
        children, legal = {}, np.ones(4, bool)
        if task.decision(0, state) != FINISHED:
            task.restrict(0, state, legal)
            assert legal.any()
            for action in np.flatnonzero(legal):
                task.apply(0, after := state.copy(), action)
                children[action] = grow(after)
        return state, children

    task.start(0, start := np.zeros(task.state_size(length), np.int64))
    return grow(start)


def finished_trees(task, node, length):
    state, children = node
    if not children:
        task.output(0, state, heads := np.zeros(length, np.int64))
        return {tuple(heads.tolist())}
    return set().union(*(finished_trees(task, child, length) for child in children.values()))


def regrets(task, node, found):
    """The least loss below a node. Collects the oracle's and the true regrets of every choice."""
    state, children = node
    if not children:
        return task.loss(0, state)
    best = np.array([regrets(task, child, found) for child in children.values()])
    if len(children) > 1:
        costs = np.zeros(4, np.float32)
        assert task.oracle(0, state, costs)
        claimed = costs[list(children)]
        found.append(((claimed - claimed.min()).tolist(), (best - best.min()).tolist()))
    return best.min()


@pytest.mark.parametrize("length", range(1, 7))
def test_it_builds_exactly_the_single_rooted_projective_trees(length):
    built = finished_trees(task_for([None] * length), game_tree(length), length)
    assert built == set(filter(is_projective, all_trees(length)))


@pytest.mark.parametrize("length", range(2, 6))
def test_the_oracle_gives_the_true_regrets(length):
    for gold in filter(is_projective, all_trees(length)):
        found = []
        assert regrets(task_for(gold), game_tree(length), found) == 0
        claimed, true = zip(*found, strict=True)
        assert claimed == true, gold


def test_an_unknown_head_costs_nothing():
    task = task_for([2, None, None, None])
    _, children = game_tree(4)
    while len(children) == 1:
        _, children = next(iter(children.values()))
    regrets(task, children[2], found := [])
    assert found
    assert all(not any(claimed) for claimed, _ in found)


def test_the_reference_policy_recovers_most_of_a_crossing_tree():
    crossing = list(itertools.filterfalse(is_projective, all_trees(5)))
    trees = predict(task_for(*crossing), Policy()).reshape(-1, 5)
    projective = np.array(list(filter(is_projective, all_trees(5))))
    possible = (np.array(crossing)[:, None] == projective).sum(axis=2).max(axis=1)
    assert all(is_tree(tree.tolist()) for tree in trees)
    assert (trees == crossing).sum() > 0.9 * possible.sum()
