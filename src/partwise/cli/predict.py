"""`partwise predict`."""

from typing import Annotated

import typer

import partwise as pw
from partwise.cli.options import Encoding, Jobs, Quiet
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError


def predict(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A file from `partwise train`.")],
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="The sentences or documents to label.")
    ],
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="OUT", help="The file to write.")
    ] = "-",
    keep: Annotated[
        bool, typer.Option("--keep", help="Keep the labels in FILE, and predict only the rest.")
    ] = False,
    k_best: Annotated[
        int | None,
        typer.Option(metavar="K", min=1, help="Write each sentence K times, best labels first."),
    ] = None,
    confidence: Annotated[
        bool, typer.Option("--confidence", help="Add each label's probability.")
    ] = False,
    jobs: Jobs = None,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Label a file with a model, changing only what the model predicts."""
    from partwise.data.formats import read_documents
    from partwise.runtime.files import check_output

    if k_best and confidence:
        raise PartwiseError("--k-best gives each alternative's probability; drop --confidence")
    check_output(output, [model, file])
    estimator = pw.load(model).set_params(n_jobs=jobs)
    with progress.shown(not quiet):
        if type(estimator).__name__ == "Clusterer":
            if keep or k_best:
                raise PartwiseError("a clusterer takes neither --keep nor --k-best")
            predicted = estimator.predict(read_documents(file, encoding), confidence=confidence)
        elif k_best:
            lists = estimator.predict_k_best(pw.read(file, encoding=encoding), k_best, keep=keep)
            predicted = [sentence for alternatives in lists for sentence, _ in alternatives]
        else:
            corpus = pw.read(file, encoding=encoding)
            predicted = estimator.predict(corpus, keep=keep, confidence=confidence)
    pw.write(predicted, output, encoding=encoding)
