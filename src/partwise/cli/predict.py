"""`partwise predict`."""

from typing import Annotated

import typer

import partwise as pw
from partwise.cli.options import Encoding, Jobs, Quiet
from partwise.runtime import progress


def predict(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A file from `partwise train`.")],
    file: Annotated[str, typer.Argument(metavar="FILE", help="The sentences to label.")],
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="OUT", help="The file to write.")
    ] = "-",
    keep: Annotated[
        bool, typer.Option("--keep", help="Keep the labels in FILE, and predict only the rest.")
    ] = False,
    jobs: Jobs = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Label a file with a model, changing only what the model predicts."""
    from partwise.runtime.files import check_output

    check_output(output, [model, file])
    estimator = pw.load(model).set_params(n_jobs=jobs)
    with progress.shown(not quiet):
        predicted = estimator.predict(pw.read(file, encoding=encoding), keep=keep)
    pw.write(predicted, output, encoding=encoding)
