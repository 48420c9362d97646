"""`partwise reproduce`."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any

import typer

import partwise as pw
from partwise.cli.options import AsJson, Encoding, Jobs, Plot, RunCount, Seed, Unlabeled
from partwise.runtime import progress
from partwise.runtime.printable import printable_lines

if TYPE_CHECKING:
    from partwise.experiments.rows import Line
    from partwise.experiments.short_sentences import Split

app = typer.Typer(
    help="Rerun the experiments of Daumé (2009) on unsupervised Searn.\n\n"
    "Results are printed beside the published ones. With --json, each row is one line of JSON.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Treebank = Annotated[str, typer.Argument(metavar="TREEBANK", help="CoNLL-U or CoNLL-X with trees.")]
Test = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="Trees to test on (default: every tenth is held out)."),
]
MaxWords = Annotated[
    int, typer.Option(metavar="N", min=2, max=20, help="Leave out sentences of more than N words.")
]

_FIGURE3_PLOT = "figure3.png"
# The values that the paper's text states. It gives no table for this figure.
_FIGURE3: dict[str, list[tuple[float, float]]] = {
    "supervised": [(5182, 81.6)],
    "semi-supervised": [(5, 70)],
    "unsupervised, the paper's context": [(5182, 45.4)],
}


@app.command()
def table1(runs: RunCount = 10, seed: Seed = 0, jobs: Jobs = None, as_json: AsJson = False) -> None:
    """Compare EM and Searn on synthetic HMM data."""
    from partwise.experiments import markov
    from partwise.tools.runs import Runs

    _print(markov.table1(Runs(runs, seed, jobs)), as_json)


@app.command()
def table2(
    treebank: Treebank,
    test: Test = None,
    unlabeled: Unlabeled = None,
    max_words: MaxWords = 10,
    runs: RunCount = 10,
    seed: Seed = 0,
    jobs: Jobs = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Compare unsupervised parsers on short sentences."""
    from partwise.experiments import parsing
    from partwise.tools.runs import Runs

    split = _split(treebank, test, unlabeled, max_words, encoding)
    _print(parsing.table2(split, Runs(runs, seed, jobs)), as_json)


@app.command()
def figure3(
    treebank: Treebank,
    output: Plot = _FIGURE3_PLOT,
    test: Test = None,
    unlabeled: Unlabeled = None,
    max_words: MaxWords = 10,
    runs: RunCount = 10,
    seed: Seed = 0,
    jobs: Jobs = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Tabulate and plot Searn's accuracy by number of trees."""
    from partwise.experiments import parsing
    from partwise.reports.curves import can_plot, check_can_plot, check_plot_name, plot_curves
    from partwise.tools.runs import Runs

    check_plot_name(output := str(output))
    if output != _FIGURE3_PLOT:
        check_can_plot()
    split = _split(treebank, test, unlabeled, max_words, encoding)
    curves: dict[str, dict[int, list[float]]] = {}
    for point in _print(parsing.figure3(split, Runs(runs, seed, jobs)), as_json):
        curves.setdefault(point["curve"], {})[point["size"]] = point["test"]["runs"]
    if not can_plot():
        progress.notice("For a plot too, install the extra plots.")
        return
    labels = ("trees (for unsupervised: sentences without trees)", "heads right, %")
    plot_curves(curves, _FIGURE3, labels, output)
    progress.notice(f"Wrote {output}.")


@app.command("em-equivalence")
def em_equivalence(
    runs: RunCount = 10, seed: Seed = 0, jobs: Jobs = None, as_json: AsJson = False
) -> None:
    """Check that Searn equals EM on a multinomial mixture."""
    from partwise.experiments import equivalence
    from partwise.tools.runs import Runs

    _print(equivalence.em_equivalence(Runs(runs, seed, jobs)), as_json)


def _split(
    treebank: str, test: str | None, unlabeled: list[str] | None, longest: int, encoding: str
) -> "Split":
    from partwise.experiments.short_sentences import Split

    train, *raw = (pw.read(file, encoding=encoding) for file in (treebank, *(unlabeled or [])))
    return Split.of(train, pw.read(test, encoding=encoding) if test else None, raw, longest)


def _print(lines: Iterable["Line"], as_json: bool) -> list[dict[str, Any]]:
    """Print each line as soon as it is known, and return the data of the rows."""
    rows = []
    for line in lines:
        if not isinstance(line, str):
            rows.append(line.data)
            print(json.dumps(line.data) if as_json else printable_lines(line.text), flush=True)
        elif not as_json:
            print(printable_lines(line), flush=True)
    return rows
