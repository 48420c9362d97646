"""`partwise inspect`."""

import json
from typing import Annotated

import typer

import partwise as pw
from partwise.cli.options import SavedModel


def inspect(
    model: SavedModel,
    count: Annotated[
        int, typer.Option("-n", metavar="N", min=0, max=20, help="Features for each label.")
    ] = 5,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Tell how a model was trained, and its strongest features."""
    from partwise.estimators.access import description_of
    from partwise.reports.inspection import lines_of
    from partwise.runtime.outputs import write_text

    description = description_of(pw.load(model), count)
    lines = [json.dumps(description)] if as_json else lines_of(description)
    write_text("-", (f"{line}\n" for line in lines), "utf-8")
