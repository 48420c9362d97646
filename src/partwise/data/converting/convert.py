"""The targets of a conversion, and the way to each from sentences, entities or documents."""

import io
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from partwise.data.annotated import annotated_texts, have_entities
from partwise.data.converting.entities import (
    note_guesses,
    other_keys,
    reshaped,
    table_of_texts,
    texts_of_table,
)
from partwise.data.converting.losses import Losses
from partwise.data.converting.sentences import as_columns, as_treebank, is_numbering, without_lines
from partwise.data.corpus import as_table
from partwise.data.documents import Document, has_labels
from partwise.data.entity_shapes import EntityShape
from partwise.data.formats.brat import write_brat
from partwise.data.formats.format import Format, ReadOptions
from partwise.data.formats.reading import read_all
from partwise.data.formats.registry import format_named
from partwise.data.gold_texts import gold_texts
from partwise.data.label_studio import is_task
from partwise.data.table import FileStyle, Table, column_name
from partwise.runtime.errors import PartwiseError, check_choice
from partwise.runtime.files import suffix_of
from partwise.runtime.outputs import is_stream, write_text


class Conversion(NamedTuple):
    """A file of some `format`, in which any entities have this `shape`."""

    name: str
    format: str
    suffixes: tuple[str, ...]
    shape: EntityShape | None = None

    @property
    def holds_texts(self) -> bool:
        return format_named(self.format).content == "documents"


# A file name extension selects the first target that lists it.
_TARGETS = [
    Conversion("columns", "columns", (".conll", ".tsv", ".csv", ".iob", ".bio", ".txt")),
    Conversion("conllu", "conllu", (".conllu", ".conll", ".tsv", ".cupt", ".conllup")),
    Conversion("tagged", "tagged", (".iob",)),
    Conversion("jsonl", "jsonl", (".jsonl", ".json"), EntityShape()),
    Conversion("huggingface", "huggingface", (".jsonl", ".json")),
    Conversion("doccano", "jsonl", (".jsonl", ".json"), EntityShape("label", "triples")),
    Conversion("prodigy", "jsonl", (".jsonl",), EntityShape("spans", "prodigy")),
    Conversion("label-studio", "json", (".json",), EntityShape("annotations", "task")),
    Conversion("json", "json", (".json",), EntityShape()),
    Conversion("sheet", "sheet", (".csv", ".tsv"), EntityShape()),
    Conversion("fasttext", "fasttext", ()),
    Conversion("brat", "brat", (".ann",), EntityShape()),
]
_BY_NAME = {each.name: each for each in _TARGETS}
_FOREIGN = (".xlsx", ".xls", ".ods", ".html", ".xml", ".pdf", ".pw", ".spacy", ".parquet")


def check_target(name: str | None, output: str) -> None:
    suffix = suffix_of(output)
    promised = [each.name for each in _TARGETS if suffix in each.suffixes]
    if name is None and not promised:
        raise PartwiseError(f"{output}: this name does not tell the format; give one with --to")
    check_choice("--to", name, [None, *_BY_NAME])
    if name and suffix != ".txt" and name not in promised and (promised or suffix in _FOREIGN):
        raise PartwiseError(f"{output}: this name does not agree with --to {name}; change one")
    if name == "brat" and is_stream(output):
        raise PartwiseError("brat has two files for each text; name a folder with -o")


def target_for(name: str | None, output: str, items: Any) -> Conversion:
    """The format that `name` or the output's extension asks for. The data breaks any tie."""
    if name:
        return _BY_NAME[name]
    suffix, is_table = suffix_of(output), not isinstance(items, list)
    if suffix == ".jsonl" and is_table:
        return _BY_NAME["huggingface"]
    if suffix == ".json":
        return _BY_NAME["label-studio" if is_table or have_entities(items) else "json"]
    if suffix in (".csv", ".tsv") and not (is_table or have_entities(items)):
        return _BY_NAME["sheet"]
    return next(each for each in _TARGETS if suffix in each.suffixes)


def converted(
    items: Any, target: Conversion, source: str, language: str, accepts_losses: bool
) -> tuple[Any, type[Format]]:
    """The converted sentences or documents, and the format that writes them."""
    if not len(items):
        raise PartwiseError(f"{source}: there is nothing to convert")
    losses, found = Losses(), None
    if not target.holds_texts:
        if isinstance(items, list):
            texts = annotated_texts(items, source, guesses=True)
            # Labels would claim that the texts which nobody has reached have no entities.
            pairs = zip(texts, gold_texts(texts), strict=True)
            texts = [each if each.entities else gold for each, gold in pairs]
            table = table_of_texts(texts, language, losses)
            table = table if table.has("column2") else table.without_columns(["column2"])
        else:
            table = as_table(items)
        found = _sentences(replace(table, name=source), target, losses)
    documents = [] if found else _documents(items, target, source, losses)
    losses.settle(target.name, accepts_losses)
    return found or documents, format_named(target.format)


