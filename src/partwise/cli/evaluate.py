"""`partwise evaluate`."""

import json
from typing import Annotated

import typer

import partwise as pw
from partwise.cli.options import Column, Encoding


def evaluate(
    gold: Annotated[str, typer.Argument(metavar="GOLD", help="The right labels.")],
    predicted: Annotated[str, typer.Argument(metavar="PREDICTED", help="The labels to score.")],
    as_json: Annotated[
        bool, typer.Option("--json", help="Print unrounded fractions as JSON.")
    ] = False,
    column: Column = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Score predictions against gold labels."""
    truth, guess = pw.read(gold, encoding=encoding), pw.read(predicted, encoding=encoding)
    scores = pw.evaluate(truth, guess, column=column)
    print(json.dumps(scores) if as_json else scores)
