"""`partwise show`."""

import os
import sys
from functools import partial
from typing import Annotated

import typer

import partwise as pw
from partwise.cli.documents import labelled_file
from partwise.cli.options import Column, Encoding, LabelColumn, TextColumn
from partwise.cli.outputs import Force, check_result_output
from partwise.runtime.errors import PartwiseError, check_choice


def show(
    file: Annotated[
        str,
        typer.Argument(metavar="FILE", help="Trees, tags, or labelled or summarized documents."),
    ],
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="OUT", help="An .html, .svg or .txt file.")
    ] = "-",
    gold: Annotated[
        str | None, typer.Option(metavar="FILE", help="The right labels, to mark differences.")
    ] = None,
    count: Annotated[
        int | None, typer.Option("-n", metavar="N", min=1, help="Show only the first N.")
    ] = None,
    style: Annotated[
        str | None,
        typer.Option("--as", metavar="NAME", help="text, svg or html (default: by OUT)."),
    ] = None,
    column: Column = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
) -> None:
    """Draw labels in the terminal, as SVG, or as one HTML page."""
    from partwise.data.formats.writing import is_name_for_data
    from partwise.reports.picture import STYLES, SUFFIXES, style_for
    from partwise.runtime.files import suffix_of
    from partwise.runtime.outputs import is_stream, write_text

    style = style or ("text" if is_stream(output) else style_for(output))
    check_choice("--as", style, STYLES)
    promises = suffix_of(output) in SUFFIXES.keys() - {".txt"} or is_name_for_data(output)
    if promises and style_for(output) != style:
        raise PartwiseError(f"{output}: this name does not agree with --as {style}; change one")
    check_result_output(output, [file, gold], force)
    read = partial(labelled_file, encoding=encoding, text=text_column, label=label_column)
    picture = pw.show(read(file), gold=read(gold) if gold else None, column=column, n=count)
    if output == "-" and sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        print(picture.drawn(style, coloured=True), end="")  # `write_text` would drop the colours.
    else:
        write_text(output, [picture.drawn(style)], "utf-8")
