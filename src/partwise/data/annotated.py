"""Texts with their entities, taken out of documents of any shape, and checked."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, groupby
from typing import Any, NamedTuple
from unicodedata import normalize

from partwise.data.documents import Document, are_documents, file_of, place_of
from partwise.data.entities import Entities, Entity
from partwise.data.entity_shapes import EntityShape, is_done, shape_of, shapes_of, text_of
from partwise.data.label_studio import is_task
from partwise.data.values import as_label
from partwise.runtime.errors import PartwiseError

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


class AnnotatedText(NamedTuple):
    """`entities` is None if nobody has annotated the text. They are as given, and may overlap."""

    text: str
    entities: list[Entity] | None
    document: Document
    shape: EntityShape

    @property
    def is_whole(self) -> bool:
        """Whether all words are annotated. Prodigy's yes-or-no view confirms just one entity."""
        return not (self.document.get("_view_id") == "ner" and is_done(self.document))

    @property
    def is_guessed(self) -> bool:
        """Whether the file shows that the entities are a model's."""
        is_prediction = self.shape.style == "task" and self.entities is not None
        is_scored = any(each.confidence is not None for each in self.entities or ())
        return (is_prediction or is_scored) and not is_done(self.document)

    @property
    def is_annotated(self) -> bool:
        """Whether it has entities or is marked as done. doccano gives any text an empty list."""
        return bool(self.entities) or is_done(self.document)


def are_texts(items: Any) -> bool:
    """Whether these are documents or `Entities`, as opposed to sentences or feature dicts."""
    return are_documents(items) or (
        isinstance(items, list | tuple) and bool(items) and isinstance(items[0], Entities)
    )


def have_entities(items: Any) -> bool:
    return are_texts(items) and any(
        isinstance(each, Entities) or (isinstance(each, Mapping) and shape_of(each))
        for each in items
    )


def as_documents(X: Any, y: Any) -> Any:
    """Strings as documents, with the entities that `y` lists for each. Other input stays."""
    if not are_strings(X := as_list(X)):
        return X
    y = [None] * len(X) if y is None else as_list(y)
    if len(X) != len(y):
        raise PartwiseError(f"X has {len(X):,} texts, and y has entities for {len(y):,}")
    return [
        {"text": text} | ({} if each is None else {"entities": list(each), "answer": "accept"})
        for text, each in zip(X, y, strict=True)
    ]


def as_list(items: Any) -> Any:
    """An iterator, a column of pandas or an array of objects as a list. Other input stays."""
    is_flat = len(getattr(items, "shape", ())) == 1 and items.dtype.kind in "OUT"
    return list(items) if is_flat or isinstance(items, Iterator) else items


def are_strings(items: Any) -> bool:
    return (
        isinstance(items, list | tuple) and bool(items) and all(isinstance(x, str) for x in items)
    )


def are_spans(y: Any) -> bool:
    """Whether it lists entities, and not a label for each token."""
    lists = (
        [each for each in y if isinstance(each, list | tuple)]
        if isinstance(y, list | tuple)
        else []
    )
    return bool(lists) and all(
        isinstance(e, list | tuple | Mapping) for each in lists for e in each
    )


def annotated_texts(items: Sequence[Any], name: str, guesses: bool = False) -> list[AnnotatedText]:
    """With `guesses`, a Label Studio task that has no annotation gives its prediction."""
    documents = [_document(each, f"{name}[{at}]") for at, each in enumerate(items)]
    found: list[AnnotatedText] = []
    for _, of_file in groupby(documents, collection_of):
        listed = list(of_file)
        texts = [_unchecked(*pair, guesses) for pair in zip(listed, shapes_of(listed), strict=True)]
        found += map(_checked, _in_code_points(texts))
    return found


def _document(item: Any, place: str) -> Document:
    if isinstance(item, Entities):
        item = item.as_document()
    if not isinstance(item, Mapping) or not (is_task(item) or text_of(item) is not None):
        place = place_of(item, place)
        raise PartwiseError(f'{place}: entities need a document that has a string as "text"')
    return Document.copy_of(item, place)


def collection_of(document: Document) -> str:
    """The file that a document came from, or for brat, its folder."""
    if document.format == "brat":
        return re.sub(r"[/\\]?[^/\\]*$", "", document.place) or "."
    return file_of(document)


def _unchecked(document: Document, shape: EntityShape, guesses: bool) -> AnnotatedText:
    if (text := text_of(document, shape.text_key)) is None:
        raise PartwiseError(f"{document.place}: this task has no text under {shape.text_key!r}")
    items = shape.items_in(document, guesses)
    entities = items and [each for item in items for each in _entities_in(item, document.place)]
    return AnnotatedText(text, entities, document, shape)


