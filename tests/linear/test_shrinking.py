import numpy as np
import pytest

from partwise.linear.model import (
    LinearModel,
    SparseModel,
    table_from_arrays,
    table_to_arrays,
)
from partwise.linear.shrinking import are_largest, rounded
from partwise.search.classifier import Examples
from partwise.search.online_logistic import FeatureLimit, OnlineLogisticRegression


def random_model(random, rows, outputs):
    weights = random.normal(size=(rows, outputs)) * (random.random((rows, outputs)) < 0.3)
    return LinearModel.of(random.integers(0, 2**64, rows, np.uint64), weights)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("has_values", [False, True])
def test_a_sparse_model_scores_as_the_dense_one(seed, has_values):
    random = np.random.default_rng(seed)
    dense = random_model(random, 40, 19)
    keys = random.choice(np.append(dense.keys, np.arange(1, 9, dtype=np.uint64)), 60)
    starts, values = np.array([0, 0, 7, 30, 60]), random.random(60 * has_values, np.float32)
    sparse = SparseModel.of(dense)
    expected = dense.scores(starts, keys, values)
    assert sparse.item_scorer()(starts, keys, values) == pytest.approx(expected, abs=1e-5)
    places = random.permutation(30)[:19].tolist()
    assert (sparse.widened(places, 30).weights == dense.widened(places, 30).weights).all()
    some, pruned = sparse.only(abs(sparse.values) > 1), dense.pruned(1)
    assert (some.keys.tolist(), some.weights.tolist()) == tuple(each.tolist() for each in pruned)


@pytest.mark.parametrize("scale", [1e-3, 1, 50])
def test_rounded_weights_take_a_byte_each_and_are_stored_exactly(scale):
    weights = scale * np.random.default_rng(0).standard_normal(1 << 16, np.float32)
    small = rounded(weights)
    assert 0 < abs(small - weights).max() <= abs(weights).max() / 127
    for table, size in ((small, 1), (weights, 4)):
        arrays = table_to_arrays(table, "t")
        assert arrays["t.values"].itemsize == size
        assert (table_from_arrays(arrays, "t") == table).all()
    assert (rounded(weights[:100]) == weights[:100]).all()


@pytest.mark.parametrize("step", [0, -1, np.nan, np.inf, 3e38])
def test_a_faulty_step_is_refused(step):
    arrays = table_to_arrays(np.arange(16, dtype=np.float32), "t")
    with pytest.raises(ValueError, match="invalid weights"):
        table_from_arrays(arrays | {"t.step": np.array([step], np.float32)}, "t")


def test_the_largest_values_with_their_ties():
    assert are_largest(np.array([1, 5, 3, 3, 2]), 2).tolist() == [0, 1, 1, 1, 0]
    assert are_largest(np.array([1, 5]), 3).all()


def test_a_limit_keeps_the_telling_features_and_admits_no_others():
    random = np.random.default_rng(0)
    telling = random.integers(0, 2**64, 3, np.uint64)
    learner, sizes = OnlineLogisticRegression(0.1, limit=FeatureLimit(2, 10)), []
    for _ in range(4):
        labels, keys = random.integers(0, 3, 200), random.integers(0, 2**64, (200, 4), np.uint64)
        keys[:, 0] = telling[labels]
        costs = (labels[:, None] != np.arange(3)).astype(np.float32)
        learner.observe(Examples(np.arange(0, 801, 4), keys.reshape(-1), costs, np.ones(200)))
        sizes.append(len((model := learner.finish(3)).keys))
    assert sizes[0] > 100
    assert max(sizes[1:]) <= 16  # An example's random features tie.
    scores = model.scores(np.arange(4), telling, np.zeros(0, np.float32))
    assert scores[:, :3].argmax(axis=1).tolist() == [0, 1, 2]
