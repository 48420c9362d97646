import numpy as np
import pytest
from scipy.special import softmax

from partwise.training.held_out import HOTTEST, temperature_for


@pytest.mark.parametrize("scale", [0.5, 2, 10, 60])
@pytest.mark.parametrize("right", [500, 900, 999])
def test_the_mean_confidence_becomes_the_accuracy_in_a_few_steps(scale, right):
    scores, tried = scale * np.random.default_rng(0).normal(size=(999, 9)), []

    def confidences(temperature):
        tried.append(temperature)
        return softmax(scores / temperature, axis=1).max(axis=1)

    found, steps = temperature_for(confidences, np.arange(999) < right), len(tried)
    if confidences(0.25).mean() < right / 1000:
        assert found == pytest.approx(0.25, rel=0.03)
    else:
        assert confidences(found).mean() == pytest.approx(right / 1000, abs=0.003)
        assert steps <= 7


@pytest.mark.parametrize(("confidence", "expected"), [(1.0, HOTTEST), (0.0, 0.25)])
def test_confidences_that_no_temperature_moves(confidence, expected):
    found = temperature_for(lambda _: np.full(9, confidence), np.arange(9) < 5)
    assert found == pytest.approx(expected, rel=0.03)
