"""Gold documents beside predicted ones: their labels level by level, and their summaries."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from partwise.data.documents import Document, references_of
from partwise.data.nodes import DOCUMENT, Nodes
from partwise.metrics.rouge import NAMES, rouge
from partwise.runtime.errors import PartwiseError

Documents = Sequence[Mapping[str, Any]]


def paired_labels(gold: Documents, predicted: Documents) -> dict[str, tuple[list[Any], list[Any]]]:
    """The gold and the predicted labels, for each level that has gold ones."""
    tops = [each.get("label") for each in gold], [each.get("label") for each in predicted]
    found = {DOCUMENT: tops} if any(label is not None for label in tops[0]) else {}
    # A clusterer's names are none of the gold labels, and it leaves those below as they were.
    if not found or set(map(str, tops[0])) & set(map(str, tops[1])):
        for number, pair in enumerate(zip(gold, predicted, strict=True)):
            if _has_labels_below(pair[0]):
                place = Document.copy_of(pair[1], f"predicted[{number}]").place
                right, guessed = (Nodes.of([Document.at(place, d)], "", "en") for d in pair)
                if not np.array_equal(right.parents, guessed.parents):
                    raise PartwiseError(f"{place}: the gold document has other sentences")
                for node, level in enumerate(right.levels.tolist()):
                    if node and right.items[node].get("label") is not None:
                        own = found.setdefault(level, ([], []))
                        own[0].append(right.items[node]["label"])
                        own[1].append(guessed.items[node].get("label"))
    if not found:
        raise PartwiseError("there are no gold labels, or references and summaries, to score")
    return found


def summary_scores(gold: Documents, predicted: Documents, stem: bool) -> dict[str, float]:
    each = []
    for number, (right, guessed) in enumerate(zip(gold, predicted, strict=True)):
        if references := references_of(right, Document.copy_of(right, f"gold[{number}]").place):
            if not isinstance(guessed.get("summary"), str):
                place = Document.copy_of(guessed, f"predicted[{number}]").place
                raise PartwiseError(f'{place}: there is no "summary" to score')
            each.append(rouge(guessed["summary"], references, stem))
    if not each:
        raise PartwiseError('there are no "references" to score against')
    return {name: float(np.mean([scores[name] for scores in each])) for name in NAMES}


def _has_labels_below(node: Mapping[str, Any]) -> bool:
    children = node["children"] if isinstance(node.get("children"), list) else []
    return any(child.get("label") is not None or _has_labels_below(child) for child in children)
