"""`partwise suggest`."""

from typing import Annotated

import typer

import partwise as pw
from partwise.cli.options import (
    Encoder,
    Encoding,
    Format,
    Jobs,
    Language,
    Output,
    Quiet,
    SavedModel,
    Tagger,
    given,
)
from partwise.cli.outputs import Force, check_new_output
from partwise.cli.sentences import checked_pipeline, load_tagger, reading_for
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError


def suggest(
    model: SavedModel,
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Sentences or text, or a folder.")
    ],
    count: Annotated[
        int, typer.Option("-n", metavar="N", min=1, help="How many sentences to suggest.")
    ] = 20,
    output: Output = "-",
    annotated: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Sentences that are done already. May be repeated."),
    ] = None,
    tagger: Tagger = None,
    file_format: Format = None,
    language: Language = None,
    encoder: Encoder = None,
    jobs: Jobs = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Choose the sentences most worth annotating next, and pre-annotate them."""
    from partwise.data.corpus import as_corpus, as_table
    from partwise.data.formats.format import ReadOptions
    from partwise.data.formats.reading import read_all

    check_new_output(output, [model, *files, *(annotated or []), tagger], force)
    estimator = pw.load(model).set_params(n_jobs=jobs, **given(encoder=encoder))
    if not isinstance(estimator, pw.Pipeline | pw.Parser | pw.Tagger):
        kind = type(estimator).__name__
        raise PartwiseError(
            f"{model}: suggest takes a pipeline, a parser or a tagger, not a {kind}"
        )
    first = load_tagger(tagger, jobs, estimator)
    pipeline = checked_pipeline(estimator, first, file_format, output)
    done = read_all(annotated, ReadOptions(encoding), words_suffice=True) if annotated else None
    reading = reading_for(
        encoding, file_format, language or pipeline.language, bool(pipeline.language)
    )
    with progress.shown(not quiet):
        table = as_table(read_all(files, reading, pipeline.segmenter))
        pool = as_corpus(pipeline.prepared(table, is_text=bool(table.origin)))
        chosen = pw.suggest(estimator, pool, count, tagger=first, annotated=done)
    pw.write(chosen, output, encoding=encoding)
