"""`partwise show`."""

import os
import sys
from functools import partial
from typing import Annotated

import typer

import partwise as pw
from partwise.cli.documents import labelled_file
from partwise.cli.options import (
    Column,
    Encoding,
    LabelColumn,
    TextColumn,
    count_option,
    output_option,
)
from partwise.cli.outputs import Force, check_result_output
from partwise.runtime.errors import PartwiseError, check_choice


def show(
    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE", help="Trees, tags, entities, or labelled or summarized documents."
        ),
    ],
    output: Annotated[
        str, output_option("The .html, .svg or .txt file to write, or - for standard output.")
    ] = "-",
    gold: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Gold labels. Differences from them are marked."),
    ] = None,
    count: Annotated[
        int | None, count_option("How many sentences or documents to show (default: all).")
    ] = None,
    style: Annotated[
        str | None,
        typer.Option(
            "--as",
            "--to",
            metavar="NAME",
            help="The output format: text, svg or html (default: from OUT's extension).",
        ),
    ] = None,
    column: Column = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
) -> None:
    """Draw trees and labels in the terminal, as SVG or as HTML."""
    from partwise.data.formats.writing import is_name_for_data
    from partwise.reports.picture import STYLES, SUFFIXES, style_for
    from partwise.runtime.files import suffix_of
    from partwise.runtime.outputs import is_stream, write_text

    style = style or ("text" if is_stream(output) else style_for(output))
    check_choice("--as", style, STYLES)
    implies_format = suffix_of(output) in SUFFIXES.keys() - {".txt"} or is_name_for_data(output)
    if implies_format and style_for(output) != style:
        raise PartwiseError(f"{output}: this name does not agree with --as {style}; change one")
    check_result_output(output, [file, gold], force)
    read = partial(labelled_file, encoding=encoding, text=text_column, label=label_column)
    picture = pw.show(read(file), gold=read(gold) if gold else None, column=column, n=count)
    if output == "-" and sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        print(picture.drawn(style, coloured=True), end="")  # `write_text` would drop the colours.
    else:
        write_text(output, [picture.drawn(style)], "utf-8")
