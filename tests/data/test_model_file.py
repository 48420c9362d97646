import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors import safe_open

import partwise as pw
from partwise.data import model_file
from partwise.data.model_file import read_model, write_model


@pytest.fixture(scope="module")
def saved(toy_parser, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "toy.pw"
    toy_parser.save(path)
    return path


def test_it_is_plain_safetensors(saved):
    with safe_open(saved, "numpy") as opened:
        assert json.loads(opened.metadata()["partwise"])["estimator"] == "Parser"


@given(st.floats(0, 1, exclude_max=True), st.booleans(), st.booleans())
def test_a_cut_or_altered_file_is_refused(saved, where, in_header, cut):
    content = bytearray(saved.read_bytes())
    at = int(where * (int.from_bytes(content[:8], "little") if in_header else len(content)))
    content[at] ^= 1
    broken = saved.with_name("broken.pw")
    broken.write_bytes(content[:at] if cut else content)
    with pytest.raises(pw.PartwiseError, match=r"broken\.pw: "):
        pw.load(broken)


def test_a_newer_format_asks_for_an_upgrade(toy_parser, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(model_file, "FORMAT_VERSION", 99)
        toy_parser.save(tmp_path / "new.pw")
    with pytest.raises(pw.PartwiseError, match=r"new\.pw: .*format 99.*upgrade"):
        pw.load(tmp_path / "new.pw")


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("parser/moves.outputs", lambda array: array + 4),
        ("parser/moves.counts", lambda array: array + 1),
        ("parser/moves.keys", lambda array: array[:-1]),
        ("parser/moves.values", lambda array: array * np.float32("nan")),
        ("parser/moves.values", lambda array: array.astype(np.float64)),
        ("parser/relations.allowed", lambda array: array[:, 1:]),
        ("parser/relations.allowed", np.zeros_like),
    ],
)
def test_bad_arrays_are_refused_despite_a_good_checksum(saved, tmp_path, name, change):
    description, arrays = read_model(saved)
    write_model(tmp_path / "bad.pw", description, arrays | {name: change(arrays[name])})
    with pytest.raises(pw.PartwiseError, match="damaged"):
        pw.load(tmp_path / "bad.pw")


@pytest.mark.parametrize(
    ("old", "new"),
    [("tag[s0]", "tag[s9]"), ("tag[s0]", "size[s0]"), ("[d]", "[x]"), ('"upos"', '"nowhere"')],
)
def test_bad_templates_are_refused_despite_a_good_checksum(saved, tmp_path, old, new):
    description, arrays = read_model(saved)
    write_model(tmp_path / "bad.pw", json.loads(json.dumps(description).replace(old, new)), arrays)
    with pytest.raises(pw.PartwiseError, match="damaged"):
        pw.load(tmp_path / "bad.pw")
