"""`evaluate`: every score that a pair of corpora allows."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from partwise.data.corpus import as_table, is_corpus, listed
from partwise.data.documents import are_documents
from partwise.data.labels import TokenLabels, check_same_shape, label_column
from partwise.data.nodes import DOCUMENT
from partwise.data.table import Table
from partwise.metrics.attachment import attachment_scores
from partwise.metrics.documents import check_aligned, paired_labels, summary_scores
from partwise.metrics.evidence import Evidence
from partwise.metrics.scores import Scores
from partwise.metrics.tagging import tagging_scores
from partwise.runtime.arrays import Ints
from partwise.runtime.errors import PartwiseError
from partwise.runtime.seeds import seed_of


def evaluate(
    gold: Iterable[Any],
    predicted: Iterable[Any],
    *,
    column: str | int | None = None,
    stem: bool = False,
    by_label: bool = False,
    confusions: bool = False,
    against: Iterable[Any] | None = None,
    random_state: int | None = 0,
) -> Scores:
    """Score predictions against gold labels: corpora, documents, or lists of lists of labels.

    Unknown gold labels are skipped. `column` says which tags of a corpus to score: by default the
    last of a column file, and in CoNLL-U, UPOS unless only XPOS is filled or differs.
    Summaries are scored by ROUGE against "references"; `stem` reduces English words to stems first.

    `by_label` adds precision, recall and F1 for each label, and `confusions` the commonest mix-ups.
    `against` is another system's output, which a paired bootstrap compares with `predicted`.
    """
    gold, evidence = listed(gold), Evidence()
    scores = _scores(gold, listed(predicted), column, stem, evidence)
    for kind, paired in evidence.labels.items():
        if by_label:
            scores.setdefault(f"by_{kind}", paired.by_label())
        if confusions:
            scores[f"{kind}_confusions"] = paired.confusions()
    if against is not None:
        _scores(gold, listed(against), column or scores.get("tags"), stem, other := Evidence())
        if not (found := evidence.against(other, seed_of(random_state))):
            raise PartwiseError("the two systems have no score in common")
        scores["against"] = found
    return scores


def _scores(
    gold: Any, predicted: Any, column: str | int | None, stem: bool, evidence: Evidence
) -> Scores:
    if are_documents(gold) or are_documents(predicted):
        return Scores(_document_scores(gold, predicted, stem, evidence), documents=len(gold))
    if is_corpus(gold):
        truth, guess = as_table(gold), as_table(predicted)
        scores, offsets = _corpus_scores(truth, guess, column, evidence), truth.offsets
    else:
        right, offsets = TokenLabels.of_lists(gold, "gold")
        guessed, other_offsets = TokenLabels.of_lists(predicted, "predicted")
        check_same_shape(("gold", "predicted"), offsets, other_offsets)
        scores = label_scores(right, guessed, offsets, evidence)
    return Scores(scores, sentences=len(offsets) - 1, words=int(offsets[-1]))


def label_scores(
    gold: TokenLabels, predicted: TokenLabels, offsets: Ints, evidence: Evidence
) -> dict[str, Any]:
    if len({type(label) for each in (gold, predicted) for label in each.classes()}) > 1:
        predicted = predicted._replace(choices=[frozenset(map(str, c)) for c in predicted.choices])
        gold = gold._replace(choices=[frozenset(map(str, choice)) for choice in gold.choices])
    classes = gold.classes(predicted.classes())
    right = gold.single(classes)
    if not (right >= 0).any():
        raise PartwiseError("there are no gold labels to score against")
    return tagging_scores(classes, right, predicted.single(classes), offsets, evidence)


def _document_scores(gold: Any, predicted: Any, stem: bool, evidence: Evidence) -> dict[str, Any]:
    if not (are_documents(gold) and are_documents(predicted) and len(gold) == len(predicted)):
        sides = (
            f"{len(each):,} {'documents' if are_documents(each) else 'sentences'}"
            for each in (gold, predicted)
        )
        raise PartwiseError(
            "the gold and the predicted documents must be the same, in one order; "
            f"there are {' against '.join(sides)}"
        )
    check_aligned(gold, predicted)
    if any("summary" in each for each in predicted) and any("references" in each for each in gold):
        return summary_scores(gold, predicted, stem, evidence)
    scores: dict[str, Any] = {}
    for level, (truth, guess, owners) in paired_labels(gold, predicted).items():
        right, guessed = (
            TokenLabels.of_lists([truth], "gold"),
            TokenLabels.of_lists([guess], "predicted"),
        )
        offsets, own = np.searchsorted(owners, np.arange(len(gold) + 1)), Evidence()
        found = label_scores(right[0], guessed[0], offsets, evidence if level == DOCUMENT else own)
        if level != DOCUMENT:
            prefix = level.replace(" ", "_")
            found = {f"{prefix}_accuracy": found["accuracy"]}
            evidence.tallies[f"{prefix}_accuracy"] = own.tallies["accuracy"]
            evidence.labels[f"{prefix}_label"] = own.labels["label"]
        scores |= found
    return scores


def _corpus_scores(
    gold: Table, predicted: Table, column: str | int | None, evidence: Evidence
) -> dict[str, Any]:
    check_same_words(gold, predicted)
    scores: dict[str, Any] = {}
    if gold.has("head") and predicted.has("head"):
        scores |= attachment_scores(gold, predicted, evidence)
    names = [label_column(gold, column)] + ["xpos"] * (column is None and gold.is_conllu)
    if shared := [name for name in names if gold.has(name) and predicted.has(name)]:
        differ = (n for n in shared if not gold.columns[n].equal(predicted.columns[n]).all())
        name = next(differ, shared[0])
        labels = [TokenLabels.of_column(table.columns[name]) for table in (gold, predicted)]
        scores |= {"tags": name} if gold.is_conllu else {}
        scores |= label_scores(labels[0], labels[1], gold.offsets, evidence)
    if scores:
        return scores
    if not any(map(gold.has, ["head", *names])):
        raise PartwiseError(f"{gold.name}: there are no gold heads or labels to score against")
    raise PartwiseError(f"{predicted.name}: there are no predicted heads or labels to score")


def check_same_words(gold: Table, predicted: Table) -> None:
    shared = np.arange(min(gold.size, predicted.size))
    gold_words, words = gold.columns["form"], predicted.columns["form"]
    predicted.refuse(
        ~words.take(shared).equal(gold_words.take(shared))
        | (gold.positions()[shared] != predicted.positions()[shared]),
        lambda token: (
            f"word {predicted.positions()[token]}, {words.at(token)!r}, does not match word "
            f"{gold.positions()[token]}, {gold_words.at(token)!r}, at {gold.place(token)}; "
            "both files must hold the same sentences and words"
        ),
    )
    if gold.size != predicted.size:
        raise PartwiseError(
            f"{predicted.name} has {predicted.size:,} words and {gold.name} has {gold.size:,}; "
            "both files must hold the same sentences and words"
        )
