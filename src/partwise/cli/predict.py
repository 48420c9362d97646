"""`partwise predict`."""

import inspect
from collections.abc import Callable
from functools import partial
from itertools import chain, islice
from typing import Annotated, Any

import typer

import partwise as pw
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
from partwise.cli.outputs import Force, check_result_output
from partwise.cli.sentences import load_tagger, model_input, served
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError


def predict(
    model: SavedModel,
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="Sentences, text or documents; or a folder.")
    ],
    output: Output = "-",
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
    from partwise.data.formats.format import ReadOptions, Titles
    from partwise.data.formats.reading import read_blocks
    from partwise.runtime.helpers import helped_map
    from partwise.runtime.outputs import write_text

    if k_best and confidence:
        raise PartwiseError("--k-best gives each alternative's probability; drop --confidence")
    check_result_output(output, [model, file, tagger], force)
    estimator = pw.load(model).set_params(n_jobs=jobs)
    if not estimator._reads_files:
        raise PartwiseError(f"{model}: a {type(estimator).__name__} reads no files; use Python")
    plain = estimator._plain_text
    estimator.set_params(**given(language=language if plain else None, encoder=encoder))
    first = load_tagger(tagger, jobs, estimator)
    estimator = served(estimator, first, file_format, output)
    options = _offered(estimator, keep=keep, confidence=confidence, k_best=k_best)
    options.pop("k_best", None)
    titles = Titles(text_column, label_column, estimator._titles)
    reading = ReadOptions(
        encoding, file_format, titles, plain, language or "en", refuses_prose=True
    )
    blocks = read_blocks(file, reading, output)
    opening, jobs = list(islice(blocks, 3)), estimator._threads()
    label = partial(_labelled, estimator, first, file_format, k_best, options, output, encoding)
    work = chain(opening, blocks)
    # A long input is shared out by whole blocks, their reading and writing included.
    if is_long := len(opening) == 3:
        for each in filter(None, (estimator, first)):
            each.set_params(n_jobs=1)
    with progress.shown(not quiet and len(opening) == 1):
        pieces = helped_map(label, work, jobs) if is_long else map(label, work)
        write_text(output, chain.from_iterable(pieces), encoding)


def _labelled(
    estimator: Any,
    tagger: Any,
    file_format: str | None,
    k_best: int | None,
    options: dict[str, Any],
    output: str,
    encoding: str,
    parse: Callable[..., Any],
) -> list[str]:
    from partwise.data.formats.writing import rendered

    items = model_input(parse, file_format, estimator, tagger)
    if tagger:
        confidence = "confidence" in options and tagger._has_confidences
        items = tagger.predict(items, keep="keep" in options, confidence=confidence)
    if k_best:
        lists = estimator.predict_k_best(items, k_best, **options)
        predicted = [sentence for alternatives in lists for sentence, _ in alternatives]
    else:
        predicted = estimator.predict(items, **options)
    return list(rendered(predicted, output, encoding))


def _offered(estimator: Any, **options: Any) -> dict[str, Any]:
    """The options that were set, all of which this kind of model must take."""
    takes = {*inspect.signature(estimator.predict).parameters}
    takes |= {"k_best"} if hasattr(estimator, "predict_k_best") else set()
    for name, value in options.items():
        if value and name not in takes:
            flag = name.replace("_", "-")
            raise PartwiseError(f"a {type(estimator).__name__} does not take --{flag}")
    return {name: value for name, value in options.items() if value}
