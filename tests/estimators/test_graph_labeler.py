import pickle
import runpy
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

import partwise as pw
from partwise.features.kernels import Kernel
from partwise.learners.crf import loss_and_gradient
from partwise.learners.problem import Example
from partwise.stages.graphs.inputs import graphs_of, node_labels

pytestmark = pytest.mark.filterwarnings("ignore:inference did not converge")


def stripes(count, seed, shape=(3, 4)):
    """Noisy pictures in which every row has one colour."""
    random = np.random.default_rng(seed)
    y = [np.repeat(random.integers(2, size=(shape[0], 1)), shape[1], 1) for _ in range(count)]
    return [pw.grid_graph(2 * own - 1 + random.normal(0, 1.2, shape)) for own in y], y


TRAIN, TEST = stripes(40, 0), stripes(30, 1)


@pytest.fixture(scope="module")
def model():
    return pw.GraphLabeler().fit(*TRAIN)


def without_edges(X):
    return [(nodes, []) for nodes, _, _ in X]


@pytest.mark.parametrize(
    "options",
    [{"learner": name} for name in ("crf", "perceptron", "ssvm", "m3n")]
    + [{"learner": "mira", "k": 3}, {"learner": "ssvm", "inference": "loopy"}]
    + [{"inference": name, "iterations": 5} for name in ("loopy", "mean-field", "gibbs")],
    ids=str,
)
def test_edges_help_every_learner_and_inference(options):
    alone = pw.GraphLabeler().fit(without_edges(TRAIN[0]), TRAIN[1])
    assert alone.score(without_edges(TEST[0]), TEST[1]) < 0.83
    assert pw.GraphLabeler(**options).fit(*TRAIN).score(*TEST) > 0.88


def test_partial_labels_and_pins(model):
    hidden = [np.ma.masked_where(np.arange(12).reshape(3, 4) % 4 == 3, own) for own in TRAIN[1]]
    assert pw.GraphLabeler().fit(TRAIN[0], hidden).score(*TEST) > 0.85
    wrong = [[1 - own.flat[0], {0, 1}, *[None] * 10] for own in TEST[1]]
    assert [own[0] for own in model.predict(TEST[0], keep=wrong)] == [own[0] for own in wrong]


@pytest.mark.parametrize("inference", ["junction-tree", "loopy"])
def test_the_gradient_matches_finite_differences(model, inference):
    graphs = graphs_of(TRAIN[0][:1], "X", None)
    labels = node_labels([[0, None, {0, 1}, *[1] * 9]], graphs, "y")
    settings = clone(model).set_params(inference=inference)._inference()
    example = Example(*model._stage.examples(graphs, labels, settings, "X").make(0))
    weights, step = (
        np.random.default_rng(0).normal(0, 0.2, (2, len(model._stage.weights))).astype("f4")
    )
    gradient = np.zeros_like(weights)
    example.sites.add(gradient, loss_and_gradient(example, weights)[1], 1.0)
    up, down = (loss_and_gradient(example, weights + s * step)[0] for s in (0.02, -0.02))
    assert gradient @ step == pytest.approx((up - down) / 0.04, rel=0.02)


