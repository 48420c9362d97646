import numpy as np
import pytest
from support import TwoWords

import partwise as pw


class AllOrNothing(TwoWords):
    def loss(self, guess, gold):
        return 3.0 * (guess != gold)


X = [list(np.random.default_rng(seed).choice(list("abcdefg"), 4, False)) for seed in range(60)]
Y = [sorted(np.argsort(words)[:2].tolist()) for words in X]


@pytest.mark.parametrize("structure", [TwoWords(), AllOrNothing()], ids=["hamming", "own"])
@pytest.mark.parametrize("learner", ["perceptron", "mira", "ssvm", "m3n"])
def test_a_class_that_only_knows_best(learner, structure):
    slack = {} if learner == "perceptron" else {"C": 1}
    model = pw.StructuredModel(structure, learner=learner, **slack).fit(X[:40], Y[:40])
    assert model.score(X[40:], Y[40:]) > 0.9


def test_the_loss_sets_the_margin():
    model = pw.StructuredModel(AllOrNothing(), C=100, iterations=1).fit([list("abc")], [[0, 1]])
    assert np.ptp(model._stage.model.weights[:, 0]) == pytest.approx(3)


class AnyWords(TwoWords):
    def best(self, words, scores):
        return [part for part, score in scores.items() if score > 0]


def test_by_default_a_missing_part_loses_as_much_as_an_extra_one():
    model = pw.StructuredModel(AnyWords(), C=100).fit([list("ab")], [[0]])
    assert sorted(model._stage.model.weights[:, 0]) == pytest.approx([-0.5, 0.5], abs=0.05)
    assert model.predict([list("ab")]) == [[0]]


def test_the_file_holds_the_weights_and_no_code(tmp_path):
    model = pw.StructuredModel(TwoWords()).fit(X, Y, dev=(X, Y))
    model.save(tmp_path / "own.pw")
    with pytest.raises(pw.PartwiseError, match="after loading, to set_params"):
        pw.load(tmp_path / "own.pw").predict(X)
    loaded, new = pw.load(tmp_path / "own.pw").set_params(structure=TwoWords()), [*X, list("xyz")]
    assert loaded.predict(new) == model.predict(new)


def test_a_part_that_does_not_exist_is_named():
    with pytest.raises(pw.PartwiseError, match=r"X\[1\]: y has something.*: 9"):
        pw.StructuredModel(TwoWords()).fit(X[:2], [Y[0], [9]])
