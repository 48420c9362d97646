"""`partwise predict`."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Annotated, Any

import typer

import partwise as pw
from partwise.cli.documents import check_label_column, labels_by_text, with_labels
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
from partwise.cli.outputs import Force, check_new_folder, check_result_output, goes_to_brat
from partwise.cli.sentences import checked_pipeline, load_tagger, reading_for, reading_of_model
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError, check_jobs


def predict(
    model: SavedModel,
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="Sentences, text or documents; or a folder.")
    ],
    output: Output = "-",
    keep: Annotated[
        bool, typer.Option("--keep", help="Keep the labels in FILE, and predict only the rest.")
    ] = False,
    annotated: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE",
            help="Documents whose labels are kept too, for the same texts. May be repeated.",
        ),
    ] = None,
    k_best: Annotated[
        int | None,
        typer.Option(metavar="K", min=1, help="Write each sentence K times, best labels first."),
    ] = None,
    confidence: Annotated[
        bool, typer.Option("--confidence", help="Add each label's probability.")
    ] = False,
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
    """Label a file with a model, changing only what the model predicts."""
    from partwise.data.formats.format import Titles
    from partwise.data.formats.reading import read_all, read_blocks
    from partwise.data.formats.writing import check_name
    from partwise.estimators.access import document_input_of, finder_of, kind_of, labels_words
    from partwise.runtime.helpers import helped_map
    from partwise.runtime.outputs import write_text
    from partwise.stages.stage import Want

    if k_best and confidence:
        raise PartwiseError("--k-best gives each alternative's probability; drop --confidence")
    if is_brat := goes_to_brat(output, [file]):
        check_new_folder(output, force)
    else:
        check_result_output(output, [model, file, tagger, *(annotated or [])], force)
    estimator = pw.load(model).set_params(n_jobs=check_jobs(jobs))
    plain, trained_titles = document_input_of(estimator)
    if not (plain or labels_words(estimator)):
        raise PartwiseError(f"{model}: a {type(estimator).__name__} reads no files; use Python")
    estimator.set_params(**given(language=language if plain else None, encoder=encoder))
    first = load_tagger(tagger, jobs, estimator)
    if plain:
        check_name(output, "documents")
        check_label_column(estimator, label_column)
        options = _offered(estimator, keep=keep, confidence=confidence, k_best=k_best)
        reading = reading_for(encoding, file_format, language, False)._replace(plain=plain)
    else:
        pipeline = checked_pipeline(estimator, first, file_format, output)
        reading = reading_of_model(estimator, encoding, file_format, language, output)
    reading = reading._replace(titles=Titles(text_column, label_column, trained_titles))
    if is_brat and kind_of(estimator) != "tagger":
        raise PartwiseError(f"{output}: brat's files hold entities; name the output .jsonl")
    known = {}
    if annotated:
        rows = read_all(annotated, reading._replace(format=None)) if plain else []
        known = labels_by_text(estimator, rows)
        options["keep"] = True
    blocks = read_blocks(file, reading, output)
    opening = list(islice(blocks, 3))
    # A long input is shared out by whole blocks, their reading and writing included.
    # A helper would load an encoder of its own, and one encoder keeps all cores busy anyway.
    has_network = not plain and pipeline.has_network
    is_long = len(opening) == 3 and not has_network
    threads = 1 if is_long else jobs
    if plain:
        label = partial(_documents, estimator.set_params(n_jobs=threads), options, known)
    else:
        want = Want(keep, confidence, k_best)
        is_alone = kind_of(estimator) == "tagger" and not first
        finder = finder_of(estimator)._replace(n_jobs=threads) if is_alone else None
        label = partial(_sentences, replace(pipeline, n_jobs=threads), finder, want)
    if is_brat:
        labelled = [each for parse in chain(opening, blocks) for each in label(parse)]
        pw.write(labelled, output, encoding=encoding)
        return
    render, work = partial(_rendered, label, output, encoding), chain(opening, blocks)
    with progress.shown(not quiet and (len(opening) == 1 or has_network)):
        pieces = helped_map(render, work, jobs) if is_long else map(render, work)
        write_text(output, chain.from_iterable(pieces), encoding)


def _rendered(label: Callable[[Any], Any], output: str, encoding: str, parse: Any) -> list[str]:
    from partwise.data.formats.writing import rendered

    return list(rendered(label(parse), output, encoding))


def _sentences(pipeline: Any, finder: Any, want: Any, parse: Any) -> Any:
    """A lone tagger has a `finder`, for input that turns out to be documents."""
    from partwise.data.corpus import as_corpus, as_table

    if isinstance(given := parse(pipeline.segmenter), list) and finder:
        if want.alternatives:
            raise PartwiseError(
                "--k-best needs sentences; entities in texts have a confidence each"
            )
        return finder.documents(given, want.keep, want.probabilities)
    table = as_table(given)
    table = pipeline.prepared(table, is_text=bool(table.origin))
    return as_corpus(pipeline.predict(table, want)[0])


def _documents(estimator: Any, options: dict[str, Any], known: Any, parse: Any) -> Any:
    return estimator.predict(with_labels(parse(None), known), **options)


def _offered(estimator: Any, **options: Any) -> dict[str, Any]:
    """The options that were set, all of which this kind of model must take."""
    for name, value in options.items():
        if value and name not in inspect.signature(estimator.predict).parameters:
            flag = name.replace("_", "-")
            raise PartwiseError(f"a {type(estimator).__name__} does not take --{flag}")
    return {name: value for name, value in options.items() if value}
