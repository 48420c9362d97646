"""Entities between columns of labels and offsets, and from one tool's shape to another's."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from partwise.data import label_studio
from partwise.data.annotated import AnnotatedText
from partwise.data.chunks import Chunks
from partwise.data.column_contents import is_filler
from partwise.data.conllu import without_spaces
from partwise.data.converting.losses import Losses
from partwise.data.converting.sentences import described, is_numbering, without_lines
from partwise.data.documents import Document
from partwise.data.entities import Entity, trimmed, without_overlaps
from partwise.data.entity_shapes import EntityShape
from partwise.data.formats.comment_keys import as_comments, keys_in
from partwise.data.given_text import GivenText
from partwise.data.labels import label_column
from partwise.data.table import UNKNOWN, Column, Table
from partwise.data.text_words import labelled_words
from partwise.runtime.arrays import Ints, first_items, offsets_of

# What a tool notes for its own use. It makes these anew when it imports a file.
_BOOKKEEPING = frozenset(
    "_input_hash _task_hash _view_id _timestamp _is_binary _session_id _annotator_id answer tokens "  # noqa: SIM905
    "annotation_id annotator created_at updated_at lead_time".split()
)


def other_keys(annotated: AnnotatedText, losses: Losses) -> dict[str, Any]:
    """A document's non-empty keys besides its text and entities. Adds the rest to `losses`."""
    document, place = annotated.document, annotated.document.place
    keys: Mapping[str, Any] = document
    if label_studio.is_task(document):
        keys = {k: document[k] for k in ("id", "meta") if k in document} | document["data"]
        work = label_studio.annotations_of(document)
        if len(work) > 1:
            losses.add("a task's further annotations", place)
        if work and any(isinstance(each, Mapping) for each in document.get("predictions") or ()):
            losses.add("predictions beside annotations", place)
        if any(len(list(label_studio.regions_in(w))) < len(w.get("result") or ()) for w in work):
            losses.add("relations and choices", place)
        keys |= {key: value for key, value in document.items() if key.startswith("given_")}
    if document.get("relations"):
        losses.add("relations, attributes and notes", place)
    if annotated.entities is None and document.get(annotated.shape.key) and "answer" in document:
        losses.add("rejected entities", place)
    if not annotated.is_whole:
        losses.add("answers to yes-or-no questions", place)
    gone = _BOOKKEEPING | {annotated.shape.key, annotated.shape.text_key or "text", "relations"}
    return {
        key: value
        for key, value in keys.items()
        if key not in gone and value not in (None, "", [], {})
    }


def note_guesses(annotated: AnnotatedText, losses: Losses) -> None:
    """Record the loss of confidences, and of the mark that entities are predictions."""
    if any(entity.confidence is not None for entity in annotated.entities or ()):
        losses.add("confidences", annotated.document.place)
    if annotated.is_guessed:
        losses.add("which entities are only a model's guesses", annotated.document.place)


def reshaped(
    annotated: AnnotatedText, shape: EntityShape, losses: Losses, is_empty_done: bool
) -> Document:
    """The document with its entities in another tool's `shape`.

    With `is_empty_done`, an empty list means that the text was annotated and has no entities.
    """
    text, entities, old, own_shape = annotated
    if own_shape[:2] == shape[:2] and old.format != "brat":
        return old
    keys = other_keys(annotated, losses)
    is_scored = all(each.confidence is not None for each in entities or ())
    if shape.style == "triples" or (shape.style == "own" and not is_scored):
        note_guesses(annotated, losses)
    if shape.style == "triples" and max(text, default="") > "\uffff":
        shape, keys = shape._replace(counts_utf16=True), keys | {"Comments": []}
    for taken in keys.keys() & {shape.key, "text"}:
        losses.add(f"the key {taken!r}", old.place)
        del keys[taken]
    content: dict[str, Any] = {key: keys.pop(key) for key in ("id", "source") if key in keys}
    if shape.style == "task":
        content = {"data": {"text": text, **content, **keys}}
    else:
        content |= {"text": text, **keys}
    document = Document.at(old.place, content)
    if entities is None:
        return document
    is_gold = not annotated.is_guessed and (annotated.is_annotated or is_empty_done)
    if shape.style == "task" and not (entities or is_gold):
        return document  # An empty annotation would claim that someone has looked.
    document = shape.written(document, entities, not is_gold)
    if shape.style == "prodigy" and is_gold:
        document["answer"] = "accept"
    return document


