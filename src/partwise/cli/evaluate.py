"""`partwise evaluate`."""

import json
from typing import Annotated

import typer

import partwise as pw
from partwise.cli.options import Column, Encoding, LabelColumn, TextColumn


def evaluate(
    gold: Annotated[str, typer.Argument(metavar="GOLD", help="The right labels.")],
    predicted: Annotated[str, typer.Argument(metavar="PREDICTED", help="The labels to score.")],
    as_json: Annotated[
        bool, typer.Option("--json", help="Print unrounded fractions as JSON.")
    ] = False,
    column: Column = None,
    stem: Annotated[
        bool, typer.Option("--stem", help="Reduce English words to their stems for ROUGE.")
    ] = False,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Score predictions against gold labels."""
    truth, guess = (
        pw.read(file, encoding=encoding, text_column=text_column, label_column=label_column)
        for file in (gold, predicted)
    )
    scores = pw.evaluate(truth, guess, column=column, stem=stem)
    print(json.dumps(scores) if as_json else scores)
