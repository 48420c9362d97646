"""A corpus as flat integer columns plus sentence offsets."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count, pairwise, repeat, takewhile
from typing import NamedTuple

import numpy as np

from partwise.runtime.arrays import (
    Array,
    Bools,
    Codes,
    Ints,
    offsets_of,
    sizes_of,
    spans,
    sums_within,
)
from partwise.runtime.errors import PartwiseError

UNKNOWN = "_"

_CONFIDENCE = re.compile(r"0([.,][0-9]{1,3})?|1([.,]0{1,3})?|_")


def column_name(number: int) -> str:
    """In a column file, the word counts as the first column and the label as the last."""
    return "form" if number == 1 else f"column{number}"


def name_of_all(names: Sequence[str]) -> str:
    """For messages about a table that came from these files."""
    names = list(dict.fromkeys(names))
    return ", ".join(names) if len(names) < 5 else f"{names[0]} and {len(names) - 1:,} more"


class Column(NamedTuple):
    """A string for each token, stored as a code into the list of distinct strings."""

    codes: Codes
    values: Sequence[str]

    @staticmethod
    def of(strings: Iterable[str]) -> "Column":
        codes: dict[str, int] = defaultdict(count().__next__)
        return Column(np.fromiter(map(codes.__getitem__, strings), np.int32), list(codes))

    @staticmethod
    def constant(value: str, size: int) -> "Column":
        return Column(np.zeros(size, np.int32), [value])

    @staticmethod
    def mostly_empty(texts: Mapping[int, str], size: int) -> "Column":
        positions = np.zeros(size, np.int32)
        positions[list(texts)] = np.arange(1, len(texts) + 1)
        return Column.of(["", *texts.values()]).take(positions)

    @staticmethod
    def concatenate(columns: Sequence["Column"]) -> "Column":
        merged = Column.of(chain.from_iterable(column.values for column in columns))
        starts = offsets_of([len(column.values) for column in columns])
        codes = [column.codes + start for column, start in zip(columns, starts, strict=False)]
        return merged.take(np.concatenate(codes))

    def strings(self, start: int = 0, stop: int | None = None) -> list[str]:
        return list(map(self.values.__getitem__, self.codes[start:stop].tolist()))

    def at(self, token: int) -> str:
        return self.values[int(self.codes[token])]

    def take(self, tokens: Array) -> "Column":
        return Column(self.codes[tokens], self.values)

    def compact(self) -> "Column":
        """The same strings, with `values` sorted and holding only those that occur."""
        (used,) = np.bincount(self.codes).nonzero()
        order = sorted(used.tolist(), key=self.values.__getitem__)
        recode = np.zeros(len(self.values), np.int32)
        recode[order] = np.arange(len(order))
        return Column(recode[self.codes], list(map(self.values.__getitem__, order)))

    def map(self, function: Callable[[str], str]) -> "Column":
        """Apply a function to every token, at the cost of one call for each distinct string."""
        return Column.of(map(function, self.values)).take(self.codes)

    def integers(self, function: Callable[[str], int]) -> Ints:
        return np.fromiter(map(function, self.values), np.int64)[self.codes]

    def indices_in(self, labels: Sequence[str]) -> Ints:
        """Each token's position in `labels`, or -1."""
        positions = dict(zip(labels, count()))
        return np.fromiter(map(positions.get, self.values, repeat(-1)), np.int64)[self.codes]

    def equal(self, other: "Column") -> Bools:
        return np.asarray(self.indices_in(other.values) == other.indices_in(other.values))

    def known(self) -> Bools:
        if self.values.count(UNKNOWN) == 1:
            return np.asarray(self.codes != self.values.index(UNKNOWN))
        return np.fromiter(map(UNKNOWN.__ne__, self.values), np.bool_)[self.codes]

    def where(self, condition: Bools, other: "Column") -> "Column":
        """This column's string where `condition` holds, and the other's elsewhere."""
        size, chosen = len(self.codes), np.count_nonzero(condition)
        if chosen in (0, size):
            return self if chosen else other
        return Column.concatenate([self, other]).take(np.arange(size) + size * ~condition)


