"""Reading and writing corpora."""

import re
from collections.abc import Iterable

from partwise.data.columns import parse_columns
from partwise.data.conllu import parse_conllu
from partwise.data.corpus import Corpus, Sentence, as_corpus, as_table
from partwise.data.rows import render_rows
from partwise.runtime.files import File, name_of, read_lines, write_text

# An ID and most of the columns, so that a faulty first row is still reported as CoNLL-U.
_CONLLU_ROW = re.compile(r"[0-9]+([-.][0-9]+)?([ \t]+[^ \t]+){6}")


def read(file: File, *, encoding: str = "utf-8") -> Corpus:
    """Read CoNLL-U, CoNLL-X or a column file, from a path or an open file.

    The path `-` is standard input, and `.gz` works.
    """
    name, lines = name_of(file), read_lines(file, encoding)
    stripped = (line.strip("\ufeff \t") for line in lines)
    first = next((line for line in stripped if line and line[0] != "#"), None)
    named = name.lower().removesuffix(".gz").endswith(".conllu")
    is_conllu = named or first is None or _CONLLU_ROW.match(first)
    return as_corpus((parse_conllu if is_conllu else parse_columns)(lines, name))


def write(sentences: Iterable[Sentence], file: File, *, encoding: str = "utf-8") -> None:
    """Write sentences in the format they were read from. A path is replaced whole or not at all."""
    write_text(file, render_rows(as_table(sentences)), encoding)
