"""A tagger with raw text, a dictionary, or no labels at all."""

import numpy as np
import pytest

import partwise as pw
from partwise.experiments.toy_grammar import toy_treebank


@pytest.fixture(scope="module")
def raw():
    return toy_treebank(600, seed=3)


def test_word_classes_carry_labels_to_unseen_words(toy, toy_test, raw, tmp_path):
    alone, helped = pw.Tagger().fit(toy[:3]), pw.Tagger().fit(toy[:3], unlabeled=raw)
    assert helped.score(toy_test) > alone.score(toy_test)
    helped.save(tmp_path / "model.pw")
    new = [["Unheard", "of", "42", "語"], []]
    assert pw.load(tmp_path / "model.pw").predict(new) == helped.predict(new)
    assert helped.partial_fit(toy[3:20]).score(toy_test) > 0.9


@pytest.mark.parametrize(
    ("options", "least"),
    [
        ({}, 0.75),
        ({"learner": "em", "init": "random"}, 0.5),
        ({"learner": "searn"}, 0.4),
        ({"learner": "searn", "classifier": "naive-bayes", "beta": 1.0}, 0.4),
    ],
    ids=str,
)
def test_classes_are_induced_with_no_labels(toy_test, raw, options, least):
    words = [sentence.words for sentence in raw[:200]]
    tagger = pw.Tagger(n_classes=7, **options).fit(words)
    assert tagger.classes_ == [f"C{number}" for number in range(1, 8)]
    scores = pw.evaluate(toy_test, tagger.predict(toy_test))
    assert scores["many_to_one"] == tagger.score(toy_test) > least
    assert "many-to-one" in str(scores)


@pytest.mark.parametrize("classifier", ["logistic", "naive-bayes"])
def test_searn_learns_from_labels_and_raw_text(toy, toy_test, raw, classifier):
    tagger = pw.Tagger(learner="searn", classifier=classifier).fit(toy[:30], unlabeled=raw[:50])
    assert tagger.score(toy_test) > 0.9


def test_a_dictionary_narrows_the_labels_and_context_decides():
    X = [["the", "cat", "ran"], ["the", "dog", "ran"], ["The", "run", "ran"]] * 9
    dictionary = {"the": "D", "cat": "N", "dog": "N", "ran": "V", "run": {"N", "V"}}
    assert pw.Tagger().fit(X, dictionary=dictionary).predict(X[2:3]) == [["D", "N", "V"]]
    with pytest.raises(pw.PartwiseError, match="must map each word"):
        pw.Tagger().fit(X, dictionary=["the"])


@pytest.mark.parametrize("text", [[["a"]], [["a", "a"], [], ["b"]]])
def test_the_least_text_still_gives_classes(text):
    assert len(pw.Tagger(n_classes=3).fit(text).predict([["a", "z"]])[0]) == 2


def test_the_seed_decides_the_classes(raw):
    def tags(seed):
        return pw.Tagger(n_classes=9, random_state=seed).fit([], unlabeled=raw).predict(raw[:50])

    assert tags(0) == tags(0) != tags(1)


def test_raw_text_helps_ten_real_sentences(corpora):
    train = pw.read(corpora / "ud" / "de" / "train.conllu")
    few, held_out = train[np.arange(10) * 50], train[-100:]
    alone, helped = pw.Tagger().fit(few), pw.Tagger().fit(few, unlabeled=train[:-100])
    assert helped.score(held_out) > alone.score(held_out) + 0.03


def test_a_small_dictionary_does_not_spoil_raw_text(corpora):
    train = pw.read(corpora / "ud" / "de" / "train.conllu")
    without, with_it = (
        pw.Tagger().fit(train[:10], unlabeled=train[:-100], dictionary=d).score(train[-100:])
        for d in (None, {"die": "DET", ".": "PUNCT"})
    )
    assert with_it > without - 0.02
