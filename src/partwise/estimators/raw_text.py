"""Raw text, in any of the forms in which users give it."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from partwise.data.corpus import Corpus, as_table
from partwise.data.formats.format import ReadOptions
from partwise.data.formats.reading import read_all
from partwise.data.formats.text import table_of_strings
from partwise.data.table import Table
from partwise.stages.segmenter import Segmenter


def raw_table(given: Any, language: str, segmenter: Segmenter | None = None) -> Table:
    """A string is a path if it names a file or has no space, and otherwise the text itself."""
    if isinstance(given, Corpus):
        return as_table(given)
    if isinstance(given, str) and (len(given.split()) == 1 or os.path.exists(given)):  # noqa: PTH110
        given = Path(given)
    is_one = isinstance(given, str) or not isinstance(given, Iterable)
    items = [] if given is None else [given] if is_one else list(given)
    if items and all(isinstance(each, os.PathLike) for each in items):
        reading = ReadOptions(language=language, expects_text=True)
        return as_table(read_all(items, reading, segmenter, words_suffice=True))
    is_text = items and isinstance(items[0], str)
    return table_of_strings(items, language, segmenter) if is_text else as_table(items)
