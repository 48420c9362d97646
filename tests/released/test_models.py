"""A model saved by a release opens in every later one, and predicts the same.

Each `models/NAME.pw` was written by the release that introduced it, from toy data, and
the other `models/NAME.*` is what it predicted then. Add files here; never change one.
"""

import re

import pytest
from support import RELEASED, predictions_of

import partwise as pw
from partwise.data.model_file import FORMAT_VERSION, read_model

MODELS = sorted(RELEASED.glob("*.pw"))


def confidences(items):
    return list(map(float, re.findall(r"Confidence=([0-9.]+)", "".join(map(str, items)))))


def test_every_estimator_and_every_format_has_a_model():
    headers = [read_model(path)[0] for path in MODELS]
    estimators = {name for name in pw.__all__ if hasattr(getattr(pw, name), "save")}
    assert {each["estimator"] for each in headers} == estimators
    assert {each["format"] for each in headers} == set(range(1, FORMAT_VERSION + 1))


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_a_released_model_predicts_what_it_did(path, tmp_path):
    pw.load(path).save(tmp_path / "again.pw")
    for model in map(pw.load, (path, tmp_path / "again.pw")):
        found, expected = predictions_of(model, path)
        assert found == expected
        if then := confidences(expected):
            now = confidences(model.predict(expected, confidence=True))
            assert now == pytest.approx(then, abs=0.002)
