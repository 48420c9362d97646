"""A model saved by a release opens in every later one, and predicts the same.

Each `models/NAME.pw` was written by the release that introduced it, from toy data, and
the other `models/NAME.*` is what it predicted then. Add files here; never change one.
"""

import json
import re
from pathlib import Path

import pytest
from support import TwoWords

import partwise as pw

MODELS = sorted((Path(__file__).parent / "models").glob("*.pw"))


def confidences(text):
    return list(map(float, re.findall(r"Confidence=([0-9.]+)", text)))


def test_there_are_models_to_check():
    assert MODELS


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_a_released_model_predicts_what_it_did(path):
    (recorded,) = set(path.parent.glob(f"{path.stem}.*")) - {path}
    model = pw.load(path)
    if recorded.suffix == ".json":  # Models that read no files: their input, and their output.
        X, expected = json.loads(recorded.read_text("utf-8"))
        if isinstance(model, pw.StructuredModel):
            model.set_params(structure=TwoWords())
        assert [list(each) for each in model.predict(X)] == expected
        return
    expected = pw.read(recorded)
    assert model.predict(expected) == expected
    if then := confidences(recorded.read_text("utf-8")):
        now = confidences("".join(map(str, model.predict(expected, confidence=True))))
        assert now == pytest.approx(then, abs=0.002)
