"""The shapes in which annotation tools keep a text's entities in JSON."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from partwise.data import label_studio
from partwise.data.documents import Document
from partwise.data.entities import Entity, as_item
from partwise.data.results import replace_value

# The keys that tools use for entities. Under these, a faulty list is an error.
_KEYS = ("entities", "spans", "label", "labels", "annotations")
_JSON_LIST = re.compile(r'\[(\]$|\[[0-9]|\{")')
_STYLES = {"label": "triples", "labels": "triples", "spans": "prodigy"}


class EntityShape(NamedTuple):
    """The entities stand under `key`, each written in this `style`:

    - "own": `{"start": 0, "end": 3, "text": "Ana", "label": "PER"}`, and "prodigy" much the same;
    - "triples": `[0, 3, "PER"]`, as doccano and spaCy have it;
    - "offsets": doccano's `start_offset` and `end_offset`, in a project that has relations;
    - "task": Label Studio's results, of the two tags in `names`, and "values": its JSON-MIN.
      Both have the text under a `text_key` of the project's choice.
    """

    key: str = "entities"
    style: str = "own"
    names: tuple[str, str] = ("label", "text")
    counts_utf16: bool = False
    text_key: str | None = None

    def items_in(self, document: Mapping[str, Any], with_guesses: bool) -> list[Any] | None:
        """None if nobody has annotated the document."""
        if self.style == "task":
            return label_studio.values_in(document, with_guesses)
        if document.get("answer") in ("reject", "ignore"):
            return None
        items = _value(document, self.key)
        return list(items) if isinstance(items, list | tuple) else [] if is_done(document) else None

    def written(
        self,
        document: Mapping[str, Any],
        entities: Sequence[Entity],
        are_guesses: bool = True,
        confidence: bool = False,
    ) -> Document:
        """A copy with these entities. What they replace or outdate moves to `given_<key>`.

        A style without a place for confidences gets a list of them, if they are asked for.
        """
        copy = Document.copy_of(document, "")
        if self.counts_utf16:
            entities = [
                _in_utf16(each, text_of(document, self.text_key) or "") for each in entities
            ]
        key, value = self.key, list(self._items(document, entities))
        if self.style == "task":
            work: dict[str, Any] = {"result": label_studio.results_for(entities, self.names)}
            value = [{"model_version": "partwise"} | work if are_guesses else work]
            key = "predictions" if are_guesses else key
        for stale in ("relations", "answer", *(label_studio.WORK if self.style == "task" else ())):
            if stale != key and copy.get(stale):
                replace_value(copy, stale, [])
                if stale == "answer":
                    del copy[stale]
        if copy.get(key):
            replace_value(copy, key, value)
        copy[key] = value
        copy.pop(f"{key}_confidences", None)
        if confidence and self.style in ("triples", "offsets", "values"):
            copy[f"{key}_confidences"] = [as_item(each).get("confidence") for each in entities]
        return copy

    def _items(self, document: Mapping[str, Any], entities: Sequence[Entity]) -> Iterator[Any]:
        for number, entity in enumerate(entities, 1):
            start, end, _, label, _ = entity
            if self.style == "triples":
                yield [start, end, label]
            elif self.style == "offsets":
                yield {"id": number, "label": label, "start_offset": start, "end_offset": end}
            elif self.style == "values":
                yield label_studio.value_of(entity)
            elif self.style == "prodigy":
                item = {"score" if k == "confidence" else k: v for k, v in as_item(entity).items()}
                yield item | _token_range(document.get("tokens"), entity)
            else:
                yield as_item(entity)


def shapes_of(documents: Sequence[Mapping[str, Any]]) -> list[EntityShape]:
    """A document without entities takes the shape of the others, or else what its keys suggest."""
    detected = list(map(shape_of, documents))
    shown = {each.key: each for each in reversed(detected) if each}
    # An empty list under a key that holds a document's labels elsewhere is no list of entities.
    taken = {key for each in documents for key in _KEYS if _value(each, key)} - shown.keys()

    def likeliest(document: Mapping[str, Any]) -> EntityShape:
        if label_studio.is_task(document):
            return shown.get("annotations", EntityShape("annotations", "task"))
        usable = [k for k, v in shown.items() if v.style != "task" and not document.get(k)]
        empty = [key for key in _KEYS[:4] if _value(document, key) == [] and key not in taken]
        if key := next((k for k in (*shown, *empty) if k in empty), None) or next(iter(usable), ""):
            style = "offsets" if "relations" in document else "detected"
            return shown.get(key) or EntityShape(key, _STYLES.get(key, style))
        return EntityShape("spans", "prodigy") if "_input_hash" in document else EntityShape()

    key = label_studio.text_key_of(documents)
    pairs = zip(detected, documents, strict=True)
    return [(shape or likeliest(document))._replace(text_key=key) for shape, document in pairs]


def shape_of(document: Mapping[str, Any]) -> EntityShape | None:
    """How a document stores its entities, or None if it has none."""
    if label_studio.is_task(document):
        names = label_studio.names_in(document)
        return EntityShape("annotations", "task", names) if names else None
    for key in dict.fromkeys([*_KEYS, *document]):
        items = _value(document, key)
        if not (isinstance(items, list | tuple) and items) or str(key).startswith("given_"):
            continue
        first = items[0]._asdict() if isinstance(items[0], Entity) else items[0]
        if isinstance(first, list | tuple) and key in _KEYS:
            return EntityShape(key, "triples")
        if isinstance(first, Mapping) and {"start", "labels"} <= first.keys():
            return EntityShape(key, "values")
        if isinstance(first, Mapping) and key in _KEYS and {"start", "start_offset"} & first.keys():
            style = "prodigy" if key == "spans" else "own"
            return EntityShape(key, "offsets" if "start_offset" in first else style)
    return None


def text_of(document: Mapping[str, Any], key: str | None = None) -> str | None:
    """None if it has no text. `key` is the one that Label Studio's data has it under."""
    if (data := label_studio.data_of(document)) is not None:
        text = data.get(key or label_studio.text_key_of([document]) or "text")
        return text if isinstance(text, str) else None
    text = document.get("text")
    return text if isinstance(text, str) else "" if text is None and "text" in document else None


def is_done(document: Mapping[str, Any]) -> bool:
    """Whether the tool says that someone has annotated it, even if they found no entity."""
    if label_studio.is_task(document):
        return label_studio.values_in(document, False) is not None
    return document.get("answer") == "accept" or bool(document.get("annotation_id"))


def _value(document: Mapping[str, Any], key: str) -> Any:
    """In a sheet, a list is a cell with JSON in it."""
    value = document.get(key)
    if getattr(document, "sheet", None) and isinstance(value, str) and _JSON_LIST.match(value):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _token_range(tokens: Any, entity: Entity) -> dict[str, int]:
    """Prodigy also wants the first and the last token, where a task has tokens."""
    listed = [each for each in tokens if isinstance(each, Mapping)] if tokens else []
    first = [at for at, token in enumerate(listed) if token.get("start") == entity.start]
    last = [at for at, token in enumerate(listed) if token.get("end") == entity.end]
    return {"token_start": first[0], "token_end": last[0]} if first and last else {}


def _in_utf16(entity: Entity, text: str) -> Entity:
    start, end = (len(text[:at].encode("utf-16-le", "surrogatepass")) // 2 for at in entity[:2])
    return entity._replace(start=start, end=end)