def _entities_in(item: Any, place: str) -> Iterator[Entity]:
    """The entities in one item of a file. Their `text` is the file's quote, or empty."""
    given = item._asdict() if isinstance(item, Entity) else item
    if isinstance(given, list | tuple) and len(given) == 3:
        given = dict(zip(("start", "end", "label"), given, strict=True))
    given = given if isinstance(given, Mapping) else {}
    if given.get("answer") in ("reject", "ignore"):
        return
    ends = [as_label(given.get(key, given.get(f"{key}_offset"))) for key in ("start", "end")]
    listed = given.get("labels", [given.get("label")])
    labels = list(map(as_label, listed)) if isinstance(listed, list) else []
    names = ["" if each is None else " ".join(str(each).split()) for each in labels]
    if set(map(type, ends)) != {int} or not (names and all(names)):
        raise PartwiseError(
            f"{place}: an entity needs whole numbers as its start and end, and a label, as in "
            f'[0, 3, "PER"]; got {item!r:.80}'
        )
    quote, score = given.get("text"), given.get("confidence", given.get("score"))
    quote, score = (
        quote if isinstance(quote, str) else "",
        score if _is_probability(score) else None,
    )
    fragments = given.get("fragments") or [ends]
    for name in names:
        for start, end in fragments:
            yield Entity(start, end, quote * (len(fragments) == 1), name, score)


def _is_probability(value: Any) -> bool:
    return isinstance(value, int | float) and 0 <= value <= 1


def _in_code_points(texts: list[AnnotatedText]) -> list[AnnotatedText]:
    """Convert offsets from UTF-16 units to code points, if the file seems to count in those.

    doccano counts as JavaScript does, where an emoji has length 2, and its exports have the key
    "Comments". If the entities fit the words far better in one of the two readings, that one wins.
    """
    other = {
        at: each._replace(entities=_from_utf16(each.text, each.entities))
        for at, each in enumerate(texts)
        if each.entities and _ASTRAL.search(each.text)
    }
    misfits = Counter[bool]()
    for at, each in other.items():
        misfits.update({True: _misfits(each), False: _misfits(texts[at])})
    has_comments = any("Comments" in each.document for each in texts)
    is_doccano = has_comments and not 2 * misfits[False] < misfits[True]
    if not (is_doccano or 2 * misfits[True] < misfits[False]):
        return texts
    return [
        other.get(at, each)._replace(shape=each.shape._replace(counts_utf16=True))
        for at, each in enumerate(texts)
    ]


def _from_utf16(text: str, entities: Sequence[Entity]) -> list[Entity]:
    units = accumulate((1 + (character > "\uffff") for character in text), initial=0)
    places = {unit: at for at, unit in enumerate(units)}
    return [e._replace(start=places.get(e.start, -1), end=places.get(e.end, -1)) for e in entities]


def _misfits(annotated: AnnotatedText) -> int:
    text, count = annotated.text, 0
    for entity in annotated.entities or ():
        if _fault(text, entity):
            count += 100
        elif not entity.text:
            count += text[entity.start].isspace() + text[entity.end - 1].isspace()
            pairs = (text[max(at - 1, 0) : at + 1] for at in entity[:2])
            count += sum(len(pair) == 2 and pair.isalnum() for pair in pairs)
    return count


def _checked(annotated: AnnotatedText) -> AnnotatedText:
    text, entities = annotated[:2]
    for entity in entities or ():
        check_entity(text, entity, annotated.document.place)
    return annotated._replace(
        entities=entities and [each._replace(text=text[each.start : each.end]) for each in entities]
    )


def check_entity(text: str, entity: Entity, place: str) -> None:
    if fault := _fault(text, entity):
        raise PartwiseError(
            f"{place}: the entity {entity.label} from {entity.start} to {entity.end} {fault}"
        )


def _fault(text: str, entity: Entity) -> str:
    start, end, quote = entity[:3]
    if end <= start:
        return "does not end after its start; its end is the offset after its last character"
    if start < 0 or end > len(text):
        return f"lies outside the text, which has {len(text):,} characters; correct its offsets"
    if quote and quote != text[start:end] and _bare(quote) != _bare(text[start:end]):
        return (
            f"should be {quote!r:.40}, and the text has {text[start:end]!r:.40} there; use the "
            "text as it was annotated, with the same line ends and Unicode form"
        )
    return ""


def _bare(text: str) -> str:
    """Without whitespace, since tools quote a line end as a space, or as a backslash and an n."""
    return re.sub(r"\s|\\[nr]", "", normalize("NFC", text))