def test_it_reports_saves_and_follows_scikit_learn(model, tmp_path):
    assert (model.inference_, model.converged_, model.classes_) == (
        {"junction-tree": 40},
        1,
        [0, 1],
    )
    model.save(tmp_path / "one.pw")
    clone(model).set_params(n_jobs=1).fit(*TRAIN).save(tmp_path / "two.pw")
    assert (tmp_path / "one.pw").read_bytes() == (tmp_path / "two.pw").read_bytes()
    for twin in (pw.load(tmp_path / "one.pw"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(twin.predict_proba(TEST[0]), model.predict_proba(TEST[0]))
    assert GridSearchCV(pw.GraphLabeler(), {"iterations": [2]}, cv=2).fit(*TRAIN).best_score_ > 0.8
    stopped = pw.GraphLabeler(iterations=60).fit(*TRAIN, dev=(TEST[0], [1 - y for y in TEST[1]]))
    again = pw.GraphLabeler(iterations=stopped.n_iter_).fit(*TRAIN)
    assert stopped.n_iter_ < 60
    np.testing.assert_array_equal(stopped.predict_proba(TEST[0]), again.predict_proba(TEST[0]))
    assert [len(own) for own in model.predict([([], []), ([[1.0]], [])])] == [0, 1]
    with pytest.warns(pw.PartwiseWarning, match="did not converge on 30 of 30"):
        pw.load(tmp_path / "one.pw").set_params(inference="loopy", sweeps=1).predict(TEST[0])


def test_a_grid_has_features_for_each_direction():
    nodes, edges, features = pw.grid_graph([[5, 6], [7, 8]], diagonals=True)
    assert nodes.tolist() == [[5], [6], [7], [8]]
    assert edges.tolist() == [[0, 1], [2, 3], [0, 2], [1, 3], [0, 3], [1, 2]]
    assert features[3].tolist() == [0, 0, 0, 1, 6, 8, *[0] * 6]


def test_labels_that_go_together():
    random = np.random.default_rng(0)
    X = random.normal(size=(300, 2))
    first, second = (X + random.normal(0, 0.3, X.shape) > 0).T
    Y = np.stack([first, second, first & (random.random(300) < 0.9), first & second], 1)
    trees = pw.multilabel_graphs(X, Y[:200])
    assert {(0, 2), (1, 3)} < set(map(tuple, trees[0][1].tolist()))
    assert [len(pw.multilabel_graphs(X, Y, edges=e)[0][1]) for e in ("none", "full")] == [0, 6]
    model = pw.GraphLabeler(iterations=5).fit(trees[:200], Y[:200])
    assert model.inference_ == {"belief-propagation": 200}
    assert (np.array(model.predict(trees[200:])) == Y[200:]).mean() > 0.85


@pytest.mark.parametrize(
    ("name", "theirs", "factor"),
    [("rbf", rbf_kernel, 9), ("poly", polynomial_kernel, 1)],
    ids=["rbf", "poly"],
)
def test_with_every_row_a_landmark_the_kernel_is_exact(name, theirs, factor):
    train, test = np.random.default_rng(0).normal(size=(2, 30, 3))
    kernel = Kernel.of({"kernel": name, "gamma": 0.7, "degree": None}, [train[:9], train[9:]], 0)
    one, other = kernel.mapped([test, train])
    np.testing.assert_allclose(one @ other.T / factor, theirs(test, train, gamma=0.7), atol=1e-6)


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
@pytest.mark.parametrize("estimator", [pw.Tagger, pw.GraphLabeler])
def test_a_kernel_learns_a_ring_that_a_line_cannot(estimator, kernel, tmp_path):
    points = np.random.default_rng(0).normal(size=(80, 6, 2))
    y = (np.square(points).sum(axis=2) > 1.4).astype(int).tolist()
    X = [own if estimator is pw.Tagger else (own, [[0, 1], [1, 2], [0, 2]]) for own in points]
    assert estimator(learner="ssvm", C=1).fit(X[:50], y[:50]).score(X[50:], y[50:]) < 0.7
    model = estimator(learner="ssvm", C=1, kernel=kernel, n_landmarks=60).fit(X[:50], y[:50])
    model.save(tmp_path / "kernel.pw")
    assert (
        pw.load(tmp_path / "kernel.pw").score(X[50:], y[50:]) == model.score(X[50:], y[50:]) > 0.93
    )


def test_by_default_the_radial_kernel_is_near_an_svm_on_digits():
    images, digits = load_digits(return_X_y=True)
    X, y = images[:1000].reshape(-1, 8, 64) / 16, digits[:1000].reshape(-1, 8)
    shuffled = np.random.default_rng(0).permutation(600)  # The corpus counts from 0 to 9.
    train = images[shuffled].reshape(-1, 8, 64) / 16, digits[shuffled].reshape(-1, 8)
    svm = SVC().fit(images[:600], digits[:600]).score(images[600:1000], digits[600:1000])
    assert pw.Tagger(kernel="rbf").fit(*train).score(X[75:], y[75:]) > svm - 0.02


NODES = np.zeros((3, 1))


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        ((NODES, [[0, 3]]), r"edge 0, \[0, 3\], names a missing node"),
        ((NODES, [[0, 1], [-1, 0]]), "edge 1.*missing node"),
        ((NODES, [[1, 1]]), "joins a node to itself"),
        ((NODES, [[0, 1, 2]]), r"of the shape \(edges, 2\)"),
        ((NODES, [[0, 1.5]]), "whole numbers"),
        ((NODES, [[0, 1]], np.zeros((2, 6))), "1 edges, and 2 rows"),
        ((NODES, [[0, 1]], np.zeros((1, 2))), "2 edge features, and 6 are expected"),
        ((np.zeros((3, 2)), []), "2 node features, and 1 are"),
        ((NODES * np.nan, []), "node features hold nan"),
        ((NODES, [[0, 1]], np.full((1, 6), np.inf)), "edge features hold inf"),
        (NODES, "must be"),
    ],
)
def test_bad_graphs_are_named(model, graph, message):
    for call in (model.predict, lambda X: pw.GraphLabeler().fit(X, [TRAIN[1][0], [0] * 3])):
        with pytest.raises(pw.PartwiseError, match=rf"X\[1\].*{message}"):
            call([TRAIN[0][0], graph])


def test_other_mistakes():
    wide = stripes(1, 0, (40, 40))
    for options, data, message in [
        ({}, (TRAIN[0][:1], [[0]]), r"y\[0\] must have a label.*12 nodes; got 1"),
        ({}, (TRAIN[0][:1], [[None] * 12]), "y must have 1 to"),
        ({"inference": "junction-tree"}, wide, r'X\[0\]: a junction tree.*"loopy"'),
        ({"learner": "mira", "k": 2}, wide, "loopy belief propagation cannot give"),
        ({"kernel": "rbf", "n_landmarks": 10**6}, TRAIN, "n_landmarks must be"),
    ]:
        with pytest.raises(pw.PartwiseError, match=message):
            pw.GraphLabeler(**options).fit(*data)


def test_the_factorial_example(corpora):
    main = runpy.run_path(Path(__file__).parents[2] / "examples" / "factorial_tagger.py")["main"]
    chunks = pw.read(corpora / "conll2000/train.txt")
    tags, f1 = main(chunks[:80], chunks[-40:])["joint"]
    assert tags > 0.7
    assert f1 > 0.55
