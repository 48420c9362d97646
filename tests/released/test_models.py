"""A model saved by a release opens in every later one, and predicts the same.

Each `models/NAME.pw` was written when its format was new, from toy data, and
the other `models/NAME.*` is what it predicted then. Add files here; never change one of a
released format.
"""

import pickle

import numpy as np
import pytest
from support import CONFIDENCE, RELEASED, Parity, predictions_of, to_text

import partwise as pw
from partwise.data.model_file import FORMAT_VERSION, read_model
from partwise.stages.sequence import StageSequence

MODELS = sorted(RELEASED.glob("*.pw"))


def split(items):
    """The predictions without their confidences, which may round otherwise, and those."""
    if not isinstance(items, pw.Corpus):
        return items, []
    return CONFIDENCE.sub("", to_text(items)), list(map(float, CONFIDENCE.findall(to_text(items))))


def test_every_estimator_and_every_format_has_a_model():
    headers = [read_model(path)[0] for path in MODELS]
    estimators = {name for name in pw.__all__ if hasattr(getattr(pw, name), "save")}
    assert {each["estimator"] for each in headers} == {*estimators, "Searn"}
    assert {each["format"] for each in headers} == set(range(1, FORMAT_VERSION + 1))


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_a_released_model_predicts_what_it_did(path, tmp_path):
    pw.load(path).save(tmp_path / "again.pw")
    for model in map(pw.load, (path, tmp_path / "again.pw")):
        (found, now), (expected, then) = map(split, predictions_of(model, path))
        assert found == expected
        assert now == pytest.approx(then, abs=0.002)


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_a_model_that_does_nothing_would_fail(path, monkeypatch):
    model = pw.load(path)
    monkeypatch.setattr(model, "predict", lambda X, **_: X)
    monkeypatch.setattr(StageSequence, "predict", lambda _, table, want: (table, None))
    found, expected = predictions_of(model, path)
    assert split(found)[0] != split(expected)[0]


def test_a_searn_that_release_90fed59_pickled(tmp_path):
    searn = pickle.loads((RELEASED.parent / "searn.pickle").read_bytes())
    searn.save(tmp_path / "searn.pw")
    for model in (searn, pw.load(tmp_path / "searn.pw")):
        assert model.predict([Parity(np.array([1, 0, 1, 1]))])[0].tolist() == [1, 1, 0, 1]
        assert model.iterations == 3
