"""How commands get sentences for taggers and parsers, from annotated files or plain text."""

from typing import TYPE_CHECKING, Any

import partwise as pw
from partwise.runtime.errors import PartwiseError, warn
from partwise.runtime.files import suffix_of

if TYPE_CHECKING:
    from partwise.data.formats.format import ReadOptions
    from partwise.stages.sequence import StageSequence


def load_tagger(path: str | None, jobs: int | None, model: Any) -> Any:
    """Load the model of `--tagger`, which prepares the input of `model`."""
    from partwise.estimators.access import kind_of, labels_words

    if path is None:
        return None
    if kind_of(tagger := pw.load(path)) != "tagger":
        raise PartwiseError(f"{path}: this is a {type(tagger).__name__}, not a tagger")
    if not labels_words(model) or kind_of(model) == "pipeline":
        raise PartwiseError(f"a {type(model).__name__} does not take --tagger")
    return tagger.set_params(n_jobs=jobs)


def checked_pipeline(model: Any, tagger: Any, format: str | None, output: str) -> "StageSequence":
    """Chain the models, and check that the output's extension suits what they will write."""
    from partwise.data.formats.registry import is_plain_text
    from partwise.data.formats.writing import check_name
    from partwise.estimators.access import kind_of, pipeline_of

    pipeline = pipeline_of(model, tagger)
    if tagger or kind_of(model) != "tagger":
        check_name(output, "CoNLL-U")
    elif is_plain_text(format) and pipeline.gives_columns_for_text and not wants_offsets(output):
        check_name(output, "columns")
    return pipeline


def wants_offsets(output: str) -> bool:
    """Whether this name asks a tagger for the entities of texts, and not for columns."""
    return suffix_of(output) in (".jsonl", ".json", ".ann")


def reading_of_model(
    model: Any, encoding: str, format: str | None, language: str | None, output: str
) -> "ReadOptions":
    """How to read the input of a pipeline, parser or tagger. It also sets a tagger's language."""
    from partwise.data.prose import language_code
    from partwise.estimators.access import kind_of, pipeline_of

    trained_language = pipeline_of(model).language
    if kind_of(model) != "tagger":
        return reading_for(encoding, format, language or trained_language, bool(trained_language))
    model.set_params(language=language or model.language)
    reading = reading_for(encoding, format, model.language and language_code(model.language), False)
    is_text = format in ("text", "lines") and wants_offsets(output)
    return reading._replace(plain=format) if is_text else reading


def reading_for(
    encoding: str, format: str | None, language: str | None, is_pipeline: bool
) -> "ReadOptions":
    from partwise.data.formats.format import ReadOptions

    return ReadOptions(
        encoding, format, language=language or "en", refuses_prose=True, expects_text=is_pipeline
    )


def training_input(
    model: Any,
    files: list[str],
    unlabeled: list[str] | None,
    tagger: Any,
    encoding: str,
    format: str | None,
    language: str | None,
) -> tuple[Any, Any]:
    """Read the training files and the raw text. With raw text, `format` applies to that only."""
    from partwise.data.formats.format import ReadOptions
    from partwise.data.formats.reading import read_all
    from partwise.estimators.access import kind_of, pipeline_of

    options = reading_for(encoding, format, language, kind_of(model) == "pipeline")
    segmenter = tagger and pipeline_of(tagger).segmenter
    plain = ReadOptions(encoding, language=options.language, expects_text=options.expects_text)
    given = read_all(files, plain if unlabeled else options, segmenter)
    if not unlabeled:
        return given, None
    words_suffice = bool(tagger) or kind_of(model) != "parser"
    if not len(raw := read_all(unlabeled, options, segmenter, words_suffice)):
        warn(f"there are no sentences in {', '.join(unlabeled)}")
    return given, raw
