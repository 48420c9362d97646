import numpy as np
import pytest
from scipy.special import log_softmax
from support import with_heads

from partwise.data.corpus import as_table
from partwise.linear.model import LinearModel
from partwise.search.engine import Engine
from partwise.search.policy import Policy
from partwise.search.predict_self import predict_self
from partwise.search.tasks.arc_eager import LEFT_ARC, REDUCE, RIGHT_ARC, SHIFT
from partwise.search.tasks.tree_context import TreeContext
from partwise.stages.parsing.transitions import arc_eager_task

SYMBOLS = np.array([2, 0])


@pytest.fixture(scope="module")
def task():
    table = as_table(with_heads([None, None]))
    inner = arc_eager_task(table, {"tag": "upos"}, ["bias"])
    return predict_self(inner, TreeContext(False), SYMBOLS, table.offsets)


def explore(task, policy, log_loss):
    searn = Engine(log_loss=log_loss)
    return searn.cost_sensitive_examples(task, task.lengths(), policy, 0, np.array([0]))


def contexts(task, moves):
    task.start(0, state := np.zeros(task.state_size(2), np.int64))
    for move in moves:
        task.apply(0, state, move)
    for symbol in SYMBOLS:
        keys = np.zeros(task.feature_room(2), np.uint64)
        yield keys[: task.features(0, state, keys)]
        task.apply(0, state, symbol)


def test_the_first_iteration_learns_only_to_guess_the_input(task):
    found = explore(task, Policy(), log_loss=False)
    assert found.kinds.tolist() == [1, 1]
    assert found.costs[:, :3].tolist() == [[1, 1, 0], [0, 1, 1]]


@pytest.mark.parametrize("log_loss", [False, True])
def test_a_move_costs_what_its_tree_loses_in_guessing(task, log_loss):
    trees = [
        list(contexts(task, m)) for m in ([SHIFT, LEFT_ARC, SHIFT], [SHIFT, RIGHT_ARC, REDUCE])
    ]
    keys = np.unique(trees)
    weights = np.random.default_rng(0).normal(size=(len(keys), 3))
    weights[np.searchsorted(keys, trees[0][0][1]), SYMBOLS[0]] += 6
    weights[np.searchsorted(keys, trees[0][1][1]), SYMBOLS[1]] += 6
    scores = weights[np.searchsorted(keys, trees)].sum(axis=2)
    surprise = -log_softmax(scores, axis=2)[:, [0, 1], SYMBOLS]
    losses = (surprise if log_loss else scores.argmax(axis=2) != SYMBOLS).sum(axis=1)
    assert losses[0] != losses[1]

    policy = Policy.of([LinearModel.empty(4), LinearModel.of(keys, weights)])
    costs = explore(task, policy, log_loss).costs[0, [LEFT_ARC, RIGHT_ARC]]
    assert costs == pytest.approx(losses - losses.min(), abs=1e-4)
