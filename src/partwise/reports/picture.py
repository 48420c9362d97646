"""`show`: pictures of trees, tags, spans, labelled documents and summaries."""

import os
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from partwise.data.annotated import are_texts, have_entities
from partwise.data.corpus import Sentence, as_table, listed
from partwise.data.documents import are_documents, leaf_texts
from partwise.data.entities import Entities
from partwise.data.label_studio import is_task
from partwise.reports.document_scenes import document_scenes
from partwise.reports.entity_scenes import entity_scenes
from partwise.reports.html import as_fragment, as_page
from partwise.reports.scenes import Scene
from partwise.reports.sentence_scenes import sentence_scenes
from partwise.reports.svg import as_svg
from partwise.reports.terminal import as_text
from partwise.runtime.errors import PartwiseError, check_choice, check_count
from partwise.runtime.files import suffix_of
from partwise.runtime.outputs import write_text

STYLES = ("text", "svg", "html")
SUFFIXES = {".txt": "text", ".svg": "svg", ".html": "html", ".htm": "html"}


class Picture:
    """The result of `show`. It prints as text, displays in a notebook, and can be saved."""

    def __init__(self, scenes: Sequence[Scene], left_out: int) -> None:
        self._scenes, self._note = scenes, f"and {left_out:,} more" * bool(left_out)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an `.html` page, an `.svg` or a `.txt`, in UTF-8."""
        write_text(path, [self.drawn(style_for(os.fspath(path)))], "utf-8")

    def __str__(self) -> str:
        return self.drawn("text").removesuffix("\n")

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return as_fragment(self._scenes, self._note)

    def drawn(self, style: str, coloured: bool = False) -> str:
        if style == "text":
            texts = [*(as_text(scene, coloured) for scene in self._scenes), self._note]
            return "\n\n".join(filter(None, texts)) + "\n"
        return as_svg(self._scenes) if style == "svg" else as_page(self._scenes, self._note)


def show(
    X: Any, *, gold: Any = None, column: str | int | None = None, n: int | None = None
) -> Picture:
    """Draw a sentence, a corpus, documents or entities, with their labels and any confidences.

    Differences from `gold` are marked. `column` names the tags to show, as for `evaluate`, and `n`
    shows only the first n items. Print the result, display it in a notebook, or call its `save`
    with the path of an `.html`, `.svg` or `.txt` file.
    """
    if n is not None:
        check_count("n", n)
    X, gold = (
        [each] if isinstance(each, Sentence | Mapping | Entities) else listed(each)
        for each in (X, gold)
    )
    scenes: Any
    if have_entities(X) or have_entities(gold) or (are_texts(X) and is_task(X[0])):
        scenes = entity_scenes(X, gold)
    elif are_documents(X):
        if gold is not None and not (are_documents(gold) and len(gold) == len(X)):
            raise PartwiseError("the gold and the shown documents must be the same")
        for at, document in enumerate([*X, *(gold or [])]):
            leaf_texts(document, getattr(document, "place", f"document {at % len(X)}"))
        scenes = document_scenes(X, gold)
    else:
        X = as_table(X)
        scenes = sentence_scenes(X, None if gold is None else as_table(gold), column, n)
    shown = list(islice(scenes, n))
    return Picture(shown, len(X) - len(shown))


def style_for(path: str) -> str:
    check_choice(f"{path}: a picture's ending", suffix_of(path), SUFFIXES)
    return SUFFIXES[suffix_of(path)]
