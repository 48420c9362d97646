"""The HEAD column as integers: 0 is the root, and words count from 1 within their sentence."""

import numpy as np

from partwise.data.table import UNKNOWN, Column, Table
from partwise.runtime.arrays import Ints

NO_HEAD = -1
_NOT_A_HEAD = -2


def heads_of(table: Table) -> Ints:
    return table.columns["head"].integers(_parse_head)


def head_column(heads: Ints) -> Column:
    numbers = map(str, range(int(heads.max(initial=0)) + 1))
    return Column((heads + 1).astype(np.int32), [UNKNOWN, *numbers])


def check_heads(table: Table) -> None:
    """Refuse heads that are not numbers, lie outside their sentence, or form a cycle."""
    heads, lengths, column = heads_of(table), table.per_token(table.lengths), table.columns["head"]
    table.refuse(
        (heads == _NOT_A_HEAD) | (heads > lengths),
        lambda token: (
            f"HEAD {column.at(token)!r} is out of range; use a word's ID from 1 to "
            f"{lengths[token]}, 0 for the root, or _ if it is unknown"
        ),
    )
    # Pointer doubling takes each word to the sink, or onto a cycle if it is in or below one.
    sink = table.size
    ancestors = np.where(heads > 0, table.per_token(table.offsets[:-1]) + heads - 1, sink)
    ancestors = np.append(ancestors, sink)
    for _ in range(int(lengths.max(initial=0)).bit_length()):
        ancestors = ancestors[ancestors]
    on_cycle = np.bincount(ancestors, minlength=sink + 1)[:sink] > 0
    table.refuse(
        on_cycle,
        lambda token: (
            f"the heads form a cycle through word {table.positions()[token]}; "
            "give one word of the cycle another HEAD"
        ),
    )


def _parse_head(text: str) -> int:
    if text == UNKNOWN:
        return NO_HEAD
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else _NOT_A_HEAD
