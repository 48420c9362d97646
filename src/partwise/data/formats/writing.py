"""Writing sentences and documents, in a format that agrees with the output's name."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from partwise.data.annotated import are_texts
from partwise.data.corpus import as_table, listed
from partwise.data.documents import are_documents
from partwise.data.entities import Entities
from partwise.data.formats.brat import Brat, write_brat
from partwise.data.formats.registry import FORMATS, marked_up_format_of
from partwise.runtime.errors import PartwiseError
from partwise.runtime.files import File, name_of, suffix_of
from partwise.runtime.outputs import is_stream, write_text

# Extensions of formats in which partwise does not write data.
_FOREIGN = (
    *(".pw", ".xlsx", ".xlsm", ".xls", ".ods", ".docx", ".xml", ".pdf", ".svg", ".png"),
    *(".html", ".htm", ".vtt", ".srt"),
)


def write(sentences: Iterable[Any], file: File, *, encoding: str = "utf-8") -> None:
    """Write sentences or documents in their own format. A path is replaced whole or not at all.

    For documents, a name that ends in `.jsonl`, `.csv`, `.tsv` or `.ann` chooses that format. A
    name that promises a format which cannot hold them is refused.
    """
    items, name = listed(sentences), name_of(file)
    if isinstance(items, Entities) or (are_texts(items) and isinstance(items[0], Entities)):
        items = [each.as_document() for each in ([items] if isinstance(items, Entities) else items)]
    if are_documents(items) and is_for_brat(file, getattr(items[0], "format", "")):
        write_brat(items, name, encoding)
    else:
        write_text(file, rendered(items, name, encoding), encoding)


def is_for_brat(file: File, origin: str) -> bool:
    """Whether to write brat: for `.ann`, or for brat input if the output has no extension."""
    if not isinstance(file, str | os.PathLike) or is_stream(file):
        return False
    suffix = "" if Path(file).is_dir() else suffix_of(name_of(file))
    return suffix in Brat.suffixes or (origin == Brat.name and not suffix)


def rendered(items: Any, name: str, encoding: str) -> Iterator[str]:
    """The text of an output with this name."""
    content = "documents"
    if not are_documents(items):
        if not len(items := as_table(items)):
            return iter([])
        content = "CoNLL-U" if items.is_conllu else "columns"
    check_name(name, content)
    able, suffix = [each for each in FORMATS if each.content == content], suffix_of(name)
    named = [each for each in able if suffix in each.suffixes]
    origins = [each for each in named or able if each.is_origin_of(items)]
    return (origins or named)[0].render(items, suffix, encoding)


def check_name(name: str, content: str) -> None:
    """Refuse an output name whose extension belongs to a format that cannot hold the `content`."""
    # The most general formats have the most endings, and are the ones to advise.
    able = sorted((f for f in FORMATS if f.content == content), key=lambda f: -len(f.suffixes))
    fitting = [suffix for each in able for suffix in each.suffixes]
    if (suffix := suffix_of(name)) not in fitting and (
        suffix in _FOREIGN or is_name_for_data(name)
    ):
        raise PartwiseError(
            f"{name}: the output is {content}, which a {suffix} file does not hold; name it "
            f"{' or '.join(list(dict.fromkeys(fitting))[:3])}"
        )


def is_name_for_data(name: str) -> bool:
    """Whether the extension names a data format. `.txt` may be any, and markup is never written."""
    is_known = any(suffix_of(name) in set(each.suffixes) - {".txt"} for each in FORMATS)
    return is_known and not marked_up_format_of(name)
