"""`partwise suggest`."""

from typing import Annotated, Any

import typer

import partwise as pw
from partwise.cli.documents import check_label_column
from partwise.cli.options import (
    AnnotatedFiles,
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
    count_option,
    given,
)
from partwise.cli.outputs import Force, check_new_folder, check_new_output, goes_to_brat
from partwise.cli.sentences import checked_pipeline, load_tagger, reading_of_model
from partwise.runtime import progress
from partwise.runtime.errors import warn


def suggest(
    model: SavedModel,
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE...", help="Files or folders of sentences, text or documents."),
    ],
    count: Annotated[int, count_option("How many sentences or documents to suggest.")] = 20,
    output: Output = "-",
    annotated: AnnotatedFiles = None,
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
    """Choose the sentences or documents to annotate next.

    It picks those from which the model would learn most, and fills in the model's guesses.
    Anything in --annotated is left out.
    """
    from partwise.tools.suggesting.suggest import check_can_suggest

    if goes_to_brat(output, files):
        check_new_folder(output, force)
    else:
        check_new_output(output, [model, *files, *(annotated or []), tagger], force)
    estimator = pw.load(model).set_params(n_jobs=jobs, **given(encoder=encoder))
    check_can_suggest(estimator, f"{model}: ")
    first = load_tagger(tagger, jobs, estimator)
    with progress.shown(not quiet):
        if isinstance(estimator, pw.DocumentClassifier):
            estimator.set_params(**given(language=language))
            titles = (text_column, label_column)
            pool, done = _documents(
                estimator, files, annotated, encoding, file_format, titles, output
            )
        else:
            pipeline = checked_pipeline(estimator, first, file_format, output)
            reading = reading_of_model(estimator, encoding, file_format, language, output)
            pool, done = _sentences(pipeline, files, annotated, reading, text_column)
        chosen = pw.suggest(estimator, pool, count, tagger=first, annotated=done)
    pw.write(chosen, output, encoding=encoding)


def _documents(
    classifier: Any,
    files: list[str],
    annotated: list[str] | None,
    encoding: str,
    file_format: str | None,
    columns: tuple[str | None, str | None],
    output: str,
) -> tuple[Any, Any]:
    """For a classifier, the documents to choose from and those that are annotated already."""
    from partwise.data.documents import has_label
    from partwise.data.formats.format import ReadOptions, Titles
    from partwise.data.formats.reading import read_all
    from partwise.data.formats.writing import check_name
    from partwise.data.label_columns import filled_columns
    from partwise.estimators.access import document_input_of
    from partwise.runtime.files import files_in

    check_name(output, "documents")
    check_label_column(classifier, label := columns[1])
    titles = Titles(*columns, trained := document_input_of(classifier)[1])
    # A single text file has one document on each line. Of several, each file is a document.
    plain = "lines" if len(files_in(files)) == 1 else "text"
    reading = ReadOptions(encoding, file_format, titles, plain)
    done = read_all(annotated, reading._replace(format=None)) if annotated else None
    documents = read_all(files, reading)
    if label not in (None, trained.get("label")) and not any(map(has_label, documents)):
        warn(f"no row has a label in {label!r}{filled_columns(documents)}")
    return documents, done


def _sentences(
    pipeline: Any, files: list[str], annotated: list[str] | None, reading: Any, text: str | None
) -> tuple[Any, Any]:
    """As `_documents`, for any other model. An entity tagger may get documents too."""
    from partwise.data.corpus import as_corpus, as_table
    from partwise.data.formats.format import ReadOptions, Titles
    from partwise.data.formats.reading import read_all

    plain = ReadOptions(reading.encoding)
    done = read_all(annotated, plain, words_suffice=True) if annotated else None
    pool = read_all(files, reading._replace(titles=Titles(text)), pipeline.segmenter)
    if isinstance(pool, list) and pool:
        return pool, done
    table = as_table(pool)
    return as_corpus(pipeline.prepared(table, is_text=bool(table.origin))), done
