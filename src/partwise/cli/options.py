"""Options that several commands share."""

from typing import Annotated

import typer

Encoding = Annotated[
    str, typer.Option(metavar="NAME", help="The encoding of every text file read or written.")
]
Jobs = Annotated[
    int | None,
    typer.Option(metavar="N", help="Threads to use (default: all cores). Results do not change."),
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
