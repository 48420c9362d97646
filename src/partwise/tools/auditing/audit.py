"""`audit`: the likeliest errors in annotation."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from partwise.data.annotated import annotated_texts, have_entities
from partwise.data.corpus import as_table, listed
from partwise.data.documents import are_documents, has_label, leaf_texts, place_of
from partwise.data.duplicates import texts_of
from partwise.data.gold_texts import gold_texts
from partwise.data.labels import label_column
from partwise.data.prose import language_code
from partwise.data.table import Table
from partwise.data.text_words import labelled_words
from partwise.data.values import as_label
from partwise.estimators.document_classifier import DocumentClassifier
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError, check_count, check_jobs, collected_warnings
from partwise.tools.auditing.findings import Finding, disagreements, splits, with_unseen
from partwise.tools.auditing.labels import audit_labels
from partwise.tools.auditing.trees import audit_trees

_SHOWN = 60


def audit(
    X: Any,
    *,
    column: str | int | None = None,
    language: str = "en",
    random_state: int = 0,
    n_jobs: int | None = None,
) -> list[Finding]:
    """The labels that a model from the other four fifths disagrees with, likeliest error first.

    `X` is a corpus or a list of documents, as `read` gives them. In a treebank it checks UPOS,
    heads and relations, and in a column file the labels. `column` names one column to check alone.
    In documents it checks the entities or else the "label". `language` cuts those into words.

    Each finding has `sentence` (or document, from 0), `word` (from 1), `column`, `given`,
    `expected`, the `odds` of the expected label against the given one, the word as `text`, and its
    file and line as `place`.
    """
    check_count("random_state", random_state, 0)
    settings, X = (random_state, check_jobs(n_jobs)), listed(X)
    if not are_documents(X):
        found = _of_sentences(as_table(X), column, *settings)
    elif column is not None:
        raise PartwiseError("documents have no column to choose; name it when you read them")
    elif have_entities(X):
        found = _of_entities(X, language_code(language), *settings)
    else:
        found = _of_documents(X, language, *settings)
    ranked = sorted(found, key=lambda each: -each.odds)
    return [each._replace(odds=float(f"{each.odds:.3g}")) for each in ranked]


def _of_sentences(table: Table, column: Any, seed: int, n_jobs: int | None) -> Iterator[Finding]:
    if table.is_conllu and column is None:
        names = ["upos" if table.has("upos") else "xpos", "head"]
    else:
        is_head = table.is_conllu and str(column).lower() in ("head", "7")
        names = ["head" if is_head else label_column(table, column)]
    if not (names := list(filter(table.has, names))):
        raise PartwiseError(f"{table.name}: there are no labels to audit")
    for name in names:
        if name == "lemma":
            raise PartwiseError("an audit does not check lemmas; name a column of tags")
        if name in ("head", "deprel"):
            found = audit_trees(table, seed, n_jobs)
            yield from (each for each in found if column is None or each.column == name)
        else:
            progress.say(f"Judging each fifth of {table.title_of(name)} by a tagger from the rest.")
            yield from _quietly(audit_labels(table, name, seed, n_jobs))


def _of_entities(X: Any, language: str, seed: int, n_jobs: int | None) -> Iterator[Finding]:
    """Words are counted through the whole text."""
    words = labelled_words(gold_texts(annotated_texts(X, "X")), language, "the documents")
    table, owners = words.table, words.owners
    before = table.offsets[:-1] - table.offsets[owners.searchsorted(owners)]
    progress.say("Judging each fifth of the entities by a tagger from the rest.")
    for each in _quietly(audit_labels(table, "column2", seed, n_jobs)):
        word = int(before[each.sentence]) + int(each.word or 0)
        at = int(owners[each.sentence])
        place = place_of(X[at], f"X[{at}]")
        yield each._replace(sentence=at, word=word, column="entities", place=place)


def _of_documents(X: Any, language: str, seed: int, n_jobs: int | None) -> Iterator[Finding]:
    texts = [" ".join(leaf_texts(each, f"X[{at}]")) for at, each in enumerate(X)]
    is_labelled = np.array(
        [has_label(each) and bool(t.strip()) for each, t in zip(X, texts, strict=True)]
    )
    if any(isinstance(each.get("label"), list) for each in X):
        raise PartwiseError("an audit takes one label for each document, and these have sets")
    labels = [str(as_label(each.get("label"))) for each in X]
    classes = sorted({label for label, known in zip(labels, is_labelled, strict=True) if known})
    if len(classes) < 2:
        raise PartwiseError("an audit of documents needs two different labels; name their column")
    scores = np.zeros((len(X), len(classes)))
    progress.say("Judging each fifth of the documents by a classifier from the rest.")
    for train, test in splits(texts_of(X), is_labelled, "the documents"):
        if len({labels[at] for at in train}) < 2:
            continue
        model = DocumentClassifier(language=language, random_state=seed, n_jobs=n_jobs)
        # A fold's model warns of its own small size, which says nothing about the labels.
        with progress.hidden(), collected_warnings():
            model.fit([texts[at] for at in train], [labels[at] for at in train])
            probabilities = model.predict_proba([texts[at] for at in test])
        places = list(map(classes.index, model.classes_))
        scores[test] = with_unseen(np.log(probabilities + 1e-30), places, len(classes))
    given = [
        classes.index(each) if known else -1
        for each, known in zip(labels, is_labelled, strict=True)
    ]
    best, odds = disagreements([scores], np.array(given))
    for at in np.flatnonzero(odds > 1).tolist():
        start = " ".join(texts[at].split())[:_SHOWN]
        yield Finding(
            at,
            None,
            "label",
            labels[at],
            classes[best[at]],
            float(odds[at]),
            start,
            place_of(X[at], f"X[{at}]"),
        )


def _quietly(findings: Iterator[Finding]) -> list[Finding]:
    with progress.hidden():
        return list(findings)