class ColumnBuilder:
    def __init__(self) -> None:
        self._codes: dict[str, int] = defaultdict(count().__next__)
        self._blocks = [np.zeros(0, np.int32)]

    def extend(self, strings: Iterable[str]) -> None:
        self._blocks.append(np.fromiter(map(self._codes.__getitem__, strings), np.int32))

    def finish(self) -> Column:
        return Column(np.concatenate(self._blocks), list(self._codes))


class Origin(NamedTuple):
    """Token t is `text[spans[t, 0] : spans[t, 1]]` of its file, or has −1 there if it came from no
    plain text. `by_rules` marks the tokens that were cut without a treebank's conventions.
    """

    spans: Ints
    by_rules: Bools

    @staticmethod
    def of(table: "Table") -> "Origin":
        return table.origin or Origin(np.full((table.size, 2), -1), np.zeros(table.size, np.bool_))


class FileStyle(NamedTuple):
    """What a table needs, beyond its separator and titles, to be written as it was read.

    A `joiner` stands between a word and its label, as in `cook/NOUN`. `markers` are the columns
    that tell the sentences apart where no blank lines do. A table that `is_continued` is a later
    block of its file, and gets no header. One that `is_json` came as lists of tokens and tags.
    """

    joiner: str = ""
    markers: tuple[str, ...] = ()
    fills_blank_lines: bool = False
    declares_separator: bool = False
    is_continued: bool = False
    is_json: bool = False


