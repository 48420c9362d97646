"""Label Studio's tasks: the `data`, people's `annotations`, and models' `predictions`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from partwise.data.entities import Entity

# Releases before 1.0 called annotations completions.
WORK = ("annotations", "completions", "predictions")


def is_task(document: Mapping[str, Any]) -> bool:
    return isinstance(document.get("data"), Mapping) and "text" not in document


def text_in(data: Mapping[str, Any]) -> str | None:
    """The project's settings say which key is annotated, and an export does not have them."""
    if isinstance(data.get("text"), str):
        return str(data["text"])
    texts = (v for k, v in data.items() if isinstance(v, str) and not str(k).endswith("_at"))
    return max(texts, key=len, default=None)


def annotations_of(task: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Those that were not skipped. The one that counts is last: the ground truth, or the latest."""
    found = _mappings(task.get("annotations") or task.get("completions"))
    kept = [each for each in found if not (each.get("was_cancelled") or each.get("skipped"))]
    return sorted(kept, key=lambda each: bool(each.get("ground_truth")))


def values_in(task: Mapping[str, Any], with_guesses: bool) -> list[Any] | None:
    """The labelled regions of the annotation that counts, or else of the last prediction."""
    work = annotations_of(task) or _mappings(with_guesses and task.get("predictions"))
    if not work:
        return None
    return [{"score": each.get("score"), **each["value"]} for each in regions_in(work[-1])]


def regions_in(work: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    for result in _mappings(work.get("result")):
        if isinstance(value := result.get("value"), Mapping) and "labels" in value:
            yield result


def names_in(task: Mapping[str, Any]) -> tuple[str, str] | None:
    """The names of the project's tags for labels and text, if the task has any region."""
    work = (each for key in WORK for each in _mappings(task.get(key)))
    region = next((region for each in work for region in regions_in(each)), None)
    return (region.get("from_name", "label"), region.get("to_name", "text")) if region else None


def results_for(entities: Sequence[Entity], names: tuple[str, str]) -> list[dict[str, Any]]:
    tags = {"from_name": names[0], "to_name": names[1], "type": "labels"}
    return [
        {"id": f"e{number}", **tags, "value": value_of(each)}
        | ({} if each.confidence is None else {"score": round(each.confidence, 4)})
        for number, each in enumerate(entities, 1)
    ]


def value_of(entity: Entity) -> dict[str, Any]:
    return {"start": entity.start, "end": entity.end, "text": entity.text, "labels": [entity.label]}


def _mappings(items: Any) -> list[Mapping[str, Any]]:
    """An export may list predictions by their numbers alone."""
    return [each for each in items if isinstance(each, Mapping)] if isinstance(items, list) else []
