"""Options that several commands share."""

from typing import Annotated, Any

import typer


def _language_code(language: str | None) -> str | None:
    if language is None:
        return None
    from partwise.data.prose import language_code

    return language_code(language)


Encoding = Annotated[
    str, typer.Option(metavar="NAME", help="The encoding of every text file read or written.")
]
Jobs = Annotated[
    int | None,
    typer.Option(metavar="N", help="Cores to use (default: all cores). Results do not change."),
]
Seed = Annotated[int, typer.Option(metavar="N", min=0, help="The seed of all random choices.")]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Report no progress.")]
Column = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="The label column: upos, xpos or a number (default: upos, or else the last).",
    ),
]
Output = Annotated[str, typer.Option("--output", "-o", metavar="OUT", help="The file to write.")]
Format = Annotated[
    str | None,
    typer.Option(
        "--format",
        metavar="NAME",
        help="conllu, columns, tagged, huggingface, jsonl, json, cats, brat, sheet, fasttext, "
        "html, markdown, subtitles, text, lines or tokens (default: by the file).",
    ),
]
TextColumn = Annotated[
    str | None, typer.Option(metavar="TITLE", help="The column of a CSV or TSV that has the text.")
]
LabelColumn = Annotated[
    str | None, typer.Option(metavar="TITLE", help="The column that has the label.")
]
LabelColumns = Annotated[
    list[str] | None,
    typer.Option(metavar="TITLE", help="The column that has the label. May be repeated."),
]
MultiLabel = Annotated[
    bool, typer.Option("--multi-label", help="A document has a set of labels: price#battery.")
]
Language = Annotated[
    str | None,
    typer.Option(
        metavar="CODE",
        callback=_language_code,
        help="The language by which text is split into sentences: de.",
    ),
]
Encoder = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="A pretrained model: a folder or Hugging Face name."),
]


Tagger = Annotated[
    str | None,
    typer.Option(metavar="MODEL", help="A tagger that cuts text into words, and tags it."),
]
Unlabeled = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FILE", help="Raw text, or a folder; labels are ignored. May be repeated."
    ),
]
Plot = Annotated[
    str | None, typer.Option("--output", "-o", metavar="PLOT", help="A .png, .svg or .pdf file.")
]
RunCount = Annotated[int, typer.Option("--runs", metavar="N", min=1, help="Runs to average.")]
SavedModel = Annotated[
    str, typer.Argument(metavar="MODEL", help="A file from `partwise train`, or universal.")
]


def given(**options: Any) -> dict[str, Any]:
    """The options that were not left out."""
    return {name: value for name, value in options.items() if value is not None}
