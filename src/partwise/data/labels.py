"""What is known of each token's label: one label, one of several, or nothing."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np

from partwise.data.column_contents import usual_label_column
from partwise.data.conllu import COLUMNS
from partwise.data.table import UNKNOWN, Table
from partwise.data.values import Label, as_label, is_missing
from partwise.runtime.arrays import Array, Bools, Ints, offsets_of, sums_within
from partwise.runtime.errors import PartwiseError, check_choice

_SETS = (set, frozenset, list, tuple)
_NEARLY_ALWAYS = 0.8


class TokenLabels(NamedTuple):
    """Token i has one of the labels `choices[codes[i]]`. An empty choice says nothing."""

    codes: Array
    choices: Sequence[frozenset[Label]]

    @staticmethod
    def unknown(size: int) -> "TokenLabels":
        return TokenLabels(np.zeros(size, np.int64), [frozenset()])

    @staticmethod
    def of_table(table: Table, name: str, alternatives: bool = False) -> "TokenLabels":
        codes, texts = table.columns[name].compact()
        choices = [frozenset(text.split("|") if alternatives else [text]) for text in texts]
        choices = [choice - {UNKNOWN, ""} for choice in choices]
        if name != "feats" or not (bare := _lacks_features(table)).any():
            return TokenLabels(codes, choices)
        return TokenLabels(np.where(bare, len(choices), codes), [*choices, frozenset([UNKNOWN])])

    @staticmethod
    def of_lists(sequences: Any, name: str) -> tuple["TokenLabels", Ints]:
        """The labels of users' lists, and the offsets of those lists."""
        listed = as_lists(one_column(sequences), name, "labels")
        offsets, flat = offsets_of(list(map(len, listed))), list(chain.from_iterable(listed))
        distinct: dict[Any, int] = defaultdict(count().__next__)
        try:
            if not set(map(type, flat)).isdisjoint(_SETS):
                flat = [frozenset(item) if isinstance(item, _SETS) else item for item in flat]
            codes = np.fromiter(map(distinct.__getitem__, flat), np.int64, len(flat))
        except TypeError as error:
            raise PartwiseError(f"{name} holds something that is not a label: {error}") from None
        place = placer(name, offsets)
        choices = []
        for item, code in distinct.items():
            members = item if isinstance(item, frozenset) else [] if is_missing(item) else [item]
            if None in (labels := list(map(as_label, members))):
                raise PartwiseError(
                    f"{place(int(np.argmax(codes == code)))}: a label is a string or an integer, "
                    f"a set of those, or None if it is unknown; got {item!r:.60}"
                )
            choices.append(frozenset(m if isinstance(m, str) else int(m or 0) for m in labels))
        return TokenLabels(codes, choices), offsets

    def classes(self, others: Iterable[Label] = ()) -> list[Label]:
        labels = set(others).union(*self.choices)
        if len(set(map(type, labels))) > 1:
            raise PartwiseError("the labels mix strings and integers; use one kind")
        return sorted(labels)

    def known(self) -> Bools:
        return np.array(list(map(bool, self.choices)), np.bool_)[self.codes]

    def informative(self, offsets: Ints, weights: Array) -> Bools:
        """The sentences that have a label and a weight."""
        return np.asarray((sums_within(offsets, self.known()) > 0) & (weights > 0))

    def single(self, classes: Sequence[Label]) -> Ints:
        """Each token's position in `classes`, or −1 unless its label is certain."""
        positions = {frozenset([label]): position for position, label in enumerate(classes)}
        return np.array([positions.get(each, -1) for each in self.choices], np.int64)[self.codes]

    def options(self, classes: Sequence[Label]) -> Bools:
        """`options[code, class]`: whether a choice allows a class."""
        rows = [[not choice or label in choice for label in classes] for choice in self.choices]
        return np.array(rows, np.bool_).reshape(len(self.choices), len(classes))

    def only(self, tokens: Bools) -> "TokenLabels":
        """The same labels on some tokens, and none on the others."""
        codes = np.where(tokens, self.codes, len(self.choices))
        return TokenLabels(codes, [*self.choices, frozenset()])

    def followed_by_unknown(self, size: int) -> "TokenLabels":
        codes = np.concatenate([self.codes, np.full(size, len(self.choices))])
        return TokenLabels(codes, [*self.choices, frozenset()])


