"""How commands get sentences for taggers and parsers, from annotated files or plain text."""

from collections.abc import Callable
from typing import Any

import partwise as pw
from partwise.runtime.errors import PartwiseError, warn


def load_tagger(path: str | None, jobs: int | None, served: Any) -> Any:
    """The model of `--tagger`, which prepares the input of another."""
    if path is None:
        return None
    tagger = pw.load(path)
    if not isinstance(tagger, pw.Tagger):
        raise PartwiseError(f"{path}: this is a {type(tagger).__name__}, not a tagger")
    if served._plain_text:
        raise PartwiseError(f"a {type(served).__name__} does not take --tagger")
    if tagger._labels_spans:
        raise PartwiseError(
            f"{path}: this tagger labels spans, and --tagger is for parts of speech"
        )
    return tagger.set_params(n_jobs=jobs)


def served(model: Any, tagger: Any, format: str | None, output: str) -> Any:
    """The model as it works behind the tagger. A pair that does not fit is refused at once, and
    so is an output whose name promises another format.
    """
    from partwise.data.formats.writing import check_name

    if model._plain_text:
        check_name(output, "documents")
    elif tagger or isinstance(model, pw.Parser):
        check_name(output, "CoNLL-U")
    elif _text_becomes_columns(format, model):
        check_name(output, "columns")
    return model._served_by(tagger) if tagger and isinstance(model, pw.Parser) else model


def model_input(read: Callable[[Any], Any], format: str | None, model: Any, tagger: Any) -> Any:
    """What `read` gives, with text cut into words as the tagger's treebank was.

    Text becomes CoNLL-U, unless the model's labels have no place there.
    """
    from partwise.data.conllu import as_conllu
    from partwise.data.corpus import as_corpus, as_table

    items = read(getattr(tagger or model, "_segmenter", None))
    if tagger:
        return as_corpus(as_conllu(as_table(items)))
    if _text_becomes_columns(format, model):
        return as_corpus(as_table(items).words_alone())
    return items


def _text_becomes_columns(format: str | None, model: Any) -> bool:
    from partwise.data.formats.registry import is_plain_text

    return is_plain_text(format) and getattr(model, "_wants_columns", False)


def training_input(
    model: "pw.Parser | pw.Tagger",
    files: list[str],
    unlabeled: list[str] | None,
    tagger: Any,
    encoding: str,
    format: str | None,
    language: str | None,
) -> tuple[Any, Any]:
    """The training files and the raw text. A format describes the raw text, if there is any."""
    from partwise.data.corpus import as_table
    from partwise.data.formats.format import ReadOptions
    from partwise.data.formats.reading import read_all
    from partwise.data.formats.registry import is_plain_text
    from partwise.estimators.tagging.segmenter import Segmenter

    reading = ReadOptions(encoding, format, language=language or "en", refuses_prose=True)
    conventions = tagger and tagger._segmenter
    given = read_all(files, ReadOptions(encoding) if unlabeled else reading, conventions)
    if not unlabeled:
        return given, None
    if is_plain_text(format) and not tagger:
        conventions = Segmenter.train(as_table(given))
    words_suffice = bool(tagger) or isinstance(model, pw.Tagger)
    if not len(raw := read_all(unlabeled, reading, conventions, words_suffice)):
        warn(f"there are no sentences in {', '.join(unlabeled)}")
    return given, raw
