"""`partwise.search`, as its users meet it."""

import pickle
import runpy
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import partwise as pw
from partwise.search import Searn, key

DIGITS = list(np.random.default_rng(0).integers(3, size=(60, 6)))
SUMS = [(np.cumsum(digits) % 3).tolist() for digits in DIGITS]


class RunningSum(NamedTuple):
    digits: np.ndarray

    def n_actions(self):
        return 3

    def n_steps(self):
        return len(self.digits)

    def features(self, done):
        return [key("sum", done[-1] if len(done) else 0, self.digits[len(done)])]

    def reference(self, done):
        return self.digits[: len(done) + 1].sum() % 3


class WithStrings(RunningSum):
    def features(self, done):
        return ["%d+%d" % (done[-1] if len(done) else 0, self.digits[len(done)])]  # noqa: UP031


@dataclass
class Countdown:
    """Stop after as many steps as the number says. Only the loss tells how."""

    number: int

    def n_actions(self):
        return 2

    def n_steps(self):
        return 5

    def features(self, done):
        return (key("left", self.number - len(done)),)

    def finished(self, done):
        return len(done) and done[-1] == 1

    def loss(self, done):
        return abs(len(done) - self.number)


def sums(searn, kind=RunningSum):
    return [actions.tolist() for actions in searn.predict(map(kind, DIGITS))]


def test_compiled_and_interpreted_tasks_learn_the_same(capsys):
    compiled = Searn().fit(map(RunningSum, DIGITS))
    assert compiled.compiled_
    assert sums(compiled) == sums(pickle.loads(pickle.dumps(compiled))) == SUMS
    assert "interpreted" not in capsys.readouterr().err
    assert sums(compiled, lambda digits: RunningSum(tuple(digits))) == SUMS
    assert "its field digits is neither" in capsys.readouterr().err


def test_a_task_that_does_not_compile_says_why(capsys):
    searn = Searn(iterations=3).fit(map(WithStrings, DIGITS))
    assert not searn.compiled_
    notice = capsys.readouterr().err
    assert "its method features" in notice
    assert "test_own_tasks.py, line" in notice
    assert sums(searn, WithStrings) == SUMS


def test_a_loss_alone_teaches_a_task_of_varying_length():
    searn = Searn().fit([Countdown(n) for n in (1, 2, 3, 4)] * 10)
    assert [a.tolist() for a in searn.predict([Countdown(1), Countdown(3)])] == [[1], [0, 0, 1]]


@pytest.mark.parametrize(
    ("classifier", "compiles"),
    [
        ("naive-bayes", True),
        (LogisticRegression(), True),
        (DecisionTreeClassifier(), False),
        (GaussianNB(), False),
    ],
    ids=str,
)
def test_other_base_classifiers(classifier, compiles):
    searn = Searn(iterations=2, classifier=classifier).fit(map(RunningSum, DIGITS))
    assert (searn.compiled_, sums(searn)) == (compiles, SUMS)


def test_a_linear_classifier_of_two_actions():
    searn = Searn(classifier=LogisticRegression()).fit([Countdown(n) for n in (1, 2, 3)] * 20)
    assert [len(actions) for actions in searn.predict(map(Countdown, (1, 2, 3)))] == [1, 2, 3]


def test_words_are_aligned_without_labels(capsys):
    names = runpy.run_path(Path(__file__).parents[2] / "examples" / "word_alignment.py")
    assert names["on_generated_text"]() > 0.95
    assert "interpreted" not in capsys.readouterr().err


def test_a_model_file_holds_a_linear_classifier_and_refuses_another(tmp_path):
    examples, path = list(map(RunningSum, DIGITS)), tmp_path / "sums.pw"
    for classifier in ("logistic", LogisticRegression()):
        (searn := Searn(iterations=2, classifier=classifier).fit(examples)).save(path)
        assert sums(loaded := pw.load(path)) == SUMS
        assert np.array_equal(loaded.predict_proba(examples), searn.predict_proba(examples))
    with pytest.raises(pw.PartwiseError, match="not linear"):
        Searn(iterations=1, classifier=GaussianNB()).fit(examples).save(path)
    assert sums(pw.load(path)) == SUMS


def test_it_works_with_scikit_learn():
    examples = list(map(RunningSum, DIGITS))
    assert cross_val_score(Searn(iterations=3), examples, cv=2).tolist() == [1, 1]
    search = GridSearchCV(Searn(), {"iterations": [1, 2]}, cv=2).fit(examples)
    assert search.best_estimator_.n_iter_ == search.best_params_["iterations"]


def test_the_score_is_minus_the_loss_if_there_is_one():
    searn = Searn().fit([Countdown(n) for n in (1, 2, 3, 4)] * 10)
    assert searn.score([Countdown(2), Countdown(0)]) == -len(searn.predict([Countdown(0)])[0]) / 2


class Noisy(NamedTuple):
    """Copy a digit. The reference is another one three times in ten, and 3 is never allowed."""

    digits: np.ndarray
    labels: np.ndarray

    def n_actions(self):
        return 4

    def n_steps(self):
        return len(self.digits)

    def features(self, done):
        return (key("digit", self.digits[len(done)]),)

    def allowed(self, done, action):
        return action < 3

    def reference(self, done):
        return self.labels[len(done)]


def noisy(count, seed):
    random = np.random.default_rng(seed)
    digits = random.integers(3, size=(count, 10))
    return list(map(Noisy, digits, (digits + (random.random(digits.shape) < 0.3)) % 3))


