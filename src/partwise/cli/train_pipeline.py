"""`partwise train pipeline`."""

from typing import Annotated

import typer

import partwise as pw
from partwise.cli.options import (
    Base,
    Encoder,
    Encoding,
    Format,
    Jobs,
    Language,
    ModelOutput,
    Quiet,
    Resume,
    Seed,
    Unlabeled,
    given,
)
from partwise.cli.outputs import Force
from partwise.cli.sentences import training_input
from partwise.cli.training import saving


def pipeline(
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE...", help="CoNLL-U, with all, some or none of its labels."),
    ],
    output: ModelOutput,
    unlabeled: Unlabeled = None,
    language: Language = None,
    base: Base = None,
    encoder: Encoder = None,
    file_format: Format = None,
    resume: Resume = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Train one model that turns raw text into dependency trees.

    It splits text into sentences and words, and predicts their tags, lemmas and trees.
    """
    from partwise.estimators.access import base_language
    from partwise.estimators.loading import model_path

    model = pw.Pipeline(base=base, encoder=encoder, random_state=seed, n_jobs=jobs)
    model.set_params(**given(language=language))
    inputs = [*files, None, *(unlabeled or []), None, model_path(base)]
    with saving(model, output, inputs, quiet, force, resume, (encoding, file_format, language)):
        if base and not language:
            language = base_language(model)
        labelled, raw = training_input(
            model, files, unlabeled, None, encoding, file_format, language
        )
        model.fit(labelled, unlabeled=raw)
