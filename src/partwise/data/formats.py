"""Reading and writing corpora."""

from collections.abc import Iterable

from partwise.data.conllu import parse_conllu
from partwise.data.corpus import Corpus, Sentence, as_corpus, as_table
from partwise.data.rows import render_rows
from partwise.runtime.files import File, name_of, read_lines, write_text


def read(file: File, *, encoding: str = "utf-8") -> Corpus:
    """Read CoNLL-U or CoNLL-X from a path (`-` is standard input; `.gz` works) or an open file."""
    return as_corpus(parse_conllu(read_lines(file, encoding), name_of(file)))


def write(sentences: Iterable[Sentence], file: File, *, encoding: str = "utf-8") -> None:
    """Write sentences in the format they were read from. A path is replaced whole or not at all."""
    write_text(file, render_rows(as_table(sentences), "\t"), encoding)
