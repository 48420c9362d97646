"""Checks for mistakes in given labels that would silently change what is learned or scored."""

import re
from collections.abc import Callable, Collection

import numpy as np

from partwise.data.chunks import Chunks
from partwise.data.column_contents import (
    holds_entities,
    input_columns,
    is_filler,
    is_sparser,
    is_titled_as_labels,
)
from partwise.data.labels import TokenLabels
from partwise.data.table import Table
from partwise.data.values import Label
from partwise.runtime.errors import PartwiseError

# What people type for the letter O: its lower case, a zero, and its Greek and Cyrillic twins.
_LIKE_O = {"o", "0", "\u039f", "\u041e"}
_IN_A_SPAN = re.compile(r"[BI][-_].+|.+[-_][BI]")


def check_chunk_labels(labels: TokenLabels, place: Callable[[int], str]) -> None:
    """Refuse a mistyped label among chunks. With it they would pass for plain tags."""
    classes = labels.classes()
    strays = [each for each in classes if each != "O" and not Chunks([each, "B"]).are_chunks]
    opening = [each for each in classes if _IN_A_SPAN.fullmatch(str(each))]
    if not (strays and opening):
        return
    is_stray = labels.single(strays) >= 0
    in_spans = (labels.single(opening) >= 0).sum()
    if is_stray.any() and (is_stray.sum() <= in_spans or set(strays) <= _LIKE_O):
        token = int(is_stray.argmax())
        raise PartwiseError(
            f"{place(token)}: the label {strays[labels.single(strays)[token]]!r} stands among "
            f"chunk labels such as {opening[0]}; write the capital letter O outside every span, "
            "or _ if the label is unknown"
        )


def check_has_outside(labels: TokenLabels, table: Table, earlier: Collection[Label] = ()) -> None:
    """Refuse chunk labels that have `_` and no O, since `_` may mean "unknown" or "outside"."""
    classes = labels.classes(earlier)
    if "O" in classes or not (chunks := Chunks(classes)).are_chunks:
        return
    if not any(chunks.kinds) and not set(classes) <= {"B", "I"}:
        return  # B, M, E and S cut a text into words, and leave nothing outside.
    known = labels.known()[: table.size]
    table.refuse(
        ~known & table.per_token(table.per_sentence(known) > 0),
        lambda _: (
            "these chunk labels have _ and no O, and _ can be read in two ways; if it means "
            "outside every span, write O for it, and if it means unknown, label some words that "
            "are outside with O"
        ),
    )


def check_usual_column(table: Table, name: str) -> None:
    """Refuse the default label column if it is constant or offsets, or if another is as likely."""
    if table.is_conllu or name not in table.columns:
        return
    earlier, cells = input_columns(table, name), table.columns[name]
    numbers = {each: f"--column {n}" for n, each in enumerate(table.columns, 1)}
    # The first row may be the column's title.
    rest = cells.take(np.arange(1, table.size)).compact().values
    if earlier and (is_filler(table, name) or (len(rest) == 1 and table.size > 3)):
        content = f"{rest[0]!r:.60}" if len(rest) == 1 else "offsets"
        raise NothingToLearnError(
            f"{table.place(0)}: the last column holds only {content}, so there is nothing to "
            f"learn; label some words, or name the labels' column, as with {numbers[earlier[-1]]}"
        )
    for competitor in [] if is_titled_as_labels(table, name) else earlier:
        # Earlier entities, such as a gazetteer's, are input only if the labels are entities too,
        # and not far sparser.
        is_like = holds_entities(cells) and not is_sparser(cells, table.columns[competitor])
        if holds_entities(table.columns[competitor]) and not is_like:
            raise PartwiseError(
                f"{table.place(0)}: the labels may be in {table.title_of(competitor)} or in "
                f"{table.title_of(name)}; say {numbers[competitor]} to learn the first, or "
                f"{numbers[name]} to learn the second with the first as input"
            )


def check_something_to_learn(classes: Collection[Label], source: str) -> None:
    if len(classes) == 1 and set(classes) <= {"O", "-", *_LIKE_O}:
        raise NothingToLearnError(
            f"{source}: every label is {next(iter(classes))}, so there is nothing to learn; label "
            "some spans, or name another column with --column"
        )


class NothingToLearnError(PartwiseError):
    """The labels carry no information. A learning curve scores such a small sample as 0."""
