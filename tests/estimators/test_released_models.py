"""A model saved by a release opens in every later one, and predicts the same.

Each `models/NAME.pw` was written by the release that introduced it, from the toy treebank, and
`models/NAME.conllu` is what it predicted then. Add files here; never change one.
"""

from pathlib import Path

import pytest

import partwise as pw

MODELS = sorted((Path(__file__).parent / "models").glob("*.pw"))


def test_there_are_models_to_check():
    assert MODELS


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_a_released_model_predicts_what_it_did(path):
    (recorded,) = set(path.parent.glob(f"{path.stem}.*")) - {path}
    expected = pw.read(recorded)
    assert pw.load(path).predict(expected) == expected
