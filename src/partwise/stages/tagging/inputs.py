"""The kinds of input that a tagger takes, and how each becomes attributes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from partwise.data.corpus import as_table, is_corpus, listed
from partwise.data.documents import are_documents
from partwise.data.labels import as_lists, placer
from partwise.data.table import Column, Table, column_name
from partwise.features.attributes import Attributes, FeatureError
from partwise.features.dicts import dict_attributes
from partwise.features.gazetteer import GAZETTEER_COLUMNS, Gazetteer
from partwise.features.kernels import Kernel
from partwise.features.lexicon import LEXICON_COLUMNS, Lexicon
from partwise.features.matrices import feature_matrix, matrix_attributes
from partwise.features.properties import definition
from partwise.features.templates import split_templates
from partwise.features.window import Window, compile_window
from partwise.runtime.arrays import Ints, offsets_of, runs
from partwise.runtime.errors import PartwiseError

WORDS, DICTS, ARRAYS = "words", "feature dicts", "arrays"

# The attributes of the sentences that a slice of the offsets marks.
Extractor = Callable[[slice], Attributes]


@dataclass(frozen=True)
class Sequences:
    """Words are held in `table`, and the other kinds as one item a sentence. No tokens, no kind.

    A column without any value is taken to be missing, unless it `may_be_blank`. With
    `hides_optional`, a tagger gets to see none of its optional columns.
    """

    name: str
    kind: str | None
    offsets: Ints
    table: Table
    items: Sequence[Any] = ()
    is_corpus: bool = False
    may_be_blank: bool = False
    hides_optional: bool = False

    @staticmethod
    def of(given: Any, name: str) -> "Sequences":
        given = listed(given)
        if is_corpus(given) or (are_documents(given) and {"text", "children"} & set(given[0])):
            return Sequences.of_table(as_table(given))
        if len(getattr(given, "shape", ())) == 2 and given.dtype.kind in "biuf":
            raise PartwiseError(
                f"{name} is one matrix, and a tagger takes one for each sentence; use [{name}] "
                f"for one sequence, or {name}[:, None] to classify each row alone"
            )
        items = as_lists(given, name, "words or feature dicts")
        lengths = [item.shape[0] if hasattr(item, "shape") else len(item) for item in items]
        offsets, first = (
            offsets_of(lengths),
            next(filter(lengths.__getitem__, range(len(items))), -1),
        )
        kind = _kind_of(items[first]) if first >= 0 else None
        columns = _columns(items, placer(name, offsets)) if kind == WORDS else {}
        return Sequences(name, kind, offsets, Table.of(columns, offsets, name), items)

    @staticmethod
    def of_table(table: Table) -> "Sequences":
        return Sequences(table.name, WORDS if table.size else None, table.offsets, table, (), True)

    @property
    def size(self) -> int:
        return int(self.offsets[-1])

    @property
    def width(self) -> int:
        """How many columns an array has."""
        return next((np.shape(item)[-1] for item in self.items if np.shape(item)[0]), 0)

    def take(self, sentences: Ints) -> "Sequences":
        items = [self.items[at] for at in sentences.tolist()] if self.kind != WORDS else ()
        table = self.table.take(sentences)
        return replace(self, offsets=table.offsets, table=table, items=items, may_be_blank=True)

    def place(self, token: int) -> str:
        return self.table.place(token) if self.is_corpus else placer(self.name, self.offsets)(token)


@dataclass(frozen=True)
class TokenFeatures:
    """How a model reads its input: words by `templates`, or arrays of `width` columns.

    It is also trained without the `optional` columns, so it can tag words that lack them.
    """

    kind: str
    templates: Sequence[str] = ()
    width: int = 0
    lexicon: Lexicon | None = None
    kernel: Kernel | None = None
    gazetteer: Gazetteer | None = None
    optional: Sequence[str] = ()

    @cached_property
    def columns(self) -> dict[str, str]:
        """The column that plays each role in the templates."""
        roles = sorted({definition(name)[0] for name in compile_window(tuple(self.templates))[0]})
        return {role: "form" if role == "word" else role for role in roles}

    @property
    def input_columns(self) -> frozenset[str]:
        """Those that it does not make itself."""
        return frozenset(self.columns.values()).difference(LEXICON_COLUMNS, GAZETTEER_COLUMNS)

    def extractors(
        self, given: Sequences, keep_zeros: bool, size: int
    ) -> Iterator[tuple[Extractor, Ints]]:
        """One for each run of about `size` words, with that run's offsets."""
        if not given.kind == self.kind == WORDS:
            yield self.extractor(given, keep_zeros), given.offsets
            return
        table = self.with_own_columns(given)
        for run in runs(given.offsets, size):
            piece = table.take(np.arange(run.start, run.stop - 1))
            yield self.window(piece), piece.offsets

    def extractor(self, given: Sequences, keep_zeros: bool = False) -> Extractor:
        """A zero changes no score, but CRFsuite counts it as seeing the feature with that label."""
        if given.kind is None:
            nothing = Attributes(np.zeros(1, np.int64), np.zeros(0, "u8"), np.zeros(0, "f4"))
            return lambda run: nothing
        if given.kind != self.kind:
            raise PartwiseError(
                f"{given.name}: this tagger reads {self.kind}, and was given {given.kind}"
            )
        if self.kind == WORDS:
            return self.window(self.with_own_columns(given))
        if self.kind == ARRAYS:
            matrices = self.matrices_of(given, self.kernel is not None)
            given = replace(given, items=self.kernel.mapped(matrices) if self.kernel else matrices)

        def attributes(run: slice) -> Attributes:
            items = given.items[run.start : run.stop - 1]
            try:
                if self.kind == ARRAYS:
                    return matrix_attributes(items).without_zeros()
                found = dict_attributes(list(chain.from_iterable(items)))
                return found if keep_zeros else found.without_zeros()
            except FeatureError as error:
                place = given.place(int(given.offsets[run.start]) + error.item)
                raise PartwiseError(f"{place}: {error}") from None

        return attributes

    def window(self, table: Table) -> Extractor:
        window = Window(self.templates, table, self.columns)
        return lambda run: window.attributes(table.offsets[run])

    def with_own_columns(self, given: Sequences) -> Table:
        """The words with all the columns that the templates read. Optional ones may be empty."""
        table = given.table
        own = self.lexicon.columns(table) if self.lexicon else {}
        own |= self.gazetteer.columns(table) if self.gazetteer else {}
        for name in self.optional:
            if given.hides_optional or not (name in own or table.has(name)):
                own[name] = Column(np.zeros(table.size, np.int32), ("",))
        for name in self.columns.values():
            if name in own or (name == "form" and name in table.columns):
                continue
            if name not in table.columns or not (given.may_be_blank or table.has(name)):
                remedy = "give each token as a tuple of its columns"
                if given.is_corpus:
                    remedy = "to tag words alone, train on words and labels alone"
                raise PartwiseError(
                    f"{given.name}: the tagger's templates read {name}, which this input "
                    f"lacks; {remedy}"
                )
        return table.with_columns(own) if own else table

    def matrices_of(self, given: Sequences, check_values: bool) -> list[Any]:
        matrices = []
        for number, (item, length) in enumerate(
            zip(given.items, np.diff(given.offsets), strict=True)
        ):
            expected = f"{given.name}[{number}] must be numbers of shape ({length}, {self.width})"
            try:
                matrix = item if hasattr(item, "tocsr") else np.asarray(item, np.float64)
            except (TypeError, ValueError) as error:
                raise PartwiseError(expected) from error
            if length and matrix.shape != (length, self.width):
                raise PartwiseError(f"{expected}; got {matrix.shape}")
            if check_values and length:
                matrix = feature_matrix(matrix, f"{given.name}[{number}]: the features")
            matrices.append(matrix if length else np.zeros((0, self.width)))
        return matrices


