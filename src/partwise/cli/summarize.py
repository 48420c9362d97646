"""`partwise summarize`."""

from typing import Annotated, Any

import typer

import partwise as pw
from partwise.cli.options import Encoding, Format, Language, Output, Quiet, TextColumn, given
from partwise.cli.outputs import Force, check_result_output
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError, warn_of_items
from partwise.runtime.printable import printable


def summarize(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...", help="Texts, transcripts or CSV, or a folder; or JSON Lines."
        ),
    ],
    words: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="The most words (default: the model's, or 100)."),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option("--model", metavar="MODEL", help="A file from `partwise train summarizer`."),
    ] = None,
    query: Annotated[str | None, typer.Option(metavar="TEXT", help="What to focus on.")] = None,
    output: Output = "-",
    inference: Annotated[
        str | None, typer.Option(metavar="NAME", help="greedy (the default), knapsack or exact.")
    ] = None,
    time_limit: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="For exact inference (default: 10).")
    ] = None,
    file_format: Format = None,
    text_column: TextColumn = None,
    language: Language = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Choose the sentences that say most, in their order and with their file and line.

    All the files give one summary. In JSON Lines, each line gets its own.
    """
    from partwise.data.documents import Document
    from partwise.data.formats.format import ReadOptions, Titles
    from partwise.data.formats.reading import OpenFile
    from partwise.data.formats.writing import check_name
    from partwise.runtime.files import files_in, name_of, suffix_of
    from partwise.runtime.outputs import write_text

    check_result_output(output, [*files, model], force)
    summarizer = pw.load(model) if model else pw.Summarizer()
    if not isinstance(summarizer, pw.Summarizer):
        raise PartwiseError(f"{model}: this is a {type(summarizer).__name__}, not a summarizer")
    options = given(words=words, inference=inference, time_limit=time_limit, language=language)
    summarizer.set_params(**options)
    documents, apart = [], set()
    for file in files_in(files):
        source = OpenFile.of(file, ReadOptions(encoding, file_format, Titles(text_column), "text"))
        documents += [document for block in source.all() for document in block]
        apart |= set() if source.is_empty else {source.format.name == "jsonl"}
    names = ", ".join(map(name_of, files))
    if len(apart) > 1:
        raise PartwiseError("JSON Lines get a summary a line, and texts one in all; give one kind")
    if apart != {True}:
        texts = [_sentences(each, summarizer.language) for each in documents]
        if any(texts):
            empty = [each.place for each, found in zip(documents, texts, strict=True) if not found]
            warn_of_items(empty, "there is no text", "it is left out")
        documents = [
            Document.at(names, {"children": [{"children": found} for found in texts if found]})
        ]
    if not documents:
        raise PartwiseError(f"{names}: the input is empty")
    as_documents = apart == {True} or suffix_of(output) in (".jsonl", ".json", ".csv", ".tsv")
    check_name(output, "documents" if as_documents else "plain text")
    with progress.shown(not quiet):
        summarized = summarizer.predict(documents, query=query)
    if as_documents:
        pw.write(summarized, output, encoding=encoding)
    else:
        leaves = [leaf for text in summarized[0]["children"] for leaf in text["children"]]
        write_text(output, (_line(leaves[at]) for at in summarized[0]["selected"]), encoding)


def _sentences(document: Any, language: str) -> list[dict[str, Any]]:
    """A text's sentences know their lines. Those of a row all come from that row."""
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
