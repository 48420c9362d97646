"""Sentences between CoNLL-U and columns."""

from dataclasses import replace

import numpy as np

from partwise.data.chunks import Chunks
from partwise.data.conllu import COLUMNS, conllu_of
from partwise.data.converting.losses import Losses
from partwise.data.formats.comment_keys import other_lines_in
from partwise.data.table import UNKNOWN, Column, FileStyle, Table, column_name
from partwise.data.trees import check_heads

_UPOS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X _".split()  # noqa: SIM905
)


def as_columns(table: Table, losses: Losses) -> Table:
    """The words, and then each column that holds anything. CoNLL-U's get their names as titles."""
    if not table.is_conllu:
        return table
    names = [name for name in table.columns if name not in ("id", "form") and table.has(name)]
    columns = {column_name(at + 1): name for at, name in enumerate(["form", *names])}
    table = without_lines(table, losses, ("#",))
    return replace(
        table,
        columns={new: table.columns[old] for new, old in columns.items()},
        titles={new: table.titles.get(old, old) for new, old in columns.items()} if names else {},
    )


def as_treebank(table: Table, losses: Losses) -> Table:
    """Convert columns to CoNLL-U by their titles. Untitled tags go to UPOS, or else to XPOS."""
    if table.is_conllu:
        return table
    filled: dict[str, Column] = {}
    for name, cells in table.columns.items():
        if name == "form" or not table.has(name) or is_numbering(table, name):
            continue
        values, title = set(cells.compact().values), table.title_of(name)
        target = next((each for each in COLUMNS[2:] if title.lower() in (each, f"{each}s")), None)
        are_tags = name in table.fields and not Chunks(sorted(values - {UNKNOWN})).are_chunks
        target = target or (("upos" if values <= _UPOS else "xpos") if are_tags else None)
        if target and target not in filled:
            filled[target] = cells
        else:
            losses.add(described(table, name), table.name)
    table = without_lines(table, losses, ("#",))
    columns = conllu_of(table.columns["form"], table.offsets, table.name).columns
    table = replace(
        table, columns={**columns, **filled}, separator="\t", titles={}, style=FileStyle()
    )
    check_heads(table)
    return table


def without_lines(table: Table, losses: Losses, kept: tuple[str, ...]) -> Table:
    """Remove the non-token lines, except `# key = value` and those that start with one of `kept`.

    Each is recorded as a loss, unless it only marks the start of a document or paragraph.
    """

    def left_out(text: str) -> list[str]:
        return [line for line in other_lines_in(text) if not line.startswith(kept)]

    def stripped(text: str) -> str:
        gone = left_out(text)
        return "".join(f"{line}\n" for line in text.split("\n") if line and line not in gone)

    for column in (table.before, table.after):
        for code, text in enumerate(column.values):
            for line in left_out(text):
                if not line.lower().startswith(("-docstart", "# newdoc", "# newpar")):
                    what = "multi-word tokens and empty nodes" if line[0].isdigit() else "comments"
                    if what not in losses:
                        losses.add(what, table.place(int(np.argmax(column.codes == code))))
    return replace(table, before=table.before.map(stripped), after=table.after.map(stripped))


def is_numbering(table: Table, name: str) -> bool:
    """Whether a column only numbers the words or sentences, so that dropping it loses nothing."""
    if name in table.style.markers:
        return True
    if name in table.fields:
        return False
    numbers = table.columns[name].integers(
        lambda c: int(c) if c.isdecimal() and len(c) < 18 else -9
    )
    return len(np.unique(numbers - table.positions())) == 1 and numbers[0] >= 0


def described(table: Table, name: str) -> str:
    return f"{table.title_of(name)} ({' '.join(table.columns[name].strings(0, 3)):.40} …)"
