"""`read`: any file as sentences or documents."""

from typing import Any

from partwise.data.conllu import as_conllu
from partwise.data.corpus import as_corpus, as_table
from partwise.data.formats.format import ReadOptions, Titles
from partwise.data.formats.reading import read_all
from partwise.data.formats.registry import is_plain_text, marked_up_format_of
from partwise.data.prose import language_code
from partwise.runtime.errors import PartwiseError
from partwise.runtime.files import File, files_in, name_of, suffix_of


def read(
    file: File,
    *,
    encoding: str = "utf-8",
    format: str | None = None,
    text_column: str | None = None,
    label_column: str | None = None,
    language: str = "en",
    tagger: Any = None,
) -> Any:
    """Read a path, a folder or an open file. The path `-` is standard input, and `.gz` works.

    The formats "conllu", "columns" and "tagged" give a `Corpus`. "jsonl", "cats", "fasttext" and
    "sheet" (CSV, TSV or a workbook) give a list of dicts. By default the format is detected
    from the file's name and first rows.

    The formats "html", "markdown" and "subtitles" give a dict for each file, with its prose as
    "text". Its "children" are the sentences, with their "source" and any "speaker" and "time".

    Plain text gives a `Corpus` too: "text" is split into sentences by the rules of `language`,
    "lines" has one sentence on each line, and "tokens" is like "lines" but already tokenized, with
    spaces between the words. A `tagger` tokenizes the text like its training data, and tags it.
    """
    if isinstance(file, list | tuple):
        raise PartwiseError("read takes one file or folder; read each, and join the results with +")
    titles = Titles(text_column, label_column)
    options = ReadOptions(encoding, format, titles, None, language_code(language))
    if tagger is None and is_plain_text(format):
        return read_all([file], options)
    if tagger is None:
        plain = "text" if not format and _mixes_texts(file) else None
        return read_all([file], options._replace(plain=plain, shows_sentences=True))
    # Reading alone must not pay for importing the compiler.
    from partwise.estimators.access import check_tagger, pipeline_of
    from partwise.stages.stage import Want

    check_tagger(tagger)
    pipeline = pipeline_of(tagger)
    table = as_table(read_all([file], options, pipeline.segmenter))
    if not tagger._stage.target.labels_spans:
        table = as_conllu(table)
    elif table.origin:
        table = table.words_alone()
    return as_corpus(pipeline.predict(table, Want())[0])


def _mixes_texts(file: File) -> bool:
    """Beside web pages or subtitles, a `.txt` file is a document too, and holds no columns."""
    names = list(map(name_of, files_in([file])))
    others = [name for name in names if not marked_up_format_of(name)]
    return len(others) < len(names) and all(suffix_of(name) == ".txt" for name in others)
