"""Precision, recall and F1 of entities that are given by the offsets of their characters."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from partwise.data.annotated import (
    AnnotatedText,
    annotated_texts,
    are_texts,
    have_entities,
)
from partwise.data.entities import trimmed
from partwise.data.gold_texts import gold_texts
from partwise.metrics.evidence import Evidence, Paired, precision_and_recall, scores_by_label
from partwise.runtime.errors import PartwiseError

_NONE = "O"


def are_to_be_scored(gold: Any, predicted: Any) -> bool:
    """Whether to score entities. If they were only copied, any labels or summaries are scored."""
    if not have_entities(gold):
        return False
    has_more = any(
        isinstance(each, dict)
        and (isinstance(each.get("label"), str | int) or "references" in each)
        for each in gold
    )
    if not (has_more and are_texts(predicted)):
        return True
    return any(_spans(a) != _spans(b) for a, b in paired_texts(gold, predicted))


def entity_scores(gold: Any, predicted: Any, evidence: Evidence) -> dict[str, Any]:
    """Over the annotated gold texts. Spaces at an entity's ends do not count."""
    pairs = [
        (_spans(right), _spans(guess))
        for right, guess in paired_texts(gold, predicted)
        if right.entities is not None and right.is_whole
    ]
    if not pairs:
        raise PartwiseError("there are no gold entities to score against")
    names = sorted({label for pair in pairs for spans in pair for _, _, label in spans} | {_NONE})
    codes = {name: at for at, name in enumerate(names)}
    sets = [(right & guess, guess, right) for right, guess in pairs]
    kinds = [
        np.array([codes[s[2]] for each in side for s in each], np.int64)
        for side in zip(*sets, strict=True)
    ]
    counts = np.array([list(map(len, each)) for each in sets])
    evidence.ratio("f1", (2 * counts[:, 0], counts[:, 1] + counts[:, 2]))
    labelled = [[{s[:2]: s[2] for s in sorted(spans)} for spans in pair] for pair in pairs]
    both = [
        [codes[each.get(ends, _NONE)] for each in (a, b)] for a, b in labelled for ends in a | b
    ]
    right, guessed = np.array(both, np.int64).reshape(-1, 2).T
    evidence.labels["label"] = Paired(names, right, guessed, right == guessed, right[:0], right[:0])
    return precision_and_recall(*map(len, kinds)) | {
        "documents": len(pairs),
        "by_label": scores_by_label(names, kinds, "spans"),
    }


def paired_texts(gold: Any, predicted: Any) -> list[tuple[AnnotatedText, AnnotatedText]]:
    """Each gold text with the predicted one that is the same, in whichever order those come."""
    if not (are_texts(gold) and are_texts(predicted)):
        raise PartwiseError(
            "one side has entities by offsets, and the other has sentences; run predict on the "
            "gold file itself, or convert one of the two"
        )
    waiting, pairs = defaultdict(list), []
    for each in reversed(annotated_texts(predicted, "predicted", guesses=True)):
        waiting[each.text].append(each)
    for each in gold_texts(annotated_texts(gold, "gold")):
        if not waiting[each.text]:
            raise PartwiseError(
                f"{each.document.place}: no predicted document has this one's text, character for "
                "character; run predict on the gold file itself"
            )
        pairs.append((each, waiting[each.text].pop()))
    return pairs


def _spans(text: AnnotatedText) -> set[tuple[int, int, str]]:
    found: Sequence[Any] = list(map(trimmed, text.entities or ()))
    return {(each.start, each.end, each.label) for each in found if each.text}
