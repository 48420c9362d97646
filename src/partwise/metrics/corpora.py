"""A gold corpus beside a predicted one: which columns are scored, and which were only copied."""

from typing import Any

import numpy as np

from partwise.data.label_checks import check_chunk_labels, check_has_outside
from partwise.data.labels import TokenLabels, label_column
from partwise.data.table import UNKNOWN, Table, confidence_column
from partwise.metrics.attachment import attachment_scores
from partwise.metrics.evidence import Evidence
from partwise.metrics.tagging import label_scores
from partwise.runtime.errors import PartwiseError

_TAG_SCORES = ("accuracy", "many_to_one", "v_measure", "precision", "recall", "f1")


def corpus_scores(
    gold: Table, predicted: Table, column: str | int | None, evidence: Evidence
) -> dict[str, Any]:
    check_same_words(gold, predicted)
    scores: dict[str, Any] = {"columns": []}
    if gold.has("head") and predicted.has("head"):
        scores |= attachment_scores(gold, predicted, evidence)
        scores["columns"] += ["head", "deprel"] if "las" in scores else ["head"]
    names = [label_column(gold, column)]
    if column is None and gold.is_conllu:
        # The scores are those of the first column that a model has changed.
        both = filter(predicted.has, filter(gold.has, ("feats", "lemma")))
        names += ["xpos", *(name for name in both if _differs(name, gold, predicted))]
    # Where features are asked for, to predict none for any word is an answer too.
    answered = names if names == ["feats"] and predicted.is_conllu else filter(predicted.has, names)
    if shared := list(filter(gold.has, answered)):
        name = next((each for each in shared if _differs(each, gold, predicted)), shared[0])
        right, guessed = gold_labels(gold, name), TokenLabels.of_table(predicted, name)
        if name == "feats":
            guessed = guessed._replace(choices=[c or frozenset([UNKNOWN]) for c in guessed.choices])
        scores["columns"].append(name)
        scores |= {"tags": name} if gold.is_conllu else {}
        scores |= label_scores(right, guessed, gold.offsets, evidence)
    if scores["columns"]:
        return scores
    if not any(map(gold.has, ["head", *names])):
        raise PartwiseError(f"{gold.name}: there are no gold heads or labels to score against")
    raise PartwiseError(f"{predicted.name}: there are no predicted heads or labels to score")


def gold_labels(gold: Table, name: str, alternatives: bool = False) -> TokenLabels:
    labels = TokenLabels.of_table(gold, name, alternatives)
    check_chunk_labels(labels, gold.place)
    check_has_outside(labels, gold)
    return labels


def withhold_copied(
    scores: dict[str, Any], gold: Table, predicted: Table, evidence: Evidence
) -> None:
    """`predict` passes on the columns that its model does not write, and those would score 100."""
    unscorable = ("id", "form", "misc", confidence_column(predicted))
    filled = (name for name in predicted.fields if name not in unscorable and predicted.has(name))
    if not (differing := [name for name in filled if _differs(name, gold, predicted)]):
        return
    copied = {name for name in scores["columns"] if not _differs(name, gold, predicted)}
    if "head" in copied:
        evidence.withhold(scores, ["uas"], None)
    if {"head", "deprel"} <= copied:
        evidence.withhold(scores, ["las"], "relation")
    if copied - {"head", "deprel"}:
        evidence.withhold(scores, _TAG_SCORES, "label")
        scores.pop("by_label", None)
    if copied and (unscored := [name for name in differing if name not in scores["columns"]]):
        scores["differing"] = list(map(predicted.title_of, unscored))


def _differs(name: str, gold: Table, predicted: Table) -> bool:
    return name not in gold.columns or not gold.columns[name].equal(predicted.columns[name]).all()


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
