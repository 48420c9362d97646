"""What `predict` does with one input, in this process or in another."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import PurePath
from typing import Any, NamedTuple

import partwise as pw
from partwise.cli.documents import check_label_column, labels_by_text, with_labels
from partwise.cli.options import given
from partwise.cli.sentences import checked_pipeline, load_tagger, reading_for, reading_of_model
from partwise.data.corpus import as_corpus, as_table
from partwise.data.formats.batches import Batch, read_batches
from partwise.data.formats.format import Titles
from partwise.data.formats.reading import read_all
from partwise.data.formats.registry import is_plain_text, marked_up_format_of
from partwise.data.formats.workbook import is_workbook
from partwise.data.formats.writing import check_name, is_name_for_data, rendered
from partwise.estimators.access import (
    document_input_of,
    finder_of,
    kind_of,
    labels_words,
    pipeline_of,
)
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError, check_jobs
from partwise.runtime.files import is_gzip
from partwise.runtime.helpers import helped_map
from partwise.runtime.outputs import write_text
from partwise.stages.stage import Want


class Request(NamedTuple):
    """The options of `predict` on which its output depends."""

    model: str
    tagger: str | None
    annotated: tuple[str, ...]
    want: Want
    format: str | None
    text_column: str | None
    label_column: Any
    language: str | None
    encoder: str | None
    encoding: str


class FileLabeller:
    """A request's models, loaded once for any number of files."""

    def __init__(self, request: Request, jobs: int | None) -> None:
        self._request, self._jobs = request, check_jobs(jobs)
        self._model = model = pw.load(request.model).set_params(n_jobs=jobs)
        self._plain, trained_titles = document_input_of(model)
        if not (self._plain or labels_words(model)):
            raise PartwiseError(
                f"{request.model}: a {type(model).__name__} reads no files; use Python"
            )
        language = request.language if self._plain else None
        model.set_params(**given(language=language, encoder=request.encoder))
        self._tagger = load_tagger(request.tagger, jobs, model)
        self._titles = Titles(request.text_column, request.label_column, trained_titles)
        self.has_network = not self._plain and pipeline_of(model, self._tagger).has_network
        self._options, self._known = {}, {}
        if self._plain:
            check_label_column(model, request.label_column)
            keep, confidence, k_best = request.want[:3]
            self._options = _predict_options(model, keep=keep, confidence=confidence, k_best=k_best)
        if request.annotated:
            reading = self._reading("-")._replace(format=None)
            rows = read_all(request.annotated, reading) if self._plain else []
            self._known = labels_by_text(model, rows)
            self._options["keep"] = True

    def name_for(self, file: PurePath) -> PurePath:
        """The name of a file's output. It changes only where the format does."""
        bare, model = file.with_suffix("") if is_gzip(file) else file, self._model
        if is_workbook(file.name):
            suffix = ".csv"
        elif is_name_for_data(file.name) and (self._plain or kind_of(model) == "tagger"):
            suffix = bare.suffix
        elif self._plain:
            suffix = ".jsonl"
        elif self._tagger or kind_of(model) != "tagger":
            suffix = ".conllu"
        elif is_plain_text(self._request.format) or marked_up_format_of(file.name):
            suffix = ".tsv" if pipeline_of(model).gives_columns_for_text else ".conllu"
        else:
            suffix = bare.suffix
        return bare.with_suffix(suffix + ".gz" * is_gzip(file))

    def label(self, file: str, output: str, is_brat: bool = False, title: str = "") -> None:
        request, model, encoding = self._request, self._model, self._request.encoding
        if self._plain:
            check_name(output, "documents")
        else:
            pipeline = checked_pipeline(model, self._tagger, request.format, output)
        if is_brat and kind_of(model) != "tagger":
            raise PartwiseError(f"{output}: brat's files hold entities; name the output .jsonl")
        blocks = read_batches(file, self._reading(output)._replace(title=title), output)
        first_blocks = list(islice(blocks, 3))
        # A long input is shared out by whole blocks, their reading and writing included.
        # Each helper process would load its own encoder, and one already keeps all cores busy.
        is_long = len(first_blocks) == 3 and not self.has_network
        threads = 1 if is_long else self._jobs
        if self._plain:
            label = partial(
                _documents, model.set_params(n_jobs=threads), self._options, self._known
            )
        else:
            is_alone = kind_of(model) == "tagger" and not self._tagger
            finder = finder_of(model)._replace(n_jobs=threads) if is_alone else None
            label = partial(_sentences, replace(pipeline, n_jobs=threads), finder, request.want)
        work, segmenter = chain(first_blocks, blocks), None if self._plain else pipeline.segmenter
        if is_brat:
            pieces = (label(piece) for batch in work for piece in batch(segmenter))
            pw.write(list(chain(*pieces)), output, encoding=encoding)
            return
        render = partial(_rendered, label, segmenter, output, encoding)
        with progress.hidden(len(first_blocks) > 1 and not self.has_network):
            texts = helped_map(render, work, self._jobs) if is_long else map(render, work)
            write_text(output, chain.from_iterable(texts), encoding)

    def _reading(self, output: str) -> Any:
        options = self._request.encoding, self._request.format, self._request.language
        if self._plain:
            reading = reading_for(*options, False)._replace(plain=self._plain)
        else:
            reading = reading_of_model(self._model, *options, output)
        return reading._replace(titles=self._titles)


def _rendered(
    label: Callable[[Any], Any], segmenter: Any, output: str, encoding: str, batch: Batch
) -> list[str]:
    pieces = batch(segmenter)
    return [text for piece in pieces for text in rendered(label(piece), output, encoding)]


def _sentences(pipeline: Any, finder: Any, want: Want, found: Any) -> Any:
    """Label sentences. If the input is documents, a tagger's `finder` marks their entities."""
    if isinstance(found, list) and finder:
        if want.alternatives:
            raise PartwiseError(
                "--k-best needs sentences; entities in texts have a confidence each"
            )
        return finder.documents(found, want.keep, want.probabilities)
    table = as_table(found)
    table = pipeline.prepared(table, is_text=bool(table.origin))
    return as_corpus(pipeline.predict(table, want)[0])


def _documents(estimator: Any, options: dict[str, Any], known: Any, found: Any) -> Any:
    return estimator.predict(with_labels(found, known), **options)


def _predict_options(estimator: Any, **options: Any) -> dict[str, Any]:
    """The options that were set. One that this model's `predict` does not take is an error."""
    for name, value in options.items():
        if value and name not in inspect.signature(estimator.predict).parameters:
            flag = name.replace("_", "-")
            raise PartwiseError(f"a {type(estimator).__name__} does not take --{flag}")
    return {name: value for name, value in options.items() if value}