def table_of_texts(texts: Sequence[AnnotatedText], language: str, losses: Losses) -> Table:
    """Words with IOB2 labels. Comments keep each document's other keys, and its text unless joining
    the words with spaces restores it.
    """
    for each in texts:
        spans = {trimmed(entity)._replace(confidence=None) for entity in each.entities or ()}
        if len(without_overlaps(spans)) < len(spans):
            losses.add("overlapping entities", each.document.place)
        note_guesses(each, losses)
    flat = [
        each._replace(entities=each.entities and without_overlaps(each.entities)) for each in texts
    ]
    table, _, owners, _ = labelled_words(flat, language, "")
    sentences = owners.searchsorted(np.arange(len(texts) + 1))
    bounds = table.offsets[sentences].tolist()
    before: dict[int, str] = {}
    for at, each in enumerate(texts):
        keys, words = other_keys(each, losses), table.columns["form"].strings(*bounds[at : at + 2])
        if not words:
            losses.add("texts without words", each.document.place)
        elif each.text != " ".join(words) or sentences[at + 1] - sentences[at] > 1:
            keys["text"] = each.text
        before |= {bounds[at]: as_comments(keys)} if words else {}
    places = [re.fullmatch(r"(.*?)(?:, line ([0-9]+).*)?", each.document.place) for each in texts]
    files, lines = zip(*((each[1], int(each[2] or 1)) for each in places if each), strict=True)
    return replace(
        table,
        before=Column.mostly_empty(before, table.size),
        files=Column.of(files).take(table.per_token(owners)),
        lines=np.array(lines, np.int32)[table.per_token(owners)],
        origin=None,
    )


def texts_of_table(table: Table, losses: Losses) -> Iterator[AnnotatedText]:
    """A document for each sentence, or for all the sentences that one `# text` comment covers."""
    name = label_column(table, None)
    cells = table.columns.get(name, Column.constant(UNKNOWN, table.size)).compact()
    chunks = Chunks([cell if cell != UNKNOWN else "O" for cell in cells.values])
    are_spans = chunks.are_chunks or set(cells.values) <= {"O", UNKNOWN}
    for each in table.columns:
        is_read = each == "form" or (each == name and are_spans)
        is_padding = not table.has(each) or (each != name and is_filler(table, each))
        if not (is_read or is_padding or is_numbering(table, each)):
            losses.add(described(table, each), table.name)
    table = without_lines(table, losses, ())
    firsts, lasts, kinds = chunks.spans(cells.codes.astype(np.int64), first_items(table.offsets))
    known, sentence = cells.known() & are_spans, 0
    while sentence < len(table):
        start = int(table.offsets[sentence])
        keys, place = keys_in(table.before.at(start)), table.place(start)
        text, places, sentence = _placed(table, sentence, keys.pop("text", None), losses)
        stop, entities = start + len(places), None
        if known[start:stop].any():
            in_text = slice(*firsts.searchsorted([start, stop]))
            ends = (
                places[firsts[in_text] - start, 0].tolist(),
                places[lasts[in_text] - start, 1].tolist(),
            )
            entities = [
                Entity(a, b, text[a:b], chunks.kinds[kind] or "span")
                for a, b, kind in zip(*ends, kinds[in_text], strict=True)
            ]
            if not known[start:stop].all():
                losses.add("unknown labels beside known ones", place)
        document = Document.at(place, keys | ({} if entities is None else {"answer": "accept"}))
        yield AnnotatedText(text, entities, document, EntityShape("", ""))


def _placed(
    table: Table, sentence: int, given: str | None, losses: Losses
) -> tuple[str, Ints, int]:
    """The text that starts at a sentence, each word's offsets in it, and the sentence after it."""
    start, stop = table.offsets[sentence : sentence + 2].tolist()
    if given is not None:
        if found := _spelled_by(table, sentence, given):
            return given, *found
        losses.add("a # text that differs from its words", table.place(start))
    words = table.columns["form"].strings(start, stop)
    ends = offsets_of([len(word) + 1 for word in words])
    return " ".join(words), np.transpose([ends[:-1], ends[1:] - 1]), sentence + 1


def _spelled_by(table: Table, sentence: int, text: str) -> tuple[Ints, int] | None:
    """If the sentences from this one on spell the text, their words' offsets and the next one."""
    read, lengths, done = GivenText.of(text, True, None), [], 0
    letters = "".join("".join(read.units()).split())
    while done < len(letters) and sentence < len(table):
        for word in table.columns["form"].strings(*table.offsets[sentence : sentence + 2]):
            if not ((bare := without_spaces(word)) and letters.startswith(bare, done)):
                return None
            lengths.append(len(bare))
            done += len(bare)
        sentence += 1
    if not (lengths and done == len(letters)):
        return None
    ends, characters = offsets_of(lengths), read.characters()
    return np.transpose([characters[ends[:-1], 0], characters[ends[1:] - 1, 1]]), sentence