def test_probabilities_are_as_high_as_actions_are_right():
    searn, test = Searn().fit(noisy(800, 0)), noisy(300, 1)
    rows = np.concatenate(searn.predict_proba(test))
    assert rows.sum(axis=1) == pytest.approx(1)
    assert not rows[:, 3].any()
    assert rows.argmax(axis=1).tolist() == np.concatenate(searn.predict(test)).tolist()
    assert rows.max(axis=1).mean() == pytest.approx(searn.score(test), abs=0.04)
    assert searn.score(test) == pytest.approx(0.7, abs=0.03)


def test_a_model_warns_of_a_task_that_it_does_not_know():
    with pytest.warns(pw.PartwiseWarning, match="is this the right task"):
        Searn(iterations=1).fit(noisy(20, 0)).predict([Countdown(n) for n in range(9)])


def test_an_error_in_dev_names_no_training_example():
    train, unknown = noisy(20, 0), [Noisy(DIGITS[0], np.full(6, -1))]
    with pytest.raises(pw.PartwiseError, match=r"^dev examples have no loss"):
        Searn().fit(train, dev=unknown)
    with pytest.raises(IndexError) as caught:
        Searn().fit(train, dev=[train[0], Noisy(DIGITS[0], DIGITS[0][:2])])
    assert [note.split(" of")[0] for note in caught.value.__notes__] == ["in dev example 1"]


def test_progress_shows_when_it_is_redirected(capsys):
    Searn(iterations=2, verbose=True).fit(map(RunningSum, DIGITS))
    assert "iteration 2 of 2" in capsys.readouterr().err
    Searn(iterations=2, verbose=True).fit(map(RunningSum, DIGITS), dev=map(RunningSum, DIGITS))
    assert "iteration 2: 1.0000 on dev" in capsys.readouterr().err


def test_fields_of_any_layout_and_width_reach_compiled_code():
    class Mixed(NamedTuple):
        flag: bool
        table: np.ndarray
        small: int
        scale: float

        def n_actions(self):
            return 50

        def n_steps(self):
            return len(self.table)

        def features(self, done):
            return (key("value", self.reference(done)),)

        def reference(self, done):
            return int(self.scale * self.table[len(done), 1]) + self.small + self.flag

    table = np.arange(12).reshape(4, 3)
    frozen = table.astype(np.int8)
    frozen.flags.writeable = False
    examples = [
        Mixed(True, table[::2], np.int8(3), 1),
        Mixed(False, table.T, 0, 2.5),
        Mixed(False, frozen, 1, 1.0),
        Mixed(False, np.zeros((0, 3)), 1, 1.0),
    ]
    searn = Searn().fit(examples * 10)
    assert searn.compiled_
    found = [each.tolist() for each in searn.predict(examples)]
    assert found == [[5, 11], [7, 10, 12], [2, 5, 8, 11], []]


def test_a_changed_constant_is_not_stale():
    class Shifted(RunningSum):
        def features(self, done):
            return (key("digit", self.digits[len(done)]),)

        def reference(self, done):
            return (self.digits[len(done)] + shift) % 3

    for shift in (0, 1):
        assert sums(Searn().fit(map(Shifted, DIGITS)), Shifted)[0] == list((DIGITS[0] + shift) % 3)


def test_a_changed_attribute_of_a_module_is_not_stale():
    config = ModuleType("config")

    class Shifted(RunningSum):
        def features(self, done):
            return (key("digit", self.digits[len(done)]),)

        def reference(self, done):
            return (self.digits[len(done)] + config.shift) % 3

    for config.shift in (0, 1):
        found = sums(Searn().fit(map(Shifted, DIGITS)), Shifted)[0]
        assert found == list((DIGITS[0] + config.shift) % 3)


def test_an_index_out_of_range_is_an_error_in_compiled_code():
    class Overrun(RunningSum):
        def n_steps(self):
            return len(self.digits) + 1

    with pytest.raises(IndexError, match=r"in example [0-9]+ of the task"):
        Searn().fit(map(Overrun, DIGITS))


@pytest.mark.parametrize(
    ("options", "examples", "message"),
    [
        ({}, [], "no examples"),
        ({}, [3], "example 0 has no method n_actions"),
        ({"restarts": 0}, [Countdown(1)], "restarts"),
        ({"beta": 2}, [Countdown(1)], "beta"),
        ({"classifier": KNeighborsClassifier()}, [Countdown(1)], "takes no sample_weight"),
        ({"classifier": "forest"}, [Countdown(1)], "logistic, naive-bayes"),
        ({}, [RunningSum(DIGITS[0][:0])], "nothing was learned"),
    ],
)
def test_mistakes_are_explained(options, examples, message):
    with pytest.raises(pw.PartwiseError, match=message):
        Searn(**options).fit(examples)


@pytest.mark.parametrize(
    ("method", "result", "message"),
    [
        ("features", {"a": 1}, "a tuple or list of keys"),
        ("features", 7, "a tuple or list of keys"),
        ("features", (0.5,), "integers and strings"),
        ("features", list(range(501)), "example 0: a task may give at most 500"),
        ("reference", "stop", "example 0: reference must give"),
        ("reference", 2, "not below n_actions"),
        ("reference", -2, "below -1"),
        ("loss", None, "loss must give a number"),
        ("allowed", False, "no legal action"),
        ("loss", np.nan, "not a finite number"),
    ],
)
def test_a_method_that_gives_the_wrong_thing_is_named(method, result, message):
    faulty = type("Faulty", (Countdown,), {method: lambda *_: result})
    with pytest.raises(pw.PartwiseError, match=message):
        Searn().fit([faulty(2)])
