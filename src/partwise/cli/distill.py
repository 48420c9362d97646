"""`partwise distill`."""

import time
from typing import Annotated

import typer

import partwise as pw
from partwise.cli.options import (
    READY_MODELS,
    AnnotatedFiles,
    Encoder,
    Encoding,
    Format,
    Jobs,
    Language,
    ModelOutput,
    Quiet,
    Seed,
    given,
)
from partwise.cli.outputs import Force, check_model_output
from partwise.cli.sentences import reading_for
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError


def distill(
    teacher: Annotated[
        str,
        typer.Argument(metavar="TEACHER", help=f"A pipeline or tagger file, or {READY_MODELS}."),
    ],
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH...", help="Files or folders of raw text.")
    ],
    output: ModelOutput,
    annotated: AnnotatedFiles = None,
    file_format: Format = None,
    language: Language = None,
    encoder: Encoder = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Train a fast linear model to imitate a slower one.

    The teacher labels the raw text, and the new model learns from those labels and from any
    --annotated sentences.
    """
    from partwise.data.formats.format import ReadOptions
    from partwise.data.formats.reading import read_all
    from partwise.estimators.access import kind_of, pipeline_of
    from partwise.runtime.files import files_in

    started = time.perf_counter()
    check_model_output(output, files_in([teacher, *paths, *(annotated or [])]), force)
    if kind_of(model := pw.load(teacher)) not in ("pipeline", "tagger"):
        kind = type(model).__name__
        raise PartwiseError(f"{teacher}: a teacher is a pipeline or a tagger, not a {kind}")
    stages = pipeline_of(model.set_params(**given(encoder=encoder)))
    reading = reading_for(encoding, file_format, language or stages.language, True)
    with progress.shown(not quiet):
        done = read_all(annotated, ReadOptions(encoding)) if annotated else None
        texts = read_all(paths, reading, stages.segmenter, words_suffice=True)
        settings = given(language=language, n_jobs=jobs)
        pw.distill(model, texts, annotated=done, random_state=seed, **settings).save(output)
        progress.say(f"Wrote {output} after {time.perf_counter() - started:.1f} s.")
