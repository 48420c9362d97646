"""`partwise evaluate`."""

import json
from functools import partial
from typing import Annotated

import typer

import partwise as pw
from partwise.cli.documents import labelled_file
from partwise.cli.options import AsJson, Column, Encoding, LabelColumns, Seed, TextColumn


def evaluate(
    gold: Annotated[str, typer.Argument(metavar="GOLD", help="The file with the gold labels.")],
    predicted: Annotated[str, typer.Argument(metavar="PREDICTED", help="The file to score.")],
    as_json: AsJson = False,
    by_label: Annotated[
        bool, typer.Option("--by-label", help="Add precision, recall and F1 for each label.")
    ] = False,
    confusions: Annotated[
        bool, typer.Option("--confusions", help="Add the most often confused labels.")
    ] = False,
    against: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="Another system's predictions, to compare with by a paired bootstrap test.",
        ),
    ] = None,
    column: Column = None,
    stem: Annotated[
        bool, typer.Option("--stem", help="Reduce English words to their stems for ROUGE.")
    ] = False,
    text_column: TextColumn = None,
    label_column: LabelColumns = None,
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
) -> None:
    """Score predictions against gold labels.

    With --json, the scores are unrounded fractions.
    """
    for title in label_column or [""]:
        read = partial(labelled_file, encoding=encoding, text=text_column, label=title or None)
        scores = pw.evaluate(
            read(gold),
            read(predicted),
            column=column,
            stem=stem,
            by_label=by_label,
            confusions=confusions,
            against=read(against) if against else None,
            random_state=seed,
        )
        print(json.dumps(scores) if as_json else scores)
