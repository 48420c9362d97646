"""`partwise train pipeline`."""

from typing import Annotated

import typer

import partwise as pw
from partwise.cli.options import Encoding, Format, Jobs, Language, Quiet, Seed, Unlabeled, given
from partwise.cli.outputs import Force
from partwise.cli.sentences import training_input
from partwise.cli.training import Model, Resume, saving


def pipeline(
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE...", help="CoNLL-U, with all, some or none of its labels."),
    ],
    output: Model,
    unlabeled: Unlabeled = None,
    language: Language = None,
    file_format: Format = None,
    resume: Resume = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Train one model that turns raw text into sentences, words, tags, lemmas and trees."""
    model = pw.Pipeline(random_state=seed, n_jobs=jobs, **given(language=language))
    inputs, reading = [*files, None, *(unlabeled or [])], (encoding, file_format, language)
    with saving(model, output, inputs, quiet, force, resume, reading):
        labelled, raw = training_input(model, files, unlabeled, None, *reading)
        model.fit(labelled, unlabeled=raw)
