import numpy as np
import pytest
from support import with_heads

from partwise import PartwiseError
from partwise.data.corpus import as_table
from partwise.features.forest import FIELDS, attach, extract, forest_features, plant

TABLE = as_table(with_heads([None] * 2, [None] * 6))
ROLES = {"word": "form", "tag": "upos"}


def key(template, first):
    """A template's key in the second sentence, where 3 has the children 1, 2, 4 and 6."""
    forest = np.zeros(7 * FIELDS, np.int64)
    plant(forest, 6)
    for head, dependent in [(3, 2), (3, 1), (3, 4), (6, 5), (3, 6)]:
        attach(forest, head, dependent, np.uint64(dependent << 32))
    features = forest_features([template], ("a", "b"), TABLE, ROLES)
    features.templates.seeds[:] = 0
    keys = np.zeros(features.room, np.uint64)
    assert extract(features, 2, forest, first, 3, keys) == 1
    return keys[0]


@pytest.mark.parametrize(
    ("place", "word"),
    [
        ("b.left", 1),
        ("b.left.inner", 2),
        ("b.left.inner.inner", 0),
        ("b.right.left", 5),
        ("b.right.inner.head", 3),
        ("b.right.next", 0),
        ("b.head.next", 0),
        ("b.previous.previous", 1),
    ],
)
def test_places_lead_to_the_right_word(place, word):
    assert [w for w in range(7) if key("word[a]", w) == key(f"word[{place}]", 0)] == [word]


def test_distances_keep_their_sign():
    assert len({key("distance[a]", word) for word in (0, 1, 2, 4, 5, 6)}) == 6


@pytest.mark.parametrize("template", ["word", "word[c]", "word[a.up]", "colour[a]", ""])
def test_bad_templates_are_refused(template):
    with pytest.raises(PartwiseError, match="template"):
        key(template, 0)
