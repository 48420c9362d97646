"""The figures of `docs/benchmarks.md` that are quick to measure, with default settings.

Each bound lies just under its figure, by a little more than seeds and processors move it.
"""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import blanked, running_text

import partwise as pw
from partwise.data.annotations import confidences_of
from partwise.data.corpus import as_table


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
    scores = pw.evaluate(test, summarizer.predict(test), stem=True)
    assert scores["rouge1"] > 0.345
    assert scores["rouge2"] > 0.072
    assert pw.evaluate(test, summarizer.fit(train).predict(test), stem=True)["rouge1"] > 0.345


def test_summaries_of_opinions(corpora):
    topics = pw.read(corpora / "summaries/opinosis.jsonl")
    scores = pw.evaluate(topics, pw.Summarizer(words=25).predict(topics), stem=True)
    assert scores["rouge1"] > 0.317
    assert scores["rouge2"] > 0.1


def test_the_pipeline_from_raw_text(corpora):
    train, test = (pw.read(corpora / f"ud-more/ga/{part}.conllu") for part in ("train", "test"))
    scores = pw.evaluate(test, pw.Pipeline(language="ga").fit(train).annotate(running_text(test)))
    bounds = {"words_f1": 0.99, "sentences_f1": 0.94, "upos": 0.9, "lemmas": 0.9, "las": 0.69}
    assert {key: scores[key] for key, bound in bounds.items() if scores[key] <= bound} == {}


def test_a_pipeline_from_few_sentences_is_valid_and_knows_how_often_it_is_right(corpora, tmp_path):
    train, test = (pw.read(corpora / f"ud-more/ga/{part}.conllu") for part in ("train", "test"))
    nlp = pw.Pipeline(language="ga").fit(train[::5][:80])
    pw.write(nlp.annotate(running_text(test[:200])), tmp_path / "out.conllu")
    command = [Path(sys.executable).with_name("udvalidate"), "--lang", "ga", "--level", "3"]
    said = subprocess.run([*command, tmp_path / "out.conllu"], capture_output=True, text=True)
    assert "***" in said.stderr + said.stdout
    assert len(re.findall(r"\]: \[L\d (?!WARN)", said.stderr + said.stdout)) <= 10
    gold, found = as_table(test), as_table(nlp.predict(test, confidence=True))
    for column, key in (("upos", "Tag"), ("lemma", "Lemma"), ("head", "Head")):
        accuracy = gold.columns[column].equal(found.columns[column]).mean()
        assert confidences_of(found, f"{key}Confidence").mean() == pytest.approx(accuracy, abs=0.04)


def test_entities_from_few_sentences_are_as_sure_as_they_are_right(corpora):
    train, test = (pw.read(corpora / f"conll2002-es/{part}.txt") for part in ("train", "test"))
    gold = as_table(test)
    found = as_table(pw.Tagger().fit(train[::40]).predict(test, confidence=True))
    labels, confidences = found.columns[gold.fields[-1]], confidences_of(found, "TagConfidence")
    sure = (labels.indices_in(["O"]) < 0) & (confidences >= 0.9) & (confidences < 0.99)
    assert labels.equal(gold.columns[gold.fields[-1]])[sure].mean() > 0.85


def test_raw_text_that_would_do_harm_is_left_out(corpora):
    train, test = (pw.read(corpora / f"ud-more/ko/{part}.conllu") for part in ("train", "test"))
    alone, with_text = (pw.Tagger().fit(train[:60], unlabeled=raw) for raw in (None, train[60:360]))
    assert with_text.score(test) >= alone.score(test)


def test_an_english_pipeline_keeps_the_rules_where_its_treebank_is_silent(corpora):
    nlp = pw.Pipeline().fit(
        blanked(pw.read(corpora / "ud/en/dev.conllu"), "lemma", "xpos", "feats", "head")
    )
    cases = {"citations": 4, "no-space": 6, "bullets": 8, "thai": 5, "greek": 3}
    texts = {name: Path(__file__).parent / "cases" / "text" / f"{name}.txt" for name in cases}
    assert {k: len(nlp.annotate(path.read_text("utf-8"))) for k, path in texts.items()} == cases


def test_topics_from_fifty_labels_and_from_none(corpora):
    reviews = pw.read(corpora / "sentiment/reviews.jsonl")
    X = np.array(
        [" ".join(child["text"] for child in each["children"]) for each in reviews], object
    )
    y = np.array([each["domain"] for each in reviews])
    train, test = np.split(np.random.default_rng(0).permutation(len(X)), [50])
    model = pw.DocumentClassifier().fit(X[train], y[train], unlabeled=X[test])
    assert model.score(X[test], y[test]) > 0.92
    clusters = pw.Clusterer(n_clusters=5).fit_predict(X)
    assert pw.evaluate([y.tolist()], [list(map(str, clusters))])["many_to_one"] > 0.935


def test_sets_of_rare_labels_are_not_regularized_too_much(corpora):
    rows = pw.read(corpora / "topics/questions-train.jsonl")
    X, y = [row["text"] for row in rows], [{row["label"], row["fine"]} for row in rows]
    model = pw.DocumentClassifier(multi_label=True, random_state=3).fit(X[300:400], y[300:400])
    right = [set(a) == b for a, b in zip(model.predict(X[4500:]), y[4500:], strict=True)]
    assert np.mean(right) > 0.2


def test_the_ready_english_model_and_a_few_sentences_that_must_not_spoil_it(corpora):
    dev, test = (pw.read(corpora / f"ud/en/{part}.conllu") for part in ("dev", "test"))
    text = "".join(
        ("\n\n" if re.search("^# new(par|doc)", str(each), re.M) else " ") + running_text([each])
        for each in test
    )
    scores = pw.evaluate(test, pw.load("english").annotate(text))
    assert (scores["las"] > 0.81, scores["lemmas"] > 0.96) == (True, True)
    adapted = pw.evaluate(test, pw.Pipeline(base="english").fit(dev[::100]).annotate(text))
    assert adapted["las"] > scores["las"] - 0.004
