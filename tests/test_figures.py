"""The figures of `docs/benchmarks.md` that are quick to measure, with default settings.

Each bound lies just under its figure, by a little more than seeds and processors move it.
"""

import numpy as np
import pytest

import partwise as pw


@pytest.mark.parametrize(("language", "uas", "las"), [("sv", 0.848, 0.805), ("ja", 0.908, 0.892)])
def test_the_default_parser(corpora, language, uas, las):
    train, test = (pw.read(corpora / f"ud/{language}/{part}.conllu") for part in ("train", "test"))
    scores = pw.evaluate(test, pw.Parser().fit(train).predict(test))
    assert scores["uas"] > uas
    assert scores["las"] > las


@pytest.mark.parametrize(("corpus", "f1"), [("conll2000", 0.939), ("conll2002-es", 0.798)])
def test_chunks_and_entities(corpora, corpus, f1):
    train, test = (pw.read(corpora / corpus / f"{part}.txt") for part in ("train", "test"))
    assert pw.evaluate(test, pw.Tagger().fit(train).predict(test))["f1"] > f1


def test_reviews_and_their_sentences(corpora):
    reviews, folds = pw.read(corpora / "sentiment/reviews.jsonl"), []
    for fold in range(5):
        train, test = [each for at, each in enumerate(reviews) if at % 5 != fold], reviews[fold::5]
        folds.append(pw.evaluate(test, pw.DocumentClassifier().fit(train).predict(test)))
    assert np.mean([scores["accuracy"] for scores in folds]) > 0.565
    assert np.mean([scores["sentence_accuracy"] for scores in folds]) > 0.565


def test_summaries_of_meetings(corpora):
    train, test = (pw.read(corpora / f"summaries/meetings-{p}.jsonl") for p in ("train", "test"))
    summarizer = pw.Summarizer(words=120)
    assert pw.evaluate(test, summarizer.predict(test), stem=True)["rouge1"] > 0.247
    assert pw.evaluate(test, summarizer.fit(train).predict(test), stem=True)["rouge1"] > 0.332
