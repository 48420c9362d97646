"""The engine on a task of its own: copy a string of bits."""

from typing import NamedTuple

import numpy as np
import pytest

from partwise.linear.model import LinearModel
from partwise.runtime.jit import compiled_methods
from partwise.search.decoding import predict
from partwise.search.engine import Engine, Group
from partwise.search.logistic import LogisticRegression
from partwise.search.online_logistic import OnlineLogisticRegression
from partwise.search.policy import Policy
from partwise.search.task import FINISHED

KEYS = np.array([11 << 40, 23 << 40], np.uint64)


@compiled_methods
class Copy(NamedTuple):
    bits: np.ndarray
    knows_costs: bool = False
    knows_answer: bool = True
    squared_loss: bool = False

    def action_counts(self):
        return (2,)

    def lengths(self):
        # Deliberately less than the number of steps, so that the engine must grow its buffers.
        return np.ones(len(self.bits), np.int64)

    def state_size(self, length):
        return 2

    def feature_room(self, length):
        return 1

    def start(self, example, state):
        pass

    def decision(self, example, state):
        return FINISHED if state[0] == self.bits.shape[1] else 0

    def restrict(self, example, state, legal):
        pass

    def features(self, example, state, keys):
        keys[0] = KEYS[self.bits[example, state[0]]]
        return 1

    def apply(self, example, state, action):
        state[1] += action != self.bits[example, state[0]]
        state[0] += 1

    def oracle(self, example, state, costs):
        costs[1 - self.bits[example, state[0]]] = self.knows_answer
        return self.knows_costs

    def loss(self, example, state):
        return float(state[1] ** 2 if self.squared_loss else state[1])

    def output(self, example, state, labels):
        labels[0] = state[1]


BITS = np.random.default_rng(0).integers(0, 2, (200, 10))
RIGHT, WRONG = ([LinearModel.of(KEYS, weights)] for weights in (np.eye(2), 1 - np.eye(2)))


def costs_of(task, policy, **settings):
    examples = np.arange(len(task.bits))
    searn = Engine(**settings)
    return searn.cost_sensitive_examples(task, task.lengths(), policy, 5, examples).costs[:, :2]


def test_tied_roll_outs_match_the_closed_form_under_any_mixture():
    # One untied sample would add noise from the later steps to every cost.
    mixture = Policy().mixed_with(RIGHT, 0.5).mixed_with(WRONG, 0.4)
    expected = np.eye(2)[1 - BITS.ravel()]
    assert np.array_equal(costs_of(Copy(BITS, knows_answer=False), mixture), expected)
    assert np.array_equal(costs_of(Copy(BITS, knows_costs=True), mixture), expected)


def test_more_samples_approach_the_expected_cost():
    # With 9 random steps to go, a first mistake adds E[(k + 1)² − k²] = 2 × 4.5 + 1.
    task = Copy(BITS, knows_answer=False, squared_loss=True)
    one, many = (costs_of(task, Policy(), samples=n)[::10].max(axis=1) for n in (1, 25))
    assert many.mean() == pytest.approx(10, abs=0.2)
    assert many.std() == pytest.approx(one.std() / 5, rel=0.3)


def test_components_act_in_proportion_to_their_shares():
    policy = Policy().mixed_with(WRONG, 0.5).mixed_with(RIGHT, 0.2)
    assert (policy.reference_share, *policy.shares) == pytest.approx((0.4, 0.4, 0.2))
    assert predict(Copy(BITS), policy).mean() == pytest.approx(4, abs=0.3)
    assert predict(Copy(BITS), policy.without_reference()).mean() == pytest.approx(20 / 3, abs=0.3)
    assert not predict(Copy(BITS), policy, obey_oracle=True).any()


@pytest.mark.parametrize("classifier", [LogisticRegression, OnlineLogisticRegression])
def test_it_learns_from_the_loss_alone_and_drops_the_initial_policy(classifier):
    task = Copy(BITS, knows_answer=False)
    policy = Engine(iterations=3, beta=0.5).train(task, [classifier()]).policy
    assert (policy.reference_share, *policy.shares) == pytest.approx((0, 1 / 7, 2 / 7, 4 / 7))
    assert not predict(task, policy).any()


def test_it_stops_on_dev_and_keeps_the_best():
    scores = iter([0.1, 0.5, 0.4, 0.3, 0.9])
    trained = Engine(iterations=5, patience=2).train(
        Copy(BITS), [LogisticRegression()], dev_score=lambda policy: next(scores)
    )
    assert list(scores) == [0.9]
    assert trained.iterations == len(trained.policy.components) == 2


def test_an_unguided_group_waits_for_a_classifier_and_has_its_own_weight():
    class Recorder(LogisticRegression):
        def finish(self, actions):
            totals.append(sum(batch.weights.sum() for batch in self._batches))
            return super().finish(actions)

    totals = []
    groups = [Group(np.arange(10), [1.0]), Group(np.arange(10, 200), [0.5], guided=False)]
    Engine(iterations=2).train(Copy(BITS), [Recorder()], groups)
    assert totals == [100, 100 + 950]
