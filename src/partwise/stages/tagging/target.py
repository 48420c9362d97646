"""Which column of a corpus a tagger writes, and the layouts that it refuses to overwrite.

A column file does not say what its columns are, so they are recognised by what they hold.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from partwise.data.chunks import Chunks
from partwise.data.column_contents import is_filler, last_column
from partwise.data.conllu import COLUMNS
from partwise.data.labels import label_column
from partwise.data.table import UNKNOWN, Column, Table, column_name, confidence_column
from partwise.data.values import Label
from partwise.features.naming import spread_sample
from partwise.features.templates import atoms_of
from partwise.features.window import Window
from partwise.runtime.arrays import Keys
from partwise.runtime.errors import PartwiseError
from partwise.stages.tagging.inputs import TokenFeatures

# A model from a few sentences knows few labels, so a small share of known ones is enough.
_LEAST_SHARE = 0.05
# Among fewer labels than this, all but O may be new to the model by chance.
_ENOUGH_LABELS = 20
_SAMPLE = 2000
_NUMBERED = re.compile(r"(column|unread)[0-9]+")


@dataclass(frozen=True)
class Target:
    """`trained_on` is a column's name, or None for a tagger from lists. `keys` are the features
    that have weights.
    """

    trained_on: str | None
    features: TokenFeatures
    classes: Sequence[Label]
    keys: Keys

    @property
    def labels_spans(self) -> bool:
        """Whether its labels are chunks or entities for which CoNLL-U has no column."""
        is_from_columns = self.trained_on not in COLUMNS
        return is_from_columns and ("O" in self.classes or Chunks(self.classes).are_chunks)

    def column(self, table: Table) -> str:
        """The one trained on, if this format has it or can get it next. Padding may have moved
        the labels to another.
        """
        read, name = self.features.columns.values(), str(self.trained_on)
        if table.is_conllu:
            added = [each for each in table.columns if each not in COLUMNS]
            own = (each for each in added if self._has_its_labels(table.columns[each]))
            # The name of an extra column of CoNLL-U Plus says what it holds, so it can be added.
            is_extra = self.trained_on is not None and not _NUMBERED.fullmatch(name)
            return name if name in table.columns else next(own, name if is_extra else "upos")
        following, default = column_name(len(table.fields) + 1), label_column(table, None)
        default = last_column(table) if default in read else default
        has_own = default in table.columns and self._has_its_labels(table.columns[default])
        is_moved = (
            has_own and default not in read and (name == following or self._is_padding(table, name))
        )
        if (name in table.columns or name == following) and not is_moved:
            return name
        return following if default in read else default

    def _is_padding(self, table: Table, name: str) -> bool:
        """Whether the column is padding. One of `_`, or of one of the tagger's labels, is not: it
        is there to be filled.
        """
        return (
            table.has(name)
            and is_filler(table, name)
            and not self._has_its_labels(table.columns[name])
        )

    def checked(self, table: Table, takes_new_labels: bool = False) -> str:
        """The column, unless it holds something else, or the labels stand where input should."""
        name = self.column(table)
        if table.is_conllu:
            if name != self.trained_on and name in COLUMNS:
                self._check_fits_conllu(table, name)
            return name
        fields = [each for each in table.fields[1:] if each != confidence_column(table)]
        for each in fields:
            if each in self.features.columns.values() and self._is_misread(table, each):
                raise self._refusal(table, each, "its own labels, where it expects other input")
        if name not in table.columns or self._has_its_labels(cells := table.columns[name]):
            return name
        later = fields[fields.index(name) + 1 :] if name in fields else []
        is_free = _is_blank(cells) or ((takes_new_labels or self.is_induced) and not later)
        if not table.has(name):  # After `_`, a column of O alone is an empty layer of nested spans.
            later = [each for each in later if not is_filler(table, each)]
        if not is_free or any(self._has_its_labels(table.columns[each]) for each in later):
            raise self._refusal(table, name, "something other than its labels, which would be lost")
        return name

    def _check_fits_conllu(self, table: Table, name: str) -> None:
        if self.labels_spans:
            raise PartwiseError(
                f"{table.name}: this tagger labels spans, and CoNLL-U has no column for those; "
                "give it a column file or plain text, and use a part-of-speech tagger for --tagger"
            )
        cells = table.columns.get(name, Column.constant(UNKNOWN, 0))
        if not (_is_blank(cells) or self._has_its_labels(cells) or self.is_induced):
            raise PartwiseError(
                f"{table.name}: {name.upper()} holds {_examples(cells)}, and this tagger would "
                f"replace those by labels of another kind; train it on CoNLL-U with --column, or "
                "set that column to _"
            )

    def _has_its_labels(self, cells: Column) -> bool:
        """Whether a column holds this tagger's labels. Every chunking has O, so O says little."""
        known, among = cells.known(), cells.indices_in(list(map(str, self.classes))) >= 0
        informative = known & (cells.indices_in(["O"]) < 0)
        if informative.sum() < _ENOUGH_LABELS:
            return bool((known & among).any())
        alternatives = cells.integers(lambda cell: not {*cell.split("|")}.isdisjoint(self.classes))
        return bool((among | (alternatives > 0))[informative].mean() >= _LEAST_SHARE)

    @property
    def is_induced(self) -> bool:
        """Induced classes are scored against any labels, so they may take those labels' place."""
        return list(self.classes) == [f"C{n + 1}" for n in range(len(self.classes))]

    def _is_misread(self, table: Table, name: str) -> bool:
        """Whether an input column holds the tagger's labels by mistake. It may rightly hold them,
        as from a gazetteer, but then their features have weights.
        """
        cells = table.columns[name]
        if 2 * (cells.indices_in(list(map(str, self.classes))) >= 0).sum() <= cells.known().sum():
            return False
        templates = [
            t for t in self.features.templates if [atom.name for atom in atoms_of(t)] == [name]
        ]
        if not templates:
            return False
        sample = table.take(spread_sample(table.lengths, _SAMPLE))
        keys = (
            Window(templates, sample, {name: name})
            .attributes(sample.offsets)
            .keys.reshape(-1, len(templates))
        )
        # Templates that look past a sentence's ends see nothing there, which always has weights.
        return bool(np.isin(keys, self.keys).all(axis=1).mean() < _LEAST_SHARE)

    def _refusal(self, table: Table, name: str, content: str) -> PartwiseError:
        read = sorted(each for each in self.features.columns.values() if each.startswith("column"))
        wanted = f"{len(read)} more column{'s' * (len(read) > 1)}, " if read else ""
        return PartwiseError(
            f"{table.name}: to this tagger, column {list(table.columns).index(name) + 1} "
            f"({_examples(table.columns[name])}) holds {content}; give it the columns that it was "
            f"trained on (the word, {wanted}then the label), or for plain text say --format lines "
            "or --format text"
        )


def _is_blank(cells: Column) -> bool:
    """Empty, or filled with one placeholder."""
    return len(set(cells.compact().values) - {UNKNOWN}) <= 1


def _examples(cells: Column) -> str:
    return " ".join(list(dict.fromkeys(cells.strings(0, _SAMPLE)))[:3])[:60] + " …"