@dataclass(frozen=True)
class Table:
    """Sentence `i` is the tokens `offsets[i] .. offsets[i + 1]` of every column.

    Lines that are not tokens, such as comments, ride along in `before` and `after`: the text that
    stands before and after each token's own line. `columns` are in the file's order, and `titles`
    has their header, if the file had one.
    """

    columns: Mapping[str, Column]
    offsets: Ints
    before: Column
    after: Column
    files: Column
    lines: Codes
    name: str
    separator: str = "\t"
    titles: Mapping[str, str] = field(default_factory=dict)
    origin: Origin | None = None
    style: FileStyle = field(default_factory=FileStyle)

    @staticmethod
    def of(columns: Mapping[str, Column], offsets: Ints, name: str) -> "Table":
        """A table that came from no file."""
        size = int(offsets[-1])
        nothing, lines = Column.constant("", size), np.arange(1, size + 1, dtype=np.int32)
        return Table(columns, offsets, nothing, nothing, Column.constant(name, size), lines, name)

    @property
    def is_conllu(self) -> bool:
        return "head" in self.columns

    @property
    def fields(self) -> list[str]:
        """The columns that models read and write. An index or offsets only pass through."""
        if self.is_conllu:
            return list(self.columns)
        return list(takewhile(self.columns.__contains__, map(column_name, count(1))))

    @property
    def format(self) -> str:
        count = len(self.fields)
        return "CoNLL-U" if self.is_conllu else f"a file of {count} column{'s' * (count > 1)}"

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def size(self) -> int:
        """The number of tokens."""
        return int(self.offsets[-1])

    @property
    def lengths(self) -> Ints:
        return sizes_of(self.offsets)

    def bounds(self) -> Iterator[tuple[int, int]]:
        """Each sentence's first token, and the one after its last."""
        return pairwise(self.offsets.tolist())

    def per_token(self, per_sentence: Array) -> Array:
        return np.asarray(per_sentence).repeat(self.lengths)

    def per_sentence(self, per_token: Array) -> Ints:
        """The sum over each sentence."""
        return sums_within(self.offsets, per_token)

    def positions(self) -> Ints:
        """Each token's position in its sentence, from 1."""
        return np.arange(1, self.size + 1) - self.per_token(self.offsets[:-1])

    def has(self, name: str) -> bool:
        """Whether a column is filled for any token."""
        return name in self.columns and bool(self.columns[name].known().any())

    def with_columns(self, columns: Mapping[str, Column]) -> "Table":
        table = object.__new__(Table)  # `replace` would take ten times as long.
        vars(table).update(vars(self), columns={**self.columns, **columns})
        return table

    def without_columns(self, names: Collection[str | None]) -> "Table":
        return replace(self, columns={k: v for k, v in self.columns.items() if k not in names})

    def blanked(self, names: Iterable[str]) -> "Table":
        return self.with_columns(dict.fromkeys(names, Column.constant(UNKNOWN, self.size)))

    def words_alone(self) -> "Table":
        return replace(
            Table.of({"form": self.columns["form"]}, self.offsets, self.name),
            files=self.files,
            lines=self.lines,
            origin=self.origin,
        )

    def take(self, sentences: Array) -> "Table":
        lengths = self.lengths[sentences]
        tokens = spans(self.offsets[:-1][sentences], lengths)
        return Table(
            {name: column.take(tokens) for name, column in self.columns.items()},
            offsets_of(lengths),
            self.before.take(tokens),
            self.after.take(tokens),
            self.files.take(tokens),
            self.lines[tokens],
            self.name,
            self.separator,
            self.titles,
            self.origin and Origin(self.origin.spans[tokens], self.origin.by_rules[tokens]),
            style=self.style,
        )

    @staticmethod
    def concatenate(tables: Sequence["Table"]) -> "Table":
        tables = [table for table in tables if len(table)] or tables[:1]
        first = tables[0]
        if len(tables) == 1:
            return first
        for other in tables:
            if other.format != first.format:
                raise PartwiseError(
                    f"{first.name} is {first.format} and {other.name} is {other.format}; "
                    "give both the same columns"
                )
            places = {title: name for name, title in other.titles.items()}
            if moved := [t for name, t in first.titles.items() if places.get(t, name) != name]:
                raise PartwiseError(
                    f"{first.name} and {other.name} have the column {moved[0]} in different "
                    "places; give both the same order of columns"
                )
        shared = [name for name in first.columns if all(name in t.columns for t in tables)]
        return Table(
            {name: Column.concatenate([t.columns[name] for t in tables]) for name in shared},
            offsets_of(np.concatenate([table.lengths for table in tables])),
            Column.concatenate([table.before for table in tables]),
            Column.concatenate([table.after for table in tables]),
            Column.concatenate([table.files for table in tables]),
            np.concatenate([table.lines for table in tables]),
            name_of_all([table.name for table in tables]),
            first.separator if len({table.separator for table in tables}) == 1 else "\t",
            first.titles,
            Origin(*map(np.concatenate, zip(*map(Origin.of, tables), strict=True)))
            if any(table.origin for table in tables)
            else None,
            style=first.style,
        )

    def title_of(self, name: str) -> str:
        """What users call a column: its title, or else its place in the file."""
        if self.is_conllu or name not in self.columns:
            return name
        return self.titles.get(name) or f"column{list(self.columns).index(name) + 1}"

    def place(self, token: int) -> str:
        return f"{self.files.at(token)}, line {self.lines[token]}"

    def refuse(self, faulty: Bools, explain: Callable[[int], str]) -> None:
        """Raise an error at the first faulty token, if there is one."""
        if faulty.any():
            token = int(faulty.argmax())
            raise PartwiseError(f"{self.place(token)}: {explain(token)}")


def confidence_column(table: Table) -> str | None:
    """The last column, if `--confidence` wrote it. A spreadsheet may have dropped its zeros."""
    if table.is_conllu or len(fields := table.fields) < 3:
        return None
    if table.titles.get(fields[-1], "confidence") != "confidence":
        return None
    cells = table.columns[fields[-1]].compact().values
    is_ours = all(map(_CONFIDENCE.fullmatch, cells)) and max(map(len, cells), default=0) == 5
    return fields[-1] if is_ours else None
