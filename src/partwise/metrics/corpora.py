"""A gold corpus beside a predicted one: which columns are scored, and which were only copied."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from partwise.data.label_checks import check_chunk_labels, check_has_outside
from partwise.data.labels import TokenLabels, label_column
from partwise.data.table import UNKNOWN, Table, confidence_column
from partwise.metrics.alignment import align, has_same_segmentation
from partwise.metrics.attachment import attachment_scores
from partwise.metrics.evidence import Evidence
from partwise.metrics.shared_task import (
    ROWS,
    SEGMENTATION_ROWS,
    TREE,
    available_rows,
    shared_task_scores,
)
from partwise.metrics.tagging import aligned_label_scores
from partwise.runtime.errors import PartwiseError

_TAG_SCORES = ("accuracy", "many_to_one", "v_measure", "precision", "recall", "f1")
_ROW_DEPENDENCIES = (
    ("alltags", "xpos"),
    ("alltags", "ufeats"),
    ("mlas", "ufeats"),
    ("blex", "lemmas"),
)


def corpus_scores(
    gold: Table, predicted: Table, column: str | int | None, evidence: Evidence
) -> dict[str, Any]:
    alignment, is_recut = align(gold, predicted), not has_same_segmentation(gold, predicted)

    def differs(name: str) -> bool:
        return is_recut or _differs(name, gold, predicted)

    scores: dict[str, Any] = {"columns": []}
    if gold.has("head") and predicted.has("head"):
        scores |= attachment_scores(gold, predicted, evidence, alignment)
        scores["columns"] += ["head", "deprel"] if "las" in scores else ["head"]
    names = [label_column(gold, column)]
    if column is None and gold.is_conllu:
        # The scores are those of the first column that a model has changed.
        both = filter(predicted.has, filter(gold.has, ("feats", "lemma")))
        names += ["xpos", *filter(differs, both)]
    # Where features are asked for, to predict none for any word is an answer too.
    answered = names if names == ["feats"] and predicted.is_conllu else filter(predicted.has, names)
    if shared := list(filter(gold.has, answered)):
        name = next(filter(differs, shared), shared[0])
        right, guessed = gold_labels(gold, name), TokenLabels.of_table(predicted, name)
        if name == "feats":
            guessed = guessed._replace(choices=[c or frozenset([UNKNOWN]) for c in guessed.choices])
        scores["columns"].append(name)
        scores |= {"tags": name} if gold.is_conllu else {}
        scores |= aligned_label_scores(right, guessed, alignment, evidence)
    if is_recut:
        rows = [*SEGMENTATION_ROWS, *available_rows(gold, predicted)]
        scores["columns"] = scores["columns"] or ["form"]
    else:
        rows = _informative_rows(gold, predicted)
    scores |= shared_task_scores(gold, predicted, rows, alignment, evidence)
    if scores["columns"]:
        return scores
    if not any(map(gold.has, ["head", *names])):
        raise PartwiseError(f"{gold.name}: there are no gold heads or labels to score against")
    raise PartwiseError(f"{predicted.name}: there are no predicted heads or labels to score")


def with_labels_as_in(gold: Table, predicted: Table, column: str | int | None) -> Table:
    """Move the predicted labels to gold's label column, if only one file has padding columns."""
    if gold.is_conllu or predicted.is_conllu:
        return predicted
    name, own = label_column(gold, column), label_column(predicted, None)
    if len(gold.fields) == len(predicted.fields) or not (gold.has(name) and predicted.has(own)):
        return predicted
    labels = set(gold.columns[name].compact().values) - {UNKNOWN}

    def has_such_labels(each: str) -> bool:
        return predicted.has(each) and not labels.isdisjoint(predicted.columns[each].values)

    if has_such_labels(name) or not has_such_labels(own):
        return predicted
    return replace(
        predicted, columns={"form": predicted.columns["form"], name: predicted.columns[own]}
    )


def _informative_rows(gold: Table, predicted: Table) -> list[str]:
    """The shared task's rows that add to UAS, LAS and accuracy when the words are gold."""
    rows = available_rows(gold, predicted)
    parts = {ROWS[row] for row in rows if row != "alltags"}
    if gold.has("head") and predicted.has("head"):  # Without relations, no row stands for it.
        parts.add(TREE)
    changed = {part for part in parts if _contradicts(part, gold, predicted)}
    if len(changed) > 1:  # Several parts were predicted, so this is a pipeline.
        return [*SEGMENTATION_ROWS, *rows]
    # A lone tagger's row would repeat its accuracy, except that UFeats ignores some features.
    return [row for row in rows if row in ("ufeats", "clas") and ROWS[row] in changed]


def gold_labels(gold: Table, name: str, alternatives: bool = False) -> TokenLabels:
    labels = TokenLabels.of_table(gold, name, alternatives)
    check_chunk_labels(labels, gold.place)
    check_has_outside(labels, gold)
    return labels


def withhold_copied(
    scores: dict[str, Any], gold: Table, predicted: Table, evidence: Evidence
) -> None:
    """Set to None the scores of columns that `predict` only copied, which would be 100%."""
    if not has_same_segmentation(gold, predicted):
        return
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
    rows = [row for row in ROWS if row in scores]
    unchanged = [row for row in rows if not _contradicts(ROWS[row], gold, predicted)]
    # A row that also counts a copied column would flatter the model that does not write it.
    unchanged += [row for row, part in _ROW_DEPENDENCIES if part in unchanged]
    evidence.withhold(scores, unchanged, None)
    scored = {*scores["columns"], *(name for row in rows for name in ROWS[row])}
    if copied and (unscored := [name for name in differing if name not in scored]):
        scores["differing"] = list(map(predicted.title_of, unscored))


def _contradicts(names: Iterable[str], gold: Table, predicted: Table) -> bool:
    """Whether a column differs where gold is annotated. A copy of fuller labels does not."""
    for name in filter(predicted.has, filter(gold.has, names)):
        annotated = gold.columns[name].known()
        if name in ("xpos", "feats"):  # On a tagged word, `_` is one of their values.
            annotated |= gold.columns["upos"].known()
        if (annotated & ~gold.columns[name].equal(predicted.columns[name])).any():
            return True
    return False


def _differs(name: str, gold: Table, predicted: Table) -> bool:
    return name not in gold.columns or not gold.columns[name].equal(predicted.columns[name]).all()
