"""Gold documents beside predicted ones: their labels level by level, and their summaries."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from partwise.data.documents import Document, has_labels, references_of
from partwise.data.nodes import DOCUMENT, Nodes
from partwise.metrics.evidence import Evidence
from partwise.metrics.rouge import NAMES, rouge
from partwise.runtime.errors import PartwiseError, warn

Documents = Sequence[Mapping[str, Any]]


def check_aligned(gold: Documents, predicted: Documents) -> None:
    for number, (right, guessed) in enumerate(zip(gold, predicted, strict=True)):
        if any(
            right[key] != guessed[key]
            for key in {"id", "text"} & right.keys() & guessed.keys()
            if type(right[key]) is type(guessed[key])
        ):
            place = Document.copy_of(guessed, f"predicted[{number}]").place
            warn(f"{place}: the gold document has another id or text; are both in one order?")
            break
    sheet = getattr(predicted[0], "sheet", None)
    if sheet and sheet.titles.get("label") != "label" and "label" in sheet.titles.values():
        warn(
            f"the column {sheet.titles['label']!r} is scored, but the predictions may be in 'label'"
        )


def paired_labels(
    gold: Documents, predicted: Documents
) -> dict[str, tuple[list[Any], list[Any], list[int]]]:
    """The gold and the predicted labels and their documents, for each level that has gold ones."""
    tops = [each.get("label") for each in gold], [each.get("label") for each in predicted]
    found = (
        {DOCUMENT: (*tops, list(range(len(gold))))}
        if any(label is not None for label in tops[0])
        else {}
    )
    # A clusterer's names are none of the gold labels, and it leaves those below as they were.
    if not found or set(map(str, tops[0])) & set(map(str, tops[1])):
        for number, pair in enumerate(zip(gold, predicted, strict=True)):
            if has_labels({"children": pair[0].get("children")}):
                place = Document.copy_of(pair[1], f"predicted[{number}]").place
                right, guessed = (Nodes.of([Document.at(place, d)], "", "en") for d in pair)
                if not np.array_equal(right.parents, guessed.parents):
                    raise PartwiseError(f"{place}: the gold document has other sentences")
                for node, level in enumerate(right.levels.tolist()):
                    if node and right.items[node].get("label") is not None:
                        own = found.setdefault(level, ([], [], []))
                        own[0].append(right.items[node]["label"])
                        own[1].append(guessed.items[node].get("label"))
                        own[2].append(number)
    if not found:
        raise PartwiseError("there are no gold labels, or references and summaries, to score")
    return found


def summary_scores(
    gold: Documents, predicted: Documents, stem: bool, evidence: Evidence
) -> dict[str, float]:
    each = []
    for number, (right, guessed) in enumerate(zip(gold, predicted, strict=True)):
        if references := references_of(right, Document.copy_of(right, f"gold[{number}]").place):
            if not isinstance(guessed.get("summary"), str):
                place = Document.copy_of(guessed, f"predicted[{number}]").place
                raise PartwiseError(f'{place}: there is no "summary" to score')
            each.append(rouge(guessed["summary"], references, stem))
    if not each:
        raise PartwiseError('there are no "references" to score against')
    for name in NAMES:
        evidence.tallies[name] = np.array([scores[name] for scores in each]), np.ones(len(each))
    return {name: float(evidence.tallies[name][0].mean()) for name in NAMES}
