"""`partwise suggest`."""

from typing import Annotated

import typer

import partwise as pw
from partwise.cli.documents import check_label_column
from partwise.cli.options import (
    Encoder,
    Encoding,
    Format,
    Jobs,
    LabelColumn,
    Language,
    Output,
    Quiet,
    SavedModel,
    Tagger,
    TextColumn,
    given,
)
from partwise.cli.outputs import Force, check_new_output
from partwise.cli.sentences import checked_pipeline, load_tagger, reading_for
from partwise.runtime import progress
from partwise.runtime.errors import warn


def suggest(
    model: SavedModel,
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE...", help="Sentences, text or documents; or a folder."),
    ],
    count: Annotated[int, typer.Option("-n", metavar="N", min=1, help="How many to suggest.")] = 20,
    output: Output = "-",
    annotated: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="What is done already. May be repeated."),
    ] = None,
    tagger: Tagger = None,
    file_format: Format = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    language: Language = None,
    encoder: Encoder = None,
    jobs: Jobs = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Choose the sentences or documents most worth annotating next, and pre-annotate them."""
    from partwise.data.corpus import as_corpus, as_table
    from partwise.data.documents import has_label
    from partwise.data.formats.format import ReadOptions, Titles
    from partwise.data.formats.reading import read_all
    from partwise.data.formats.writing import check_name
    from partwise.data.label_columns import filled_columns
    from partwise.estimators.access import document_input_of
    from partwise.runtime.files import files_in
    from partwise.tools.suggesting.suggest import check_can_suggest

    check_new_output(output, [model, *files, *(annotated or []), tagger], force)
    estimator = pw.load(model).set_params(n_jobs=jobs, **given(encoder=encoder))
    check_can_suggest(estimator, f"{model}: ")
    first = load_tagger(tagger, jobs, estimator)
    if isinstance(estimator, pw.DocumentClassifier):
        check_name(output, "documents")
        check_label_column(estimator, label_column)
        titles = Titles(text_column, label_column, trained := document_input_of(estimator)[1])
        # To choose from one document would be no choice.
        plain = "lines" if len(files_in(files)) == 1 else "text"
        reading = ReadOptions(encoding, file_format, titles, plain)
        rows = read_all(annotated, reading._replace(format=None)) if annotated else None
        documents = read_all(files, reading)
        if label_column not in (None, trained.get("label")) and not any(map(has_label, documents)):
            warn(f"no row has a label in {label_column!r}{filled_columns(documents)}")
        with progress.shown(not quiet):
            estimator.set_params(**given(language=language))
            chosen = pw.suggest(estimator, documents, count, annotated=rows)
        pw.write(chosen, output, encoding=encoding)
        return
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
