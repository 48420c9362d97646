"""Trees that UD's validator accepts."""

import numpy as np
import pytest
from support import from_text, is_tree

import partwise as pw
from partwise.stages.parsing.punctuation import crossing, reattached


def sentence(*words):
    """Each word is its tag, head and relation."""
    cells = (
        f"{n}\t{tag}\t_\t{tag}\t_\t_\t{h}\t{r}\t_\t_\n" for n, (tag, h, r) in enumerate(words, 1)
    )
    return from_text("".join(cells))


USUAL = sentence(("NOUN", 2, "nsubj"), ("VERB", 0, "root"), ("ADV", 2, "advmod"))
BROKEN = sentence(("NOUN", 3, "nsubj"), ("NOUN", 3, "nsubj"), ("VERB", 0, "root"))


def relations(trees, first="_", second="_"):
    given = sentence(("NOUN", 3, first), ("NOUN", 3, second), ("VERB", 0, "root"))
    return pw.Parser(learner="searn").fit(trees).predict(given, keep=True)[0].relations[:2]


def test_a_head_gets_one_subject_unless_the_treebank_or_the_pins_give_it_two():
    trees = [USUAL[0]] * 120 + list(sentence(("VERB", 0, "root"), ("NOUN", 1, "obj")))
    assert relations([*trees, BROKEN[0]]) == ["obj", "nsubj"]
    assert relations(trees, first="nsubj") == ["nsubj", "obj"]
    assert relations(trees, second="nsubj") == ["obj", "nsubj"]
    assert relations(trees, "nsubj", "nsubj") == ["nsubj", "nsubj"]
    assert relations([*trees, BROKEN[0], BROKEN[0]]) == ["nsubj", "nsubj"]


def test_other_relations_than_uds_are_free():
    other = sentence(("NOUN", 2, "nsubj"), ("VERB", 0, "root"), ("ADV", 2, "prep"))
    assert relations([other[0]] * 20) == ["nsubj", "nsubj"]


@pytest.mark.parametrize("seed", range(5))
def test_moved_punctuation_leaves_a_tree_and_its_pins(seed):
    random, crossed = np.random.default_rng(seed), 0
    for length in random.integers(2, 9, 200):
        order, heads = random.permutation(length), np.zeros(length, np.int64)
        for at in range(1, length):
            heads[order[at]] = 1 + order[random.integers(at)]
        offsets, marks, free = np.array([0, length]), random.random(length) < 0.3, heads >= 0
        found = reattached(heads, offsets, marks, free, True, True)
        assert is_tree(found.tolist())
        assert not any(marks[head - 1] and found[head - 1] for head in found[~marks] if head)
        assert not crossing(found, offsets, marks).any()
        crossed += crossing(heads, offsets, marks).any()
        pinned = reattached(heads, offsets, marks, free := random.random(length) < 0.5, True, True)
        assert is_tree(pinned.tolist())
        assert (pinned == heads)[~free].all()
    assert crossed > 20
