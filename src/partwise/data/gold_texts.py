"""Which of an export's texts count as annotated, in training and as gold.

doccano and brat also export the texts that nobody has looked at, and those cannot be told from
texts without entities one by one. Learning from them would teach a tagger to find nothing.
"""

from collections.abc import Sequence
from itertools import groupby
from statistics import median

from partwise.data.annotated import AnnotatedText, collection_of
from partwise.runtime.errors import warn

# A run of texts without entities counts as unannotated if it has `_SHORTEST` texts, `_LEAST_SHARE`
# of the file, and a probability below `_UNLIKELY` given the lengths of the file's other runs.
_SHORTEST, _LEAST_SHARE, _UNLIKELY = 10, 0.02, 0.001
# A warning is given if more than this share of the remaining texts have no entities.
_MOST_EMPTY = 0.75


def gold_texts(texts: Sequence[AnnotatedText]) -> list[AnnotatedText]:
    """The same texts, of which those that do not count have None for entities."""
    found: list[AnnotatedText] = []
    for file, group in groupby(texts, lambda each: collection_of(each.document)):
        listed = list(group)
        dropped = {*_superseded(listed), *_unannotated(listed, file)}
        found += [t._replace(entities=None) if at in dropped else t for at, t in enumerate(listed)]
    return found


def _superseded(texts: Sequence[AnnotatedText]) -> list[int]:
    """Label Studio's JSON-MIN repeats a task for each annotation. The last one counts."""
    tasks = {
        at: (repr(each.document.get("id")), each.text)
        for at, each in enumerate(texts)
        if "annotation_id" in each.document and "id" in each.document
    }
    lasts = {task: at for at, task in tasks.items()}
    return [at for at, task in tasks.items() if lasts[task] != at]


def _unannotated(texts: Sequence[AnnotatedText], file: str) -> list[int]:
    runs: list[list[int]] = [[]]
    for at, each in enumerate(texts):
        if each.is_annotated:
            runs.append([])
        elif each.entities == []:
            runs[-1].append(at)
    if len(runs) == 1:
        return []
    limit = max(_SHORTEST, 5 * median(map(len, runs)))
    usual = [len(run) for run in runs if len(run) < limit]
    probability, least = (sum(usual) + 1) / (sum(usual) + len(usual) + 2), _LEAST_SHARE * len(texts)
    unannotated = [
        at
        for run in runs
        if len(run) >= max(_SHORTEST, least) and len(runs) * probability ** len(run) < _UNLIKELY
        for at in run
    ]
    remedy = 'give those that were annotated "answer": "accept"'
    if unannotated:
        warn(
            f"{texts[unannotated[0]].document.place}: from here on, {len(unannotated):,} texts in "
            "long runs have no entities, so they count as not yet annotated; if that is wrong, "
            + remedy
        )
    empty = sum(map(len, runs)) - len(unannotated)
    if empty >= 3 * _SHORTEST and empty > _MOST_EMPTY * (empty + len(runs)):
        warn(
            f"{file}: {empty:,} texts have no entities, and count as annotated; if some were never "
            f"looked at, export only the finished ones, or else {remedy}"
        )
    return unannotated
