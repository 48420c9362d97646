"""Gold documents beside predicted ones: their labels level by level, and their summaries."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from partwise.data.documents import (
    Document,
    are_documents,
    has_label,
    has_labels,
    place_of,
    references_of,
)
from partwise.data.duplicates import texts_of
from partwise.data.label_columns import filled_columns, title_of_key, title_of_label
from partwise.data.labels import TokenLabels
from partwise.data.nodes import DOCUMENT, Nodes
from partwise.data.values import label_text
from partwise.metrics.evidence import Evidence
from partwise.metrics.label_sets import as_sets, name_of, set_scores
from partwise.metrics.rouge import NAMES, rouge
from partwise.metrics.tagging import label_scores
from partwise.runtime.errors import PartwiseError, warn

Documents = Sequence[Mapping[str, Any]]


# What `predict` adds beside the labels, or what is no annotation.
_UNSCORABLE = re.compile(r"label|text|children|id|source[0-9]*|given_.*|(.*_)?confidence[0-9]*")


def document_scores(gold: Any, predicted: Any, stem: bool, evidence: Evidence) -> dict[str, Any]:
    predicted, title = aligned(gold, predicted), title_of_label(gold[0])
    column = title_of_label(predicted[0])
    if column != title and any(f"given_{title}" in each for each in predicted):
        # The gold column has been predicted, and another model has added a column `label` since.
        predicted, column = (
            [{**each, "label": each.get(title), title: None} for each in predicted],
            title,
        )
    if any("summary" in each for each in predicted) and any("references" in each for each in gold):
        return {"columns": ["summary"]} | summary_scores(gold, predicted, stem, evidence)
    scores: dict[str, Any] = {"columns": [column]}
    copied, scored = [], set()
    levels = paired_labels(gold, predicted)
    _warn_of_missing(gold, predicted, column)
    for level, (truth, guess, owners) in levels.items():
        if sets := as_sets(truth, guess) if level == DOCUMENT else None:
            truth, guess = (list(map(name_of, each)) for each in sets)
        right, guessed = (
            TokenLabels.of_lists([labels], name)[0]
            for labels, name in zip(_comparable(truth, guess), ("gold", "predicted"), strict=True)
        )
        offsets, of_level = np.searchsorted(owners, np.arange(len(gold) + 1)), Evidence()
        found = label_scores(right, guessed, offsets, evidence if level == DOCUMENT else of_level)
        found |= set_scores(*sets, evidence) if sets else {}
        kind, names = "label", list(found)
        if level != DOCUMENT:
            prefix = level.replace(" ", "_")
            kind, names = f"{prefix}_label", [f"{prefix}_accuracy"]
            found = {names[0]: found["accuracy"]}
            evidence.tallies[names[0]] = of_level.tallies["accuracy"]
            evidence.labels[kind] = of_level.labels["label"]
        scores |= found
        scored |= set(np.array(owners)[right.single(right.classes()) >= 0].tolist())
        if [*map(right.choices.__getitem__, right.codes)] == [
            *map(guessed.choices.__getitem__, guessed.codes)
        ]:
            copied.append((names, kind))
    # A label that has replaced a given one was predicted, even if it is the same.
    was_predicted = any(f"given_{scores['columns'][0]}" in each for each in predicted)
    differing = _differing_keys(gold, predicted)
    if copied and not was_predicted and (differing or len(copied) < len(levels)):
        for names, kind in copied:
            evidence.withhold(scores, names, kind)
        scores |= {"differing": differing} if differing else {}
    return scores | {"documents": len(scored)}


def aligned(gold: Any, predicted: Any) -> Documents:
    """The predicted documents in the gold ones' order, by their texts, or else by their "id"."""
    if not (are_documents(gold) and are_documents(predicted) and len(gold) == len(predicted)):
        sides = (
            f"{len(each):,} {'documents' if are_documents(each) else 'sentences'}"
            for each in (gold, predicted)
        )
        raise PartwiseError(
            "the gold and the predicted documents must be the same; "
            f"there are {' against '.join(sides)}. Run predict on the gold file itself"
        )
    both = [*gold, *predicted]
    ids = [label_text(each.get("id")) for each in both]
    has_ids = all("id" in each for each in both)
    has_texts = all("text" in each or "children" in each for each in both)
    keys: list[Any] = texts_of(both) if has_texts else ids if has_ids else [""] * len(both)
    # Copies of one text are told apart by their IDs, unless those were numbered anew.
    with_ids = list(zip(keys, ids, strict=True))
    if has_ids and Counter(with_ids[: len(gold)]) == Counter(with_ids[len(gold) :]):
        keys = with_ids
    waiting = defaultdict(list)
    for key, document in reversed(list(zip(keys[len(gold) :], predicted, strict=True))):
        waiting[key].append(document)
    found = []
    for number, (key, document) in enumerate(zip(keys, gold, strict=False)):
        if not waiting[key]:
            raise PartwiseError(
                f"{place_of(document, f'gold[{number}]')}: no predicted document has "
                f"this one's {'text' if has_texts else 'id'}; both must hold the same documents"
            )
        found.append(waiting[key].pop())
    return found


