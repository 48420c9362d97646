"""Label Studio's tasks: the `data`, people's `annotations`, and models' `predictions`."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, cast

from partwise.data.entities import Entity

# Releases before 1.0 called annotations completions.
WORK = ("annotations", "completions", "predictions")


def is_task(document: Mapping[str, Any]) -> bool:
    return isinstance(document.get("data"), Mapping) and "text" not in document


def data_of(document: Mapping[str, Any]) -> Mapping[str, Any] | None:
    """A task's data, or None for another tool's document. In JSON-MIN it is the document itself."""
    if is_task(document):
        return cast(Mapping[str, Any], document["data"])
    return document if "annotation_id" in document else None


def text_key_of(documents: Sequence[Mapping[str, Any]]) -> str | None:
    """Guess which key of the tasks' data was annotated, since an export does not say.

    In order of preference: the key that the user names, the one whose text most regions quote,
    "text", or the one with the most words.
    """
    quoted, words = Counter[str](), Counter[str]()
    for document in (each for each in documents if data_of(each) is not None):
        if named := getattr(document, "text_key", None):
            return str(named)
        values = values_in(document, True) if is_task(document) else None
        values = values or [each for listed in document.values() for each in _mappings(listed)]
        for key, text in (data_of(document) or {}).items():
            if isinstance(text, str):
                words[key] += len(text.split()) + len(text) // 20 * (not text.isascii())
                quoted[key] += sum(_is_quoted(text, value) for value in values)
    return max(words, key=lambda key: (quoted[key], key == "text", words[key]), default=None)


def _is_quoted(text: str, value: Mapping[str, Any]) -> bool:
    start, quote = value.get("start"), value.get("text")
    return isinstance(start, int) and isinstance(quote, str) and text.startswith(quote, start)


def annotations_of(task: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """The annotations that were not skipped. The last is used: the ground truth, or the latest."""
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
    """The dicts in a list. An export may list predictions by their IDs alone."""
    return [each for each in items if isinstance(each, Mapping)] if isinstance(items, list) else []
