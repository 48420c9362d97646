"""Documents as scenes: their sentences with their labels, or with a summary marked."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from partwise.data.documents import Document, references_of
from partwise.data.nodes import Nodes
from partwise.data.results import confidence_of
from partwise.data.values import label_text
from partwise.metrics.documents import aligned
from partwise.metrics.label_sets import Sets, as_sets, name_of
from partwise.reports.scenes import Caption, Passage, Stretch
from partwise.runtime.errors import PartwiseError
from partwise.runtime.printable import printable

Node = Mapping[str, Any]


def document_scenes(documents: Sequence[Node], gold: Sequence[Node] | None) -> Iterator[Passage]:
    if gold:
        documents = aligned(gold, documents)
        if sets := as_sets(*([each.get("label") for each in side] for side in (gold, documents))):
            gold, documents = _labelled(gold, sets[0]), _labelled(documents, sets[1])
    for number, (document, right) in enumerate(zip(documents, gold or documents, strict=True), 1):
        title = f"{number}. {document['id']}" if "id" in document else f"{number}."
        place = Document.copy_of(document, f"X[{number - 1}]").place
        stretches = list(_stretches(document, right, place))
        if "summary" in document:
            texts = [("summary", str(document["summary"]))]
            texts += [("reference", text) for text in references_of(right, place)]
            stretches[:0] = [Stretch(printable(t), Caption(name), True) for name, t in texts]
        yield Passage(printable(title), stretches, _label(document, right))


def _labelled(documents: Sequence[Node], sets: Sets) -> list[Document]:
    """Copies with each set of labels as one label, so that sets are compared as a whole."""
    copies = [Document.copy_of(each, "") for each in documents]
    for copy, labels in zip(copies, sets, strict=True):
        copy["label"] = name_of(labels)
    return copies


def _stretches(document: Node, gold: Node, place: str) -> Iterator[Stretch]:
    if not document.get("children"):
        yield Stretch(printable(str(document.get("text", ""))), opens_line=True)
        return
    nodes = Nodes.of([Document.at(place, document)])
    rights = nodes.items
    if gold is not document and gold.get("children"):
        other = Nodes.of([Document.at(place, gold)])
        if not np.array_equal(nodes.parents, other.parents):
            raise PartwiseError(f"{place}: the gold document has other sentences")
        rights = other.items
    selected, leaf, speaker, is_new = _selected(document), 0, None, True
    for at, (node, right) in enumerate(zip(nodes.items[1:], rights[1:], strict=True), 1):
        label, name = _label(node, right), node.get("speaker")
        turn = f"{name}: " if name is not None and name != speaker else ""
        speaker = speaker if name is None else name
        if nodes.is_leaf[at]:
            label = Caption("chosen") if leaf in selected else label
            yield Stretch(printable(turn + nodes.texts[leaf]), label, is_new or bool(turn))
            leaf, is_new = leaf + 1, False
        elif is_new := not (turn or label.name or label.gold):
            continue
        else:
            yield Stretch(printable(turn or "¶"), label, True)


def _selected(document: Node) -> list[Any]:
    return document["selected"] if isinstance(document.get("selected"), list) else []


def _label(node: Node, gold: Node) -> Caption:
    def names(each: Node) -> list[str]:
        label = each.get("label")
        labels = label if isinstance(label, list | tuple) else [] if label is None else [label]
        return [printable(str(one)) for one in labels]

    shown, right = names(node), names(gold)
    try:
        confidence = float(confidence_of(node))  # A spreadsheet has it as text.
    except (TypeError, ValueError, OverflowError):
        confidence = None
    differs = right and not set(map(label_text, shown)) & set(map(label_text, right))
    return Caption("|".join(shown), confidence, "|".join(right) if differs else None)