def _kind_of(sentence: Any) -> str:
    token = np.zeros(0) if hasattr(sentence, "tocsr") else next(iter(sentence))
    if isinstance(token, Mapping | set | frozenset):
        return DICTS
    if isinstance(token, list | tuple):
        if token and not isinstance(token[0], str | bytes):
            return ARRAYS
        return WORDS if isinstance(token, tuple) else DICTS
    return ARRAYS if isinstance(token, np.ndarray) or np.ndim(sentence) == 2 else WORDS


def _columns(sentences: Sequence[Any], place: Callable[[int], str]) -> dict[str, Column]:
    """Words, or tuples of a word and its further columns."""
    tokens = list(chain.from_iterable(sentences))
    width = len(tokens[0]) if isinstance(tokens[0], tuple) else 0

    def fits(token: Any) -> bool:
        if not width:
            return isinstance(token, str)
        sized = isinstance(token, tuple) and len(token) == width
        return sized and all(isinstance(cell, str) for cell in token)

    try:
        distinct = Column.of(tokens)
    except TypeError:
        distinct = Column(np.arange(len(tokens), dtype=np.int32), tokens)
    if not all(map(fits, distinct.values)):
        token = next(at for at, each in enumerate(tokens) if not fits(each))
        expected = f"a tuple of {width} strings" if width else "a word, as a string"
        raise PartwiseError(f"{place(token)}: expected {expected}; got {tokens[token]!r:.60}")
    if not width:
        return {"form": distinct}
    return {
        column_name(1 + at): Column.of(token[at] for token in distinct.values).take(distinct.codes)
        for at in range(width)
    }


def listed_templates(templates: str | Sequence[str]) -> list[str]:
    found = split_templates(templates) if isinstance(templates, str) else templates
    if not (isinstance(found, Sequence) and found and all(isinstance(t, str) for t in found)):
        raise PartwiseError("templates must be strings, such as ['word[0]', 'word[-1] suffix2[0]']")
    return [" ".join(template.split()) for template in found]
