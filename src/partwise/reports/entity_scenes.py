"""Texts as scenes, with their entities marked."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from partwise.data.annotated import AnnotatedText, annotated_texts
from partwise.data.entities import Entity, trimmed, without_overlaps
from partwise.metrics.entities import paired_texts
from partwise.reports.scenes import Caption, Passage, Scene, Stretch
from partwise.runtime.printable import printable


def entity_scenes(items: Sequence[Any], gold: Sequence[Any] | None) -> Iterator[Scene]:
    pairs: Sequence[tuple[AnnotatedText | None, AnnotatedText]]
    if gold is None:
        pairs = [(None, each) for each in annotated_texts(items, "X", guesses=True)]
    else:
        pairs = paired_texts(gold, items)
    for number, (right, shown) in enumerate(pairs, 1):
        name = shown.document.get("source", shown.document.get("id", ""))
        known = right.entities if right else None
        stretches = _stretches(
            shown.text, _flat(shown.entities), None if known is None else _flat(known)
        )
        yield Passage(printable(f"{number}. {name}".strip()), [*stretches, *_overlapped(shown)])


def _flat(entities: Sequence[Entity] | None) -> list[Entity]:
    return without_overlaps(each for each in map(trimmed, entities or ()) if each.text)


def _overlapped(text: AnnotatedText) -> Iterator[Stretch]:
    """A line below the text, for the entities that cannot be marked in it."""
    marked = set(_flat(text.entities))
    if others := [e for e in map(trimmed, text.entities or ()) if e.text and e not in marked]:
        yield Stretch("Overlapping:", opens_line=True)
        for each in others:
            caption = Caption(printable(each.label), each.confidence)
            yield Stretch(printable(" ".join(each.text.split())), caption)


def _stretches(text: str, shown: list[Entity], gold: list[Entity] | None) -> Iterator[Stretch]:
    """Text outside the entities is cut at line ends, and at the edges of gold entities."""
    starting = {each.start: each for each in shown}
    cuts = {end for each in gold or () for end in each[:2]}
    cuts |= {at for at, character in enumerate(text) if character == "\n"}
    cuts -= {at for each in shown for at in range(each.start, each.end)}
    cuts |= {0, len(text), *(end for each in shown for end in each[:2])}
    opens_line = False
    for start, stop in pairwise(sorted(cuts)):
        opens_line |= text[start] == "\n"
        if not (words := " ".join(text[start:stop].split())):
            continue
        entity = starting.get(start, Entity(start, stop, "", ""))
        correction = ", ".join(
            each.label + f" ({' '.join(each.text.split())})" * (each[:2] != (start, stop))
            for each in gold or ()
            if each.start < stop and start < each.end
        )
        is_right = gold is None or correction == entity.label
        caption = Caption(
            printable(entity.label), entity.confidence, None if is_right else printable(correction)
        )
        is_glued = start > 0 and not (text[start - 1].isspace() or text[start].isspace())
        yield Stretch(printable(words), caption, opens_line, is_glued)
        opens_line = False
