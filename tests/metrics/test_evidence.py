import itertools
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import classification_report
from support import SAMPLE, from_text, with_heads

import partwise as pw


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abcd")), min_size=1))
def test_scores_by_label_agree_with_scikit_learn(pairs):
    gold, guess = map(list, zip(*pairs, strict=True))
    ours = pw.evaluate([gold], [guess], by_label=True, confusions=True)
    theirs = classification_report(gold, guess, output_dict=True, zero_division=0)
    assert set(ours["by_label"]) == {*gold, *guess}
    for label, row in ours["by_label"].items():
        assert list(row.values()) == pytest.approx(list(theirs[label].values()))
    found = {(each["gold"], each["predicted"]): each["count"] for each in ours["label_confusions"]}
    assert found == {pair: pairs.count(pair) for pair in pairs if pair[0] != pair[1]}
    assert list(found.values()) == sorted(found.values(), reverse=True)
    assert json.loads(json.dumps(ours)) == ours


def test_a_relation_is_right_only_under_the_right_head():
    text = SAMPLE.replace("3\taux", "2\taux").replace("\tnsubj", "\tobl")
    scores = pw.evaluate(from_text(SAMPLE), from_text(text), by_label=True, confusions=True)
    assert scores["by_relation"]["aux"]["f1"] == 0
    assert scores["by_relation"]["obl"] == {"precision": 0.5, "recall": 1, "f1": 2 / 3, "count": 1}
    assert scores["relation_confusions"] == [{"gold": "nsubj", "predicted": "obl", "count": 1}]
    assert "nsubj → obl" in str(scores)


def test_the_bootstrap_agrees_with_enumeration():
    lengths, ours, theirs = np.array([3, 1, 4, 2, 5]), [3, 1, 1, 2, 4], [1, 1, 2, 0, 4]

    def labels(right):
        return [["a"] * own + ["b"] * (n - own) for own, n in zip(right, lengths, strict=True)]

    found = pw.evaluate(labels(lengths), labels(ours), against=labels(theirs))["against"][
        "accuracy"
    ]
    draws = np.array(list(itertools.product(range(5), repeat=5)))
    leads = np.subtract(ours, theirs)[draws].sum(axis=1) / lengths[draws].sum(axis=1)
    assert (found["other"], found["difference"]) == pytest.approx((8 / 15, 0.2))
    assert found["p"] == pytest.approx(np.mean(abs(leads - 0.2) >= 0.2 - 1e-12), abs=0.03)
    assert [found["low"], found["high"]] == pytest.approx(
        np.quantile(leads, [0.025, 0.975]), abs=0.05
    )


def test_each_kind_of_score_is_compared():
    def leads(gold, other):
        scores = pw.evaluate(gold, gold, against=other)
        assert "against" in str(scores)
        return {name: round(each["difference"], 6) for name, each in scores["against"].items()}

    assert leads(with_heads([0, 1]), with_heads([2, 0])) == {"uas": 1}  # The tags are copies.
    assert leads([["B-X", "B-X"]], [["B-X", "O"]]) == {"accuracy": 0.5, "f1": 0.333333}
    gold, other = ([{"label": "a", "children": [{"text": "t", "label": own}]}] for own in "ab")
    assert leads(gold, other) == {"sentence_accuracy": 1}
    gold = [{"text": "t", "references": ["a b"], "summary": "a b"}]
    assert leads(gold, [{"text": "t", "summary": "a c"}])["rouge1"] == 0.5
    assert pw.evaluate(gold, gold, against=gold)["against"]["rouge1"]["p"] == 1
