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
from partwise.metrics.tagging import tagging_scores
from partwise.runtime.arrays import Ints
from partwise.runtime.errors import PartwiseError

_TITLES = {
    "uas": "UAS",
    "las": "LAS",
    "f1": "F1",
    "rouge1": "ROUGE-1",
    "rouge2": "ROUGE-2",
    "rougeL": "ROUGE-L",
    "sentence_accuracy": "sentence accuracy",
    "many_to_one": "many-to-one",
    "v_measure": "V-measure",
}


class Scores(dict[str, Any]):
    """Unrounded fractions, and counts, by name. Printing gives a table in percent.

    For chunks, `by_label` has the scores of each kind of span. `many_to_one` and `v_measure` are
    printed only if the predicted labels look like induced classes.
    """

    def __str__(self) -> str:
        induced = self.get("many_to_one", 0) > 2 * self.get("accuracy", 0)
        hidden = ["by_label", *([] if induced else ["many_to_one", "v_measure"])]
        shown = {_TITLES.get(k, k): value for k, value in self.items() if k not in hidden}
        lines = [f"{k:<{max(12, *map(len, shown))}}{_cell(value)}" for k, value in shown.items()]
        if by_label := self.get("by_label"):
            width = max(12, *map(len, by_label))
            titles = [f"{_TITLES.get(name, name):>10}" for name in next(iter(by_label.values()))]
            lines += ["", " " * width + "".join(titles)]
            lines += [
                f"{k:<{width}}" + "".join(map(_cell, v.values())) for k, v in by_label.items()
            ]
        return "\n".join(lines)


def _cell(value: float | str) -> str:
    if isinstance(value, float):
        return f"{100 * value:>10.2f}"
    return f"{value:>10}" if isinstance(value, str) else f"{value:>10,}"


def evaluate(
    gold: Iterable[Any],
    predicted: Iterable[Any],
    *,
    column: str | int | None = None,
    stem: bool = False,
) -> Scores:
    """Score predictions against gold labels: corpora, documents, or lists of lists of labels.

    Unknown gold labels are skipped. `column` says which tags of a corpus to score: by default the
    last of a column file, and in CoNLL-U, UPOS unless only XPOS is filled or differs.
    Summaries are scored by ROUGE against "references"; `stem` reduces English words to stems first.
    """
    gold, predicted = listed(gold), listed(predicted)
    if are_documents(gold) or are_documents(predicted):
        return Scores(_document_scores(gold, predicted, stem), documents=len(gold))
    if is_corpus(gold):
        truth, guess = as_table(gold), as_table(predicted)
        scores, offsets = _corpus_scores(truth, guess, column), truth.offsets
    else:
        right, offsets = TokenLabels.of_lists(gold, "gold")
        guessed, other_offsets = TokenLabels.of_lists(predicted, "predicted")
        check_same_shape(("gold", "predicted"), offsets, other_offsets)
        scores = label_scores(right, guessed, offsets)
    return Scores(scores, sentences=len(offsets) - 1, words=int(offsets[-1]))


def label_scores(gold: TokenLabels, predicted: TokenLabels, offsets: Ints) -> dict[str, Any]:
    if len({type(label) for each in (gold, predicted) for label in each.classes()}) > 1:
        predicted = predicted._replace(choices=[frozenset(map(str, c)) for c in predicted.choices])
        gold = gold._replace(choices=[frozenset(map(str, choice)) for choice in gold.choices])
    classes = gold.classes(predicted.classes())
    right = gold.single(classes)
    if not (right >= 0).any():
        raise PartwiseError("there are no gold labels to score against")
    return tagging_scores(classes, right, predicted.single(classes), offsets)


def _document_scores(gold: Any, predicted: Any, stem: bool) -> dict[str, Any]:
    if not (are_documents(gold) and are_documents(predicted) and len(gold) == len(predicted)):
        raise PartwiseError("the gold and the predicted documents must be the same, in one order")
    check_aligned(gold, predicted)
    if any("summary" in each for each in predicted) and any("references" in each for each in gold):
        return summary_scores(gold, predicted, stem)
    scores: dict[str, Any] = {}
    for level, pairs in paired_labels(gold, predicted).items():
        right, guessed = (
            TokenLabels.of_lists([labels], name)
            for labels, name in zip(pairs, ("gold", "predicted"), strict=True)
        )
        own = label_scores(right[0], guessed[0], right[1])
        prefix = level.replace(" ", "_")
        scores |= own if level == DOCUMENT else {f"{prefix}_accuracy": own["accuracy"]}
    return scores


def _corpus_scores(gold: Table, predicted: Table, column: str | int | None) -> dict[str, Any]:
    _check_same_words(gold, predicted)
    scores: dict[str, Any] = {}
    if gold.has("head") and predicted.has("head"):
        scores |= attachment_scores(gold, predicted)
    names = [label_column(gold, column)] + ["xpos"] * (column is None and gold.is_conllu)
    if shared := [name for name in names if gold.has(name) and predicted.has(name)]:
        differ = (n for n in shared if not gold.columns[n].equal(predicted.columns[n]).all())
        name = next(differ, shared[0])
        labels = [TokenLabels.of_column(table.columns[name]) for table in (gold, predicted)]
        scores |= {"tags": name} if gold.is_conllu else {}
        scores |= label_scores(labels[0], labels[1], gold.offsets)
    if scores:
        return scores
    if not any(map(gold.has, ["head", *names])):
        raise PartwiseError(f"{gold.name}: there are no gold heads or labels to score against")
    raise PartwiseError(f"{predicted.name}: there are no predicted heads or labels to score")


def _check_same_words(gold: Table, predicted: Table) -> None:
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
