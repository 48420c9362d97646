"""`partwise audit`."""

import json
from typing import Annotated

import typer

import partwise as pw
from partwise.cli.options import (
    AsJson,
    Encoding,
    Format,
    Jobs,
    LabelColumn,
    Language,
    Quiet,
    Seed,
    TextColumn,
    count_option,
)
from partwise.runtime import progress
from partwise.runtime.printable import printable


def audit(
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE...", help="Trees, tags, entities or labelled documents."),
    ],
    count: Annotated[int | None, count_option("How many to list (default: all).")] = None,
    column: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Check only this column, such as xpos, head or 3."),
    ] = None,
    as_json: AsJson = False,
    file_format: Format = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    language: Language = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """List the likeliest errors in annotation, by cross-validation."""
    from partwise.data.formats.format import ReadOptions, Titles
    from partwise.data.formats.reading import read_all
    from partwise.data.label_columns import labelled_by

    reading = ReadOptions(encoding, file_format, Titles(text_column, label_column))
    items = labelled_by(read_all(files, reading), label_column)
    with progress.shown(not quiet):
        found = pw.audit(
            items, column=column, language=language or "en", random_state=seed, n_jobs=jobs
        )[:count]
        if not found:
            progress.say("The models agree with every label.")
    if as_json:
        print(json.dumps([each._asdict() for each in found], indent=1))
    elif found:
        rows = [found[0]._fields, *(list(map(_cell, each)) for each in found)]
        widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
        for row in rows:
            print(printable("  ".join(map(str.ljust, row, widths)).rstrip()))


def _cell(value: object) -> str:
    return f"{value:.3g}" if isinstance(value, float) else "" if value is None else str(value)