def _warn_of_missing(gold: Documents, predicted: Documents, column: str) -> None:
    missing = sum(
        has_label(right) and guessed.get("label") in (None, "") and any(texts_of([right]))
        for right, guessed in zip(gold, predicted, strict=True)
        if "text" in right or "children" in right
    )
    if missing:
        warn(
            f"{missing:,} documents have no prediction in {column!r}, and count as wrong; if "
            "predict wrote to another column, give it the same --label-column"
        )


def _comparable(truth: list[Any], guess: list[Any]) -> list[list[Any]]:
    """Normalise labels to text if the predicted ones are, since a sheet has every label as text."""
    both = [[None if label == "" else label for label in side] for side in (truth, guess)]
    if not any(isinstance(label, str | bool) for label in both[1]):
        return both  # A model of format 3 or earlier has 1 and 0 for true and false.
    single = (str, bool, int, float)
    return [
        [label_text(each) if isinstance(each, single) and each == each else each for each in side]
        for side in both
    ]


def _differing_keys(gold: Documents, predicted: Documents) -> list[str]:
    def text(document: Mapping[str, Any], key: str) -> str:
        return "" if document.get(key) is None else label_text(document[key])

    keys = dict.fromkeys(chain.from_iterable(predicted))
    return [
        title_of_key(predicted[0], key)
        for key in keys
        if not _UNSCORABLE.fullmatch(str(key))
        and any(
            text(one, key) != text(other, key) for one, other in zip(gold, predicted, strict=True)
        )
    ]


def paired_labels(
    gold: Documents, predicted: Documents
) -> dict[str, tuple[list[Any], list[Any], list[int]]]:
    """The gold and the predicted labels and their documents, for each level that has gold ones."""
    tops = [each.get("label") for each in gold], [each.get("label") for each in predicted]
    found = {DOCUMENT: (*tops, list(range(len(gold))))} if any(map(has_label, gold)) else {}
    # If no predicted label is a gold one, this is a clusterer, which only copies lower levels.
    if not found or set(map(label_text, tops[0])) & set(map(label_text, tops[1])):
        for number, pair in enumerate(zip(gold, predicted, strict=True)):
            if has_labels({"children": pair[0].get("children")}):
                place = place_of(pair[1], f"predicted[{number}]")
                right, guessed = (Nodes.of([Document.at(place, d)]) for d in pair)
                if not np.array_equal(right.parents, guessed.parents):
                    raise PartwiseError(f"{place}: the gold document has other sentences")
                for node, level in enumerate(right.levels.tolist()):
                    if node and has_label(right.items[node]):
                        pairs = found.setdefault(level, ([], [], []))
                        pairs[0].append(right.items[node]["label"])
                        pairs[1].append(guessed.items[node].get("label"))
                        pairs[2].append(number)
    if not found:
        raise PartwiseError(
            f"there are no gold labels in {title_of_label(gold[0])!r}, or references and "
            f"summaries, to score; name a column with --label-column{filled_columns(gold)}"
        )
    return found


def summary_scores(
    gold: Documents, predicted: Documents, stem: bool, evidence: Evidence
) -> dict[str, float]:
    each = []
    for number, (right, guessed) in enumerate(zip(gold, predicted, strict=True)):
        if references := references_of(right, place_of(right, f"gold[{number}]")):
            if not isinstance(guessed.get("summary"), str):
                place = place_of(guessed, f"predicted[{number}]")
                raise PartwiseError(f'{place}: there is no "summary" to score')
            each.append(rouge(guessed["summary"], references, stem))
    if not each:
        raise PartwiseError('there are no "references" to score against')
    for name in NAMES:
        evidence.tallies[name] = np.array([scores[name] for scores in each]), np.ones(len(each))
    means = {name: float(evidence.tallies[name][0].mean()) for name in NAMES}
    return means | {"documents": len(each)}
