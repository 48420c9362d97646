"""No split has a copy of one text on each side."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import from_text, to_text

import partwise as pw
from partwise.data.corpus import as_corpus, as_table
from partwise.data.duplicates import held_out
from partwise.experiments.short_sentences import Split
from partwise.experiments.supervision import hold_out
from partwise.training.tagging.fitter import fit_like
from partwise.training.tagging.held_out import jackknifed


def texts(corpus):
    return {tuple(sentence.words) for sentence in corpus}


@given(st.lists(st.sampled_from("abcdef"), min_size=1), st.integers(0, 9))
def test_copies_stay_together_within_the_size(items, size):
    chosen = held_out(items, np.arange(len(items)), size)
    assert chosen.sum() <= size
    assert not set(np.array(items)[chosen]) & set(np.array(items)[~chosen])
    assert all(chosen.sum() + items.count(left) > size for left in np.array(items)[~chosen])


def test_a_curve_does_not_score_memory(partwise):
    labels = np.random.default_rng(0).choice(["x", "y"], 60)
    pw.write([{"text": f"w{n}", "label": str(own)} for n, own in enumerate(labels)] * 4, "a.csv")
    row = partwise("curve classifier a.csv --sizes 192").splitlines()[3].split()
    assert (row[0], float(row[1]) < 70) == ("192", True)


def test_a_curve_drops_from_dev_what_it_trains_on(partwise, toy):
    pw.write(toy[:20], "a.conllu")
    pw.write(toy[10:25], "dev.conllu")
    line = "curve parser a.conllu --learner searn --runs 1 --sizes 9 --dev"
    assert "on 5 other sentences, with gold tags" in partwise(f"{line} dev.conllu")
    assert "10 sentences of --dev" in partwise.warnings[0]
    assert "all of --dev is trained on" in partwise(f"{line} a.conllu", 1)


@pytest.mark.parametrize("task", ["tagger", "parser --learner searn"])
def test_training_drops_them_too(partwise, toy, toy_test, task):
    pw.write(toy[:9], "a.conllu")
    scores = []
    for dev in (toy_test[:9], toy_test[:9] + toy[:9]):
        pw.write(dev, "dev.conllu")
        partwise(f"train {task} a.conllu --dev dev.conllu -o m.pw")
        scores.append(
            ([line for line in partwise.said if "on dev" in line], Path("m.pw").read_bytes())
        )
    assert scores[0] == scores[1]
    assert scores[0][0]
    partwise(f"train {task} a.conllu --dev a.conllu -o m.pw")
    assert "cannot tell when to stop" in partwise.warnings[0]


def test_the_demo_and_the_papers_experiments(toy):
    thrice = toy[:61] + toy[:61] + toy[:61]
    train, test = hold_out(thrice, 0)
    split = Split.of(thrice, None, [], 20)
    assert min(len(test), len(split.test)) > 10
    assert not texts(train) & texts(test)
    assert not texts(as_corpus(split.trees)) & texts(as_corpus(split.test))


def test_jackknifing(toy):
    odd = from_text("1\tzzz\t_\tUNIQUE\t_\t_\t0\troot\t_\t_\n")
    corpus = odd + toy[:40] + odd + toy[40:80] + odd
    found = jackknifed(*fit_like(pw.Tagger().fit(corpus)._stage, as_table(corpus), "upos", 0))
    assert "UNIQUE" not in to_text(as_corpus(found))
