"""`Corpus` and `Sentence`: the public, sequence-like view of a `Table`."""

import operator
import os
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from typing import Any, SupportsIndex, overload

import numpy as np

from partwise.data.conllu import conllu_of
from partwise.data.documents import are_documents
from partwise.data.rows import render_rows
from partwise.data.table import UNKNOWN, Column, Table
from partwise.runtime.errors import PartwiseError, check_choice

_SHOWN = 5


class Sentence:
    """One sentence of a `Corpus`. Its length counts words; `str` gives it as it is written."""

    def __init__(self, table: Table, index: int) -> None:
        self._table, self._index = table, index

    def column(self, name: str) -> list[str]:
        """Each word's text in a column, such as "lemma" or "upos"; in a column file, "column2"."""
        check_choice("the column", name, self._table.columns)
        return self._table.columns[name].strings(*self._span)

    @property
    def words(self) -> list[str]:
        return self.column("form")

    @property
    def heads(self) -> list[int | None]:
        """Each word's head: words count from 1, 0 is the root and None is unknown."""
        return [None if head == UNKNOWN else int(head) for head in self.column("head")]

    @property
    def relations(self) -> list[str | None]:
        return [None if relation == UNKNOWN else relation for relation in self.column("deprel")]

    @property
    def source(self) -> str:
        """Its file's name. `annotate` calls a string "text", and several "text1" and so on."""
        return self._table.files.at(self._span[0])

    @property
    def offsets(self) -> list[tuple[int, int] | None]:
        """Each word's start and stop in the plain text that it came from, as that was given.

        Words that do not spell their multi-word token each get all of it. In a file, a line end
        counts as one character. A word that came from no plain text has None.
        """
        origin = self._table.origin
        spans = origin.spans[slice(*self._span)].tolist() if origin else [(-1, -1)] * len(self)
        return [None if start < 0 else (start, stop) for start, stop in spans]

    @property
    def _span(self) -> tuple[int, int]:
        return int(self._table.offsets[self._index]), int(self._table.offsets[self._index + 1])

    def __len__(self) -> int:
        start, stop = self._span
        return stop - start

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sentence) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))

    def __str__(self) -> str:
        return "".join(render_rows(self._table.take(np.array([self._index]))))

    def __repr__(self) -> str:
        return f"<Sentence {' '.join(self.words)!r}>"

    def _repr_html_(self) -> str:
        return _as_html(self)


class Corpus(Sequence[Sentence]):
    """An unchangeable sequence of sentences. Slices, lists of indices and `+` give new ones."""

    def __init__(self, sentences: Iterable[Sentence] = ()) -> None:
        self._table = as_table(sentences)

    def __len__(self) -> int:
        return len(self._table)

    @overload
    def __getitem__(self, index: SupportsIndex) -> Sentence: ...
    @overload
    def __getitem__(self, index: slice | Sequence[int]) -> "Corpus": ...
    def __getitem__(self, index: Any) -> "Sentence | Corpus":
        if isinstance(index, slice) or np.ndim(index) == 1:
            return as_corpus(self._table.take(np.arange(len(self))[index]))
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"no sentence {index} in a corpus of {len(self)}")
        return Sentence(self._table, operator.index(index) % len(self))

    def __add__(self, other: Iterable[Sentence]) -> "Corpus":
        return as_corpus(Table.concatenate([self._table, as_table(other)]))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Corpus) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<Corpus of {len(self):,} sentences, {self._table.size:,} words>"

    def _repr_html_(self) -> str:
        return _as_html(self)


def _as_html(sentences: Sentence | Corpus) -> str:
    """For notebooks. Pictures are a layer above, so they are reached by their public name."""
    return str(import_module("partwise").show(sentences, n=_SHOWN)._repr_html_())


def listed(items: Any) -> Any:
    """An iterator as a list, so that it can be read twice. Other input is returned as it is."""
    return list(items) if isinstance(items, Iterator) else items


def is_corpus(items: Any) -> bool:
    """Whether these are sentences from `read`, or a path that was meant to be read."""
    if isinstance(items, Corpus | str | os.PathLike):
        return True
    return isinstance(items, list | tuple) and bool(items) and isinstance(items[0], Sentence)


def as_corpus(table: Table) -> Corpus:
    corpus = Corpus.__new__(Corpus)
    corpus._table = table
    return corpus


def as_table(sentences: Iterable[Sentence]) -> Table:
    if isinstance(sentences, Corpus):
        return sentences._table
    if isinstance(sentences, str | os.PathLike):
        raise PartwiseError(f"expected sentences; read them with partwise.read({str(sentences)!r})")
    given = list(sentences) if isinstance(sentences, Iterable) else None
    if are_documents(given):
        raise PartwiseError(
            "expected sentences, in CoNLL-U or columns, and got JSON documents; a page, Markdown "
            'or subtitles give sentences with format="text", and a sheet of '
            'tokens with format="columns"'
        )
    if given is None or not all(isinstance(sentence, Sentence) for sentence in given):
        raise PartwiseError("expected a corpus from partwise.read, or a list of its sentences")
    if not given:
        return conllu_of(Column.constant(UNKNOWN, 0), np.zeros(1, np.int64), "the empty corpus")
    # Join each source once, then pick: joining run by run would copy a vocabulary for each run.
    sources = {id(sentence._table): sentence._table for sentence in given}
    first = dict(zip(sources, np.cumsum([0, *map(len, sources.values())]), strict=False))
    picks = np.array([first[id(sentence._table)] + sentence._index for sentence in given])
    return Table.concatenate(list(sources.values())).take(picks)
