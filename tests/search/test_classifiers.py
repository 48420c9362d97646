import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import log_softmax, softmax

from partwise.search.classifier import Examples
from partwise.search.logistic import LogisticRegression
from partwise.search.online_logistic import margin_loss


def random_costs(random, count):
    costs = random.choice([0, 1, 2, np.inf], (count, 4)).astype(np.float32)
    costs[np.arange(count), random.integers(0, 4, count)] = 0
    return costs


@pytest.mark.parametrize("seed", range(5))
def test_the_batch_objective_is_as_documented_and_its_gradient_right(seed):
    random = np.random.default_rng(seed)
    pool = random.integers(0, 2**64, 4, np.uint64)
    examples = Examples(
        np.arange(0, 121, 2), random.choice(pool, 120), random_costs(random, 60), random.random(60)
    )
    keys, objective = LogisticRegression(l2=0.7, temperature=0.5).objective(examples)
    flat = random.normal(size=4 * len(keys))
    loss, gradient = objective(flat)

    scores = (examples.keys[:, None] == keys).reshape(60, 2, -1).sum(axis=1) @ flat.reshape(-1, 4)
    legal = np.isfinite(examples.costs)
    logs = np.where(legal, log_softmax(np.where(legal, scores, -np.inf), axis=1), 0)
    entropy = -(softmax(-examples.costs / 0.5, axis=1) * logs).sum(axis=1)
    assert loss == pytest.approx(entropy @ examples.weights + 0.35 * flat @ flat)
    assert gradient == pytest.approx(approx_fprime(flat, lambda w: objective(w)[0]), abs=1e-4)


@pytest.mark.parametrize("seed", range(20))
def test_the_online_gradient_is_right(seed):
    random = np.random.default_rng(seed)
    costs, scores = random_costs(random, 1)[0], 3 * random.normal(size=4)
    margin_loss(gradient := scores.copy(), costs, 1.5)
    numeric = approx_fprime(scores, lambda at: margin_loss(at.copy(), costs, 1.5))
    assert gradient == pytest.approx(numeric, abs=1e-5)