def _lacks_features(table: Table) -> Bools:
    """`_` in FEATS says that a word has none, if the word is tagged and its file has features."""
    filled, files = table.columns["feats"].known(), table.files.codes
    return np.asarray(~filled & table.columns["upos"].known() & np.isin(files, files[filled]))


def training_labels(table: Table, name: str, alternatives: bool = False) -> TokenLabels:
    """The labels to train on. In FEATS, a sentence without any features counts as unannotated if it
    has a word whose part of speech nearly always has some.
    """
    labels = TokenLabels.of_table(table, name, alternatives)
    if name != "feats":
        return labels
    tags, filled = table.columns["upos"].codes, table.columns["feats"].known()
    is_begun = table.per_token(table.per_sentence(filled) > 0)
    needs_some = np.bincount(tags, filled) > _NEARLY_ALWAYS * np.bincount(tags, is_begun)
    return labels.only(is_begun | table.per_token(table.per_sentence(needs_some[tags]) == 0))


def label_column(table: Table, column: str | int | None) -> str:
    """The name of the column meant by a name, a title or a number: by default UPOS, or else the
    last that holds labels.
    """
    if column is None:
        if not table.is_conllu:
            return usual_label_column(table)
        added = [name for name in table.columns if name not in COLUMNS]
        return added[-1] if added and "upos" not in table.titles else "upos"
    usable = [each for each in table.columns if each not in ("id", "form", "head")]
    in_file = table.titles if table.is_conllu and table.titles else table.columns
    numbered = {str(n): each for n, each in enumerate(in_file, 1) if each in usable}
    titled = {table.title_of(each).lower(): each for each in usable}
    known = {f"column{n}": each for n, each in numbered.items() if not table.is_conllu}
    if (name := str(column).lower()) not in (known := known | titled | numbered):
        check_choice(f"{table.name}: the label column", name, [*titled, *numbered])
    return known[name]


def one_column(y: Any, name: str = "y") -> Any:
    """The cells of a data frame that has one column. Anything else is returned as it is."""
    if not hasattr(y, "columns"):
        return y
    if len(y.columns) != 1:
        raise PartwiseError(f"{name} is a frame of {len(y.columns)} columns; give only one")
    return y.to_numpy()[:, 0].tolist()


def as_lists(sequences: Any, name: str, content: str) -> list[Any]:
    """One sized item a sentence, from any iterable."""
    if isinstance(sequences, str | bytes | dict) or not isinstance(sequences, Iterable):
        raise PartwiseError(
            f"{name} must be a list of sentences, each a list of {content}; got {sequences!r:.60}"
        )
    listed = list(sequences)
    for number, item in enumerate(listed):
        if isinstance(item, str | bytes | dict | set) or not hasattr(item, "__len__"):
            raise PartwiseError(
                f"{name}[{number}] must be a sentence, as a list of {content}; got {item!r:.60}"
            )
    return listed


def placer(name: str, offsets: Ints) -> Callable[[int], str]:
    def place(token: int) -> str:
        sentence = int(np.searchsorted(offsets, token, "right")) - 1
        return f"{name}[{sentence}][{token - offsets[sentence]}]"

    return place


def check_same_shape(names: tuple[str, str], offsets: Ints, others: Ints) -> None:
    if len(offsets) != len(others):
        raise PartwiseError(
            f"{names[0]} has {len(offsets) - 1:,} sentences and {names[1]} has {len(others) - 1:,}"
        )
    if (differ := offsets != others).any():
        at = int(differ.argmax()) - 1
        raise PartwiseError(
            f"{names[0]}[{at}] has {np.diff(offsets)[at]:,} tokens and {names[1]}[{at}] has "
            f"{np.diff(others)[at]:,}; give one label a token, and None where it is unknown"
        )
