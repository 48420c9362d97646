import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import accuracy_score, classification_report

import partwise as pw

LABELS = st.sampled_from(["O", *(f"{role}-{kind}" for role in "BIES" for kind in ("X", "Y-Z"))])


@given(st.lists(st.lists(st.tuples(LABELS, LABELS), min_size=1, max_size=8), max_size=4))
def test_span_scores_agree_with_seqeval(sentences):
    gold, guess = ([["B-X"], *([pair[at] for pair in s] for s in sentences)] for at in (0, 1))
    ours = pw.evaluate(gold, guess)
    theirs = classification_report(gold, guess, output_dict=True, zero_division=0)
    assert ours["accuracy"] == pytest.approx(accuracy_score(gold, guess))
    assert set(ours["by_label"]) == {name for name in theirs if "avg" not in name}
    for name, row in {**ours["by_label"], "micro avg": ours}.items():
        right = [theirs[name][key] for key in ("precision", "recall", "f1-score")]
        assert [row["precision"], row["recall"], row["f1"]] == pytest.approx(right)


def test_unknown_gold_labels_are_skipped_and_plain_tags_have_no_spans():
    scores = pw.evaluate([["N", None, "V"]], [["N", "V", "N"]])
    induced = {"many_to_one": 0.5, "v_measure": 0.0}
    assert scores == {"accuracy": 0.5, **induced, "sentences": 1, "words": 2}
