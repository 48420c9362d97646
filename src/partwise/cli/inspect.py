"""`partwise inspect`."""

import json
from typing import Annotated

import partwise as pw
from partwise.cli.options import AsJson, SavedModel, count_option


def inspect(
    model: SavedModel,
    count: Annotated[int, count_option("How many features to list for each label.", 0, 20)] = 5,
    as_json: AsJson = False,
) -> None:
    """Show how a model was trained, and its strongest features."""
    from partwise.estimators.access import description_of
    from partwise.reports.inspection import lines_of
    from partwise.runtime.outputs import write_text

    description = description_of(pw.load(model), count)
    lines = [json.dumps(description)] if as_json else lines_of(description)
    write_text("-", (f"{line}\n" for line in lines), "utf-8")