def write_converted(items: Any, format: type[Format], output: str, encoding: str) -> None:
    """Write what `converted` has returned. brat alone takes several files."""
    if format.name == "brat":
        write_brat(items, output, encoding)
    else:
        write_text(output, format.render(items, suffix_of(output), encoding), encoding)


def _sentences(table: Table, target: Conversion, losses: Losses) -> Table:
    if not table.size:
        raise PartwiseError(f"{table.name}: there are no words to convert")
    if target.name == "conllu":
        return _readable(as_treebank(table, losses), target)
    table = as_columns(table, losses)
    if target.name == "columns":
        # Most programs expect no header above a word and its label.
        titles = {} if table.style.is_json and len(table.columns) < 3 else table.titles
        style = table.style._replace(joiner="", is_json=False)
        return _readable(replace(table, separator="\t", titles=titles, style=style), target)
    unread = [name for name in table.columns if name not in table.fields]
    kept = [*table.fields, *(name for name in unread if not is_numbering(table, name))]
    table = replace(
        without_lines(table, losses, ()),
        columns={column_name(at + 1): table.columns[name] for at, name in enumerate(kept)},
        titles={column_name(at + 1): table.titles[n] for at, n in enumerate(kept) if table.titles},
        style=FileStyle(joiner=table.style.joiner or "|"),
    )
    return _readable(table, target)


def _readable(table: Table, target: Conversion) -> Table:
    """Refuse a table that does not read back the same, as when a word contains the separator."""
    with warnings.catch_warnings(action="ignore"):
        try:
            text = "".join(format_named(target.format).render(table, "", "utf-8"))
            again = as_table(read_all([io.StringIO(text)], ReadOptions(format=target.format)))
        except PartwiseError:
            again = table.take(table.offsets[:0])
    rows, others = (
        list(zip(t.positions(), *(sorted(c.strings() for c in t.columns.values())), strict=True))
        for t in (table, again)
    )
    if rows != others:
        odd = table.columns["form"].integers(lambda word: len(word.split()) != 1 or word[0] == "#")
        raise PartwiseError(
            f"{table.place(int(odd.argmax())) if odd.any() else table.name}: as {target.name}, "
            "these words and labels would not be read back as they are; choose --to huggingface"
        )
    return table


def _documents(items: Any, target: Conversion, source: str, losses: Losses) -> list[Document]:
    if not isinstance(items, list):
        texts = list(texts_of_table(as_columns(as_table(items), losses), losses))
    elif have_entities(items) or is_task(items[0]) or target.shape not in (None, EntityShape()):
        texts = annotated_texts(items, source, guesses=True)
    elif target.name == "brat":
        texts = annotated_texts(items, source)
    else:
        return _flat(items, target, losses)
    if not target.shape:
        raise PartwiseError(f"{source}: {target.name} holds labels of whole texts, and no others")
    if target.name == "brat":
        if all(each.document.format == "brat" for each in texts):
            return [each.document for each in texts]
        for each in texts:
            note_guesses(each, losses)
            for key in other_keys(each, losses).keys() - {"id", "source"}:
                losses.add(f"the key {key!r}", each.document.place)
    # Only these two say of a text without entities whether it was annotated.
    tells = target.shape.style in ("task", "prodigy") and any(each.entities for each in texts)
    gold = gold_texts(texts) if tells and not any(each.is_guessed for each in texts) else []
    are_done = [each.entities is not None for each in gold] or [False] * len(texts)
    return [
        reshaped(t, target.shape, losses, done) for t, done in zip(texts, are_done, strict=True)
    ]


def _flat(documents: Sequence[Document], target: Conversion, losses: Losses) -> list[Document]:
    """Documents without entities. Only JSON holds their children."""
    for each in documents if target.name in ("sheet", "fasttext") else ():
        children: Sequence[Mapping[str, Any]] = each.get("children") or ()
        if has_labels({"children": children}) or any(set(child) - {"text"} for child in children):
            losses.add("the labels and other keys of sentences", each.place)
        if target.name == "fasttext":
            for key in (k for k in each if k not in ("text", "label", "children", "cats")):
                if each[key] not in (None, ""):
                    losses.add(f"the key {key!r}", each.place)
            if "\n" in (each.get("text") or ""):
                losses.add("line ends inside a text", each.place)
    return [_without_cats(each) for each in documents]


def _without_cats(document: Document) -> Document:
    """Drop spaCy's "cats", which "label" repeats, unless they hold probabilities."""
    if document.format == "cats" and set(document.get("cats", {}).values()) <= {0, 1}:
        document.pop("cats", None)
    return document
