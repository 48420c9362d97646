"""Entities: labelled stretches of a text, by the offsets of their characters."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any, NamedTuple


class Entity(NamedTuple):
    """`text` is the characters from `start` up to `end`. `confidence` is the probability that an
    entity has just these ends and this label, or None if no model has said so.
    """

    start: int
    end: int
    text: str
    label: str
    confidence: float | None = None


class Entities(list[Entity]):
    """The entities of one `text`, in its order. A notebook draws them in that text."""

    def __init__(self, text: str = "", entities: Iterable[Entity] = ()) -> None:
        super().__init__(entities)
        self.text = text

    def as_document(self) -> dict[str, Any]:
        """The text and its entities, as `predict` writes them on a line of JSON Lines."""
        return {"text": self.text, "entities": list(map(as_item, self))}

    def _repr_html_(self) -> str:
        # Pictures are a layer above, so they are reached by their public name.
        return str(import_module("partwise").show(self)._repr_html_())


def as_item(entity: Entity) -> dict[str, Any]:
    item = entity._asdict()
    confidence = item.pop("confidence")
    return item if confidence is None else item | {"confidence": round(confidence, 4)}


def trimmed(entity: Entity) -> Entity:
    """Without the spaces that a double click selects beside a word."""
    text = entity.text.strip()
    start = entity.start + len(entity.text) - len(entity.text.lstrip())
    return entity._replace(start=start, end=start + len(text), text=text)


def without_overlaps(entities: Iterable[Entity]) -> list[Entity]:
    """Of entities that overlap, the longest stays, and of equally long ones the first."""
    listed = sorted(entities, key=lambda each: (each.start - each.end, each.start))
    taken, kept = bytearray(max((each.end for each in listed), default=0)), []
    for each in listed:
        if taken.find(1, each.start, each.end) < 0:
            taken[each.start : each.end] = b"\1" * (each.end - each.start)
            kept.append(each)
    return sorted(kept, key=lambda each: each.start)
