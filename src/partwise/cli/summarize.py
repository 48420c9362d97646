"""`partwise summarize`."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import typer

import partwise as pw
from partwise.cli.options import Encoding, Format, Language, Output, Quiet, TextColumn, Words, given
from partwise.cli.outputs import Force, check_result_output
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError, warn_of_items
from partwise.runtime.printable import printable


def summarize(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...", help="Texts, transcripts, CSV files, folders or JSON Lines."
        ),
    ],
    words: Words = None,
    model: Annotated[
        str | None,
        typer.Option("--model", metavar="MODEL", help="A file from `partwise train summarizer`."),
    ] = None,
    query: Annotated[
        str | None, typer.Option(metavar="TEXT", help="A topic or question to focus on.")
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(metavar="TITLE", help="Write one summary for each value in this column."),
    ] = None,
    output: Output = "-",
    inference: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="How to search for the best sentences: greedy (the default), knapsack or exact.",
        ),
    ] = None,
    time_limit: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            help="The time that exact inference may take for a summary (default: 10).",
        ),
    ] = None,
    file_format: Format = None,
    text_column: TextColumn = None,
    language: Language = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Summarize texts by extracting their key sentences.

    The sentences are printed in their original order, each with its file and line. All the files
    together get one summary, except that each line of JSON Lines, or each group of --by, gets its
    own.
    """
    from partwise.cli.grouping import grouped
    from partwise.data.formats.format import ReadOptions, Titles
    from partwise.data.formats.reading import OpenFile
    from partwise.data.formats.writing import check_name
    from partwise.estimators.access import summaries_of
    from partwise.runtime.files import files_in, name_of, suffix_of
    from partwise.runtime.outputs import write_text

    check_result_output(output, [*files, model], force)
    summarizer = pw.load(model) if model else pw.Summarizer()
    if not isinstance(summarizer, pw.Summarizer):
        raise PartwiseError(f"{model}: this is a {type(summarizer).__name__}, not a summarizer")
    options = given(words=words, inference=inference, time_limit=time_limit, language=language)
    summarizer.set_params(**options)
    documents, are_jsonl = [], set()
    for file in files_in(files):
        source = OpenFile.of(file, ReadOptions(encoding, file_format, Titles(text_column), "text"))
        documents += [document for block in source.all() for document in block]
        are_jsonl |= set() if source.is_empty else {source.format.name == "jsonl"}
    names = ", ".join(map(name_of, files))
    if len(are_jsonl) > 1 and by is None:
        raise PartwiseError(
            "JSON Lines get one summary for each line, and other files one in all; give one kind"
        )
    is_sheet = suffix_of(output) in (".csv", ".tsv")
    as_documents = is_sheet or suffix_of(output) in (".jsonl", ".json")
    headings = [""]
    if by is not None and documents:
        title, groups = grouped(documents, by, names)
        documents, headings = [], []
        for value, rows in groups.items():
            name = f"{title}: {value or '(empty)'}"
            documents.append(_joined(rows, f"{names}, {name}", summarizer.language))
            headings.append(f"{name} ({len(rows):,} row{'s' * (len(rows) > 1)})")
            documents[-1] |= {"group": value, "rows": len(rows)}
    elif are_jsonl == {True}:
        as_documents = True
    else:
        documents = [_joined(documents, names, summarizer.language)]
    if not documents:
        raise PartwiseError(f"{names}: the input is empty")
    check_name(output, "documents" if as_documents else "plain text")
    with progress.shown(not quiet):
        summarized, sentences = summaries_of(summarizer, documents, query)
    if by is not None and is_sheet:
        pw.write(_rows(summarized, title), output, encoding=encoding)
    elif as_documents:
        pw.write(summarized, output, encoding=encoding)
    else:
        write_text(output, _lines(headings, summarized, sentences), encoding)


def _joined(documents: Sequence[Any], place: str, language: str) -> Any:
    """One document, with a child for each of these."""
    from partwise.data.documents import Document

    texts = [_leaves(each) if _is_split(each) else _sentences(each, language) for each in documents]
    if any(texts):
        empty = [each.place for each, found in zip(documents, texts, strict=True) if not found]
        warn_of_items(empty, "there is no text", "it is left out")
    return Document.at(place, {"children": [{"children": found} for found in texts if found]})


def _rows(groups: Sequence[Any], title: str) -> list[Any]:
    """A sheet always has a text column, and here it holds the summaries."""
    from partwise.data.documents import Document, Sheet

    sheet = Sheet(",", {"group": title, "rows": "rows", "text": "summary"})
    cells = ({"group": g["group"], "rows": g["rows"], "text": g["summary"]} for g in groups)
    return [Document.at("", row, sheet) for row in cells]


def _lines(headings: Sequence[str], documents: Sequence[Any], summaries: Any) -> Iterator[str]:
    for at, (heading, document) in enumerate(zip(headings, documents, strict=True)):
        if heading:
            yield "\n" * bool(at) + printable(heading) + "\n"
        leaves = [leaf for text in document["children"] for leaf in text["children"]]
        for sentence in summaries[at]:
            yield _line(leaves[sentence.leaves[0]] | {"text": sentence.text})


def _is_split(document: Any) -> bool:
    return isinstance(document.get("children"), list) or not isinstance(document.get("text"), str)


def _leaves(document: Any) -> list[dict[str, Any]]:
    """The sentences of a JSON Lines document that is split already."""
    from partwise.data.nodes import Nodes

    nodes, source = (
        Nodes.of([document], reads_html=True),
        ":".join(document.place.rsplit(", line ", 1)),
    )
    return [
        {"text": text, "source": source}
        | {key: str(leaf[key]) for key in ("speaker", "time") if leaf.get(key)}
        for leaf, text in zip(nodes.leaves, nodes.texts, strict=True)
        if text.strip()
    ]


def _sentences(document: Any, language: str) -> list[dict[str, Any]]:
    """A document's sentences, each with its source: its own line in a text, or else its row."""
    from partwise.data.markup import prose_of
    from partwise.data.prose import leaves

    name, is_row, line = document.place.rpartition(", line ")
    if not is_row:
        return leaves(prose_of(document["text"]), language, document.place)
    speaker = next((value for key, value in document.items() if key.lower() == "speaker"), "")
    origin = {"source": f"{name}:{line}"} | ({"speaker": speaker} if speaker else {})
    return [leaf | origin for leaf in leaves(prose_of(document["text"]), language)]


def _line(leaf: dict[str, Any]) -> str:
    time = f"[{leaf['time']}] " if "time" in leaf else ""
    said = ": ".join(leaf[key] for key in ("speaker", "text") if key in leaf)
    return printable(f"{leaf['source']}: {time}{said}") + "\n"
