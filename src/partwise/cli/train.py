"""`partwise train`."""

import time
from typing import TYPE_CHECKING, Annotated

import typer

import partwise as pw
from partwise.cli.options import Encoding, Jobs, Quiet, Seed
from partwise.runtime import progress

if TYPE_CHECKING:
    from partwise.data.corpus import Corpus

app = typer.Typer(help="Train a model.", no_args_is_help=True, rich_markup_mode=None)

Model = Annotated[str, typer.Option("--output", "-o", metavar="MODEL", help="The file to write.")]
Dev = Annotated[
    str | None, typer.Option(metavar="FILE", help="Labelled sentences that decide when to stop.")
]
Iterations = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, help="Passes over the data (default: by the data)."),
]


@app.command()
def parser(
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE...", help="CoNLL-U or CoNLL-X, with all, some or no heads."),
    ],
    output: Model,
    unlabeled: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Tagged text; any heads are ignored. May be repeated."),
    ] = None,
    dev: Dev = None,
    learner: Annotated[str, typer.Option(metavar="NAME", help="auto or searn.")] = "auto",
    features: Annotated[
        str, typer.Option(metavar="NAME", help="auto, paper (tags only) or rich.")
    ] = "auto",
    prior: Annotated[
        str, typer.Option(metavar="NAME", help="auto or none. Neither uses linguistic rules.")
    ] = "auto",
    iterations: Iterations = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Train a dependency parser from all, few or no trees."""
    from partwise.runtime.files import check_output

    started = time.perf_counter()
    check_output(output, [*files, *(unlabeled or []), dev])
    model = pw.Parser(
        learner=learner,
        features=features,
        prior=prior,
        iterations=iterations,
        random_state=seed,
        n_jobs=jobs,
    )
    with progress.shown(not quiet):
        model.fit(
            _read_all(files, encoding),
            unlabeled=_read_all(unlabeled, encoding) if unlabeled else None,
            dev=pw.read(dev, encoding=encoding) if dev else None,
        )
        model.save(output)
        progress.say(f"Wrote {output} after {time.perf_counter() - started:.1f} s.")


def _read_all(files: list[str], encoding: str) -> "Corpus":
    first, *rest = (pw.read(file, encoding=encoding) for file in files)
    return sum(rest, first)
