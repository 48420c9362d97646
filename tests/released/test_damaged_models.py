"""Whatever a file with a good checksum holds, it is refused clearly or it predicts."""

import warnings
from contextlib import suppress

import numpy as np
import pytest
from support import RELEASED, predictions_of

import partwise as pw
from partwise.data.model_file import read_model, write_model
from partwise.estimators.access import description_of
from partwise.reports.inspection import lines_of

VALUES = [
    None,
    True,
    -1,
    0,
    10**9,
    2**70,
    1e30,
    float("nan"),
    "",
    "x\ty",
    [],
    [0],
    ["x"],
    [[]],
    {},
    {"x": 1},
]
CHANGES = [
    lambda array: array[:0],
    lambda array: array[:-1],
    lambda array: np.concatenate([array, array]),
    lambda array: array[None],
    lambda array: array.reshape(-1),
    lambda array: array.astype(np.float64),
    lambda array: array.astype(np.int64),
    np.zeros_like,
    lambda array: np.full_like(array, {"f": 3e38, "b": 1}.get(array.dtype.kind, 255)),
]


def places(node):
    """Each container with each of its keys; of a list, the first only."""
    keys = (
        node if isinstance(node, dict) else range(len(node[:1])) if isinstance(node, list) else ()
    )
    for key in keys:
        yield node, key
        if key != "strongest":
            yield from places(node[key])


def damage(path, target, random):
    description, arrays = read_model(path)
    if random.random() < 0.3:
        name = random.choice(sorted(arrays))
        arrays[name] = CHANGES[random.integers(len(CHANGES))](arrays[name])
    else:
        found = list(places(description))
        node, name = found[random.integers(len(found))]
        node[name] = VALUES[random.integers(len(VALUES))]
        if random.random() < 0.1:
            del node[name]
    write_model(target, description, arrays)
    return name


def use(target, path):
    with suppress(pw.PartwiseError), warnings.catch_warnings(action="ignore"):
        list(lines_of(description_of(model := pw.load(target), 3)))
        predictions_of(model, path)
        return True
    return False


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.pw")), ids=lambda path: path.stem)
def test_nothing_but_a_clear_error_comes_out(path, tmp_path):
    random, target, usable = np.random.default_rng(0), tmp_path / "damaged.pw", []
    for _ in range(25):
        damage(path, target, random)
        usable.append(use(target, path))
    assert use(path, path)
    assert not all(usable)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("classifier", lambda saved: saved["parameters"].update(encoder=True)),
        ("parser_few", lambda saved: saved["fitted"]["graph"].update(projective=False)),
        ("tagger_classes", lambda saved: saved["fitted"].update(column=[])),
    ],
)
def test_values_that_do_not_go_together(name, change, tmp_path):
    description, arrays = read_model(path := RELEASED / f"{name}.pw")
    change(description)
    write_model(tmp_path / "damaged.pw", description, arrays)
    assert not use(tmp_path / "damaged.pw", path)
