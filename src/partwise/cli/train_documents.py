"""`partwise train classifier`, `summarizer` and `clusterer`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import partwise as pw
from partwise.cli.documents import raw_documents
from partwise.cli.options import (
    Competitors,
    Dev,
    Encoder,
    Encoding,
    Format,
    Iterations,
    Jobs,
    LabelColumns,
    Language,
    ModelOutput,
    MultiLabel,
    Quiet,
    Regularization,
    Resume,
    Seed,
    TextColumn,
    Unlabeled,
    Words,
    given,
    learner_option,
)
from partwise.cli.outputs import Force
from partwise.cli.training import saving
from partwise.runtime.errors import PartwiseError


def classifier(
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE...", help="JSON Lines, or CSV or TSV with a header."),
    ],
    output: ModelOutput,
    unlabeled: Unlabeled = None,
    multi_label: MultiLabel = False,
    dev: Dev = None,
    learner: Annotated[str, learner_option("auto, crf, perceptron, mira, ssvm or m3n")] = "auto",
    joint: Annotated[
        bool,
        typer.Option(
            "--joint/--separate",
            help="Label a document and its sentences jointly, or each on its own.",
        ),
    ] = True,
    encoder: Encoder = None,
    language: Language = None,
    file_format: Format = None,
    text_column: TextColumn = None,
    label_column: LabelColumns = None,
    regularization: Regularization = None,
    k: Competitors = None,
    iterations: Iterations = None,
    resume: Resume = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Train a classifier of documents and their sentences.

    The labels may be on the documents, on their sentences, or on both.
    """
    from partwise.data.label_columns import OWN, has_key
    from partwise.training.classifying.label_sets import why_no_categories

    columns = label_column or []
    # The model must find a folder again from wherever it is used.
    encoder = str(Path(encoder).resolve()) if encoder and Path(encoder).is_dir() else encoder
    model = pw.DocumentClassifier(
        learner=learner,
        joint=joint,
        multi_label=multi_label,
        label_columns=columns if len(columns) > 1 else None,
        encoder=encoder,
        C=regularization,
        k=k,
        iterations=iterations,
        random_state=seed,
        n_jobs=jobs,
        **given(language=language),
    )
    only = columns[0] if len(columns) == 1 else None
    reading = ("text", encoding, file_format, text_column, only)
    with saving(model, output, [*files, dev, *(unlabeled or [])], quiet, force, resume, reading):
        documents = _read_all(files, *reading)
        if only and has_key(documents, only):
            model.set_params(label_columns=columns)
        for column in [] if force or multi_label else model.label_columns or [OWN]:
            if cause := why_no_categories(documents, column):
                raise PartwiseError(f"{', '.join(files)}: {cause}, or say --force")
        model.fit(
            documents,
            unlabeled=raw_documents(unlabeled or [], encoding, text_column),
            dev=_read_all([dev], *reading) if dev else None,
        )


def summarizer(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...", help='JSON Lines, with reference summaries under "references".'
        ),
    ],
    output: ModelOutput,
    words: Words = None,
    dev: Dev = None,
    learner: Annotated[str, learner_option("auto or mira")] = "auto",
    language: Language = None,
    regularization: Regularization = None,
    iterations: Iterations = None,
    resume: Resume = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Train a summarizer on reference summaries, for ROUGE."""
    model = pw.Summarizer(
        words=words,
        learner=learner,
        C=regularization,
        iterations=iterations,
        random_state=seed,
        n_jobs=jobs,
        **given(language=language),
    )
    reading = ("text", encoding, "jsonl")
    with saving(model, output, [*files, dev], quiet, force, resume, reading):
        model.fit(_read_all(files, *reading), dev=_read_all([dev], *reading) if dev else None)


def clusterer(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...", help="JSON Lines, CSV, or text with one document on each line."
        ),
    ],
    output: ModelOutput,
    clusters: Annotated[
        int,
        typer.Option(
            "--clusters", "--classes", metavar="N", min=2, help="How many clusters to find."
        ),
    ] = 8,
    learner: Annotated[str, learner_option("auto, em or searn")] = "auto",
    iterations: Iterations = 50,
    file_format: Format = None,
    text_column: TextColumn = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Group documents by their words, without labels."""
    model = pw.Clusterer(
        n_clusters=clusters, learner=learner, iterations=iterations, random_state=seed, n_jobs=jobs
    )
    with saving(model, output, files, quiet, force):
        model.fit(_read_all(files, "lines", encoding, file_format, text_column))


def _read_all(
    files: list[str],
    plain: str,
    encoding: str,
    file_format: str | None,
    text_column: str | None = None,
    label_column: str | None = None,
) -> Any:
    from partwise.data.formats.format import ReadOptions, Titles
    from partwise.data.formats.reading import read_all

    return read_all(
        files, ReadOptions(encoding, file_format, Titles(text_column, label_column), plain)
    )
