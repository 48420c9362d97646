"""Options that several commands share."""

from typing import Annotated, Any

import typer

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
        help="conllu, columns, jsonl, sheet, text or lines (default: by the file).",
    ),
]
TextColumn = Annotated[
    str | None, typer.Option(metavar="TITLE", help="The column of a CSV or TSV that has the text.")
]
LabelColumn = Annotated[
    str | None, typer.Option(metavar="TITLE", help="The column of a CSV or TSV that has the label.")
]
Language = Annotated[
    str | None,
    typer.Option(metavar="CODE", help="The language by which text is split into sentences: de."),
]
Encoder = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="An ONNX sentence encoder: a folder or Hugging Face name."),
]


def given(**options: Any) -> dict[str, Any]:
    """The options that were not left out."""
    return {name: value for name, value in options.items() if value is not None}
