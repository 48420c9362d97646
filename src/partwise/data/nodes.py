"""Documents as one flat list of nodes, in reading order."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from partwise.data.documents import Document, is_empty
from partwise.data.labels import one_column
from partwise.data.markup import prose_of
from partwise.data.prose import check_language, leaves
from partwise.data.results import replace_value
from partwise.data.values import is_missing
from partwise.runtime.arrays import Array, Bools, Ints, offsets_of, spans, sums_within
from partwise.runtime.errors import PartwiseError, warn_of_items

DOCUMENT, SENTENCE = "document", "sentence"


@dataclass(frozen=True)
class Nodes:
    """Writable copies of the documents' nodes. The root of document d is node `offsets[d]`.

    A document without text gets one empty sentence, and `empty` maps its number to the original.
    """

    items: list[dict[str, Any]]
    parents: Ints
    depths: Ints
    offsets: Ints
    documents: list[Document]
    empty: Mapping[int, Document]

    @staticmethod
    def of(given: Any, name: str = "X", language: str = "en", reads_html: bool = False) -> "Nodes":
        """From documents, texts, or lists of sentences. A lone text is split into sentences.

        With `reads_html`, those are the sentences of its prose. The text itself stays as it is.
        """
        given = one_column(given, name)
        lone = isinstance(given, str | bytes | Mapping | os.PathLike)
        if lone or not isinstance(given, Iterable):
            raise PartwiseError(
                f"{name} must be a list of texts, or of documents as `partwise.read` gives them; "
                f"got {given!r:.60}"
            )
        items: list[dict[str, Any]] = []
        parents, depths, offsets = [], [], [0]

        def add(node: dict[str, Any], parent: int, depth: int) -> None:
            number = len(items)
            items.append(node)
            parents.append(parent)
            depths.append(depth)
            if isinstance(node.get("children"), list):
                node["children"] = list(map(dict, node["children"]))
                for child in node["children"]:
                    add(child, number, depth + 1)

        check_language(language)
        documents = [
            _document(each, f"{name}[{at}]", language, reads_html) for at, each in enumerate(given)
        ]
        empty = {}
        for number, document in enumerate(documents):
            if is_empty(document, document.place) or not _has_children(document):
                empty[number] = Document.copy_of(document, "")
                document["children"] = [{"text": ""}]
            add(document, -1, 0)
            offsets.append(len(items))
        above, below = np.array(parents, np.int64), np.array(depths, np.int64)
        return Nodes(items, above, below, np.array(offsets), documents, empty)

    @staticmethod
    def joined(several: Sequence["Nodes"]) -> "Nodes":
        starts = offsets_of([len(each.items) for each in several])
        firsts = offsets_of([len(each.documents) for each in several]).tolist()
        shifted = list(zip(several, starts, firsts, strict=False))
        return Nodes(
            [item for each in several for item in each.items],
            np.concatenate([each.parents + at * (each.parents >= 0) for each, at, _ in shifted]),
            np.concatenate([each.depths for each in several]),
            np.concatenate([*(each.roots + at for each, at, _ in shifted), starts[-1:]]),
            [document for each in several for document in each.documents],
            {first + k: v for each, _, first in shifted for k, v in each.empty.items()},
        )

    @cached_property
    def is_leaf(self) -> Bools:
        return ~np.isin(np.arange(len(self.items)), self.parents)

    @cached_property
    def levels(self) -> Array:
        """Each node's level: "sentence" for any leaf, "document" for a root, else "depth N"."""
        names = [DOCUMENT, *(f"depth {n + 1}" for n in range(self.depths.max(initial=0)))]
        return np.where(self.is_leaf, SENTENCE, np.array(names)[self.depths])

    @cached_property
    def leaves(self) -> list[dict[str, Any]]:
        return [self.items[node] for node in np.flatnonzero(self.is_leaf)]

    @cached_property
    def texts(self) -> list[str]:
        return [text if isinstance(text := leaf.get("text"), str) else "" for leaf in self.leaves]

    @property
    def titles(self) -> dict[str, str]:
        """The titles of the text and label columns, if the documents came from a sheet."""
        sheet = self.documents[0].sheet if self.documents else None
        return (
            {k: str(v) for k, v in sheet.titles.items() if k in ("text", "label")} if sheet else {}
        )

    @property
    def roots(self) -> Ints:
        return self.offsets[:-1]

    @cached_property
    def sizes(self) -> Ints:
        """The characters of each document, with one more for each sentence."""
        lengths = np.zeros(len(self.items), np.int64)
        lengths[self.is_leaf] = [len(text) + 1 for text in self.texts]
        return sums_within(self.offsets, lengths)

    def nodes_of(self, documents: Ints) -> Ints:
        return spans(self.offsets[documents], np.diff(self.offsets)[documents])

    def take(self, documents: Ints) -> "Nodes":
        """The chosen documents, in the given order. Their nodes are shared and not copied."""
        taken, counts = self.nodes_of(documents), np.diff(self.offsets)[documents]
        parents, numbers = self.parents[taken], documents.tolist()
        return Nodes(
            [self.items[node] for node in taken.tolist()],
            np.where(parents < 0, -1, parents + np.arange(len(taken)) - taken),
            self.depths[taken],
            offsets_of(counts),
            [self.documents[number] for number in numbers],
            {at: self.empty[number] for at, number in enumerate(numbers) if number in self.empty},
        )

    def warn_of_empty(self, outcome: str) -> None:
        warn_of_items([each.place for each in self.empty.values()], "there is no text", outcome)

    def with_empty_as_given(self) -> list[Document]:
        return [self.empty.get(number, each) for number, each in enumerate(self.documents)]

    def place(self, node: int) -> str:
        return self.documents[np.searchsorted(self.offsets, node, "right") - 1].place


def _document(given: Any, place: str, language: str, reads_html: bool) -> Document:
    if isinstance(given, str) or is_missing(given):
        given = {"text": given}
    elif isinstance(given, list | tuple):
        given = {"children": [_child(each, language) for each in given]}
    if not isinstance(given, Mapping):
        raise PartwiseError(f"{place} must be a text, a list of texts or a dict; got {given!r:.60}")
    document = Document.copy_of(given, place)
    if is_empty(document, document.place) or _has_children(document):
        return document
    # A text of nothing but tags has no sentences, and then counts as empty.
    if found := leaves(prose_of(document["text"]) if reads_html else document["text"], language):
        if isinstance(document.get("children"), list):
            document["children"] = found
        else:
            replace_value(document, "children", found)
    return document


def _has_children(document: Document) -> bool:
    return isinstance(children := document.get("children"), list) and bool(children)


def _child(given: Any, language: str) -> Any:
    if not isinstance(given, str):
        return given
    found = leaves(given, language)
    return {"children": found} if len(found) > 1 else {"text": given}
