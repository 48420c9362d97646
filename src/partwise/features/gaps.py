"""What templates can read about the gaps between the pieces of a text.

Saved models depend on these columns, so their meaning may not change.
"""

import numpy as np

from partwise.data.line_ends import visible
from partwise.data.pieces import SPACE, Pieces
from partwise.data.table import Column, Table
from partwise.runtime.arrays import Bools, Ints, Keys, rolled
from partwise.runtime.hashing import hash_text

_OPENING, _CLOSING = "([“«„「『\uff08", ")]”»」』\uff09"
# A bracket that is still open after this many pieces is taken to be unclosed.
_LONGEST_QUOTATION = 120
_LENGTHS = np.array([2, 4, 8, 16, 32])


def gap_columns(pieces: Pieces) -> Table:
    """`column2` is what Unicode's rules make of the gap after each piece, and `column7` has the
    marks on its two sides, which are empty for letters and digits.
    """
    marks = pieces.texts.map(lambda text: "" if visible(text)[:1].isalnum() else text)
    pairs = marks.codes * np.int64(len(marks.values)) + rolled(marks.codes, -1)
    _, firsts, codes = np.unique(pairs, return_index=True, return_inverse=True)
    sides = [f"{marks.at(at)} {marks.at((at + 1) % len(pairs))}" for at in firsts.tolist()]
    columns = {"form": pieces.texts, "column2": Column(pieces.gaps, "0123")}
    return Table.of(
        columns | {"column7": Column(codes.astype(np.int32), sides)}, pieces.offsets, ""
    )


def sentence_columns(pieces: Pieces, by_rules: Bools, lower: Keys) -> Table:
    """`column3` says whether the rules end a sentence, and `column4` whether a quotation or bracket
    is open. `column5` has each piece's letter case, and whether it is among the `lower` words,
    whose hashes are sorted. `column6` says how far back the rules' last sentence end lies.
    `column8` has the short word before a full stop that ends no sentence by the rules, unless lower
    case or a comma follows.
    """
    texts, table = pieces.texts, gap_columns(pieces)
    places, positions = np.arange(table.size), table.positions()

    def since(marks: Bools) -> Ints:
        """The pieces since the last mark, counted within a paragraph."""
        distance = places - np.maximum.accumulate(np.where(marks, places, -table.size))
        return np.where(distance < positions, distance, _LONGEST_QUOTATION)

    # A straight quotation mark opens if a word follows it at once, and none precedes it.
    is_straight, is_glued = texts.indices_in(['"']) == 0, pieces.gaps != SPACE
    starts = is_straight & is_glued & ~rolled(is_glued, 1)
    opened = since((texts.indices_in(_OPENING) >= 0) | starts)
    closed = since((texts.indices_in(_CLOSING) >= 0) | (is_straight & ~starts))
    keys = hash_text(map(str.lower, texts.values))
    is_lower = (lower.searchsorted(keys, "right") > lower.searchsorted(keys))[texts.codes]
    case = 2 * texts.integers(lambda text: text[0].isupper() + 2 * text[0].islower()) + is_lower
    length = np.minimum(since(rolled(by_rules, 1)), positions - 1)
    more = (
        by_rules,
        opened < np.minimum(closed, _LONGEST_QUOTATION),
        case,
        _LENGTHS.searchsorted(length, "right"),
    )
    is_word, before = texts.integers(lambda text: text.isalpha() and 1 < len(text) < 6), places - 1
    is_short_form = (texts.indices_in(["."]) == 0) & ~by_rules & (is_word[before] > 0)
    is_short_form &= rolled((case < 4) & (texts.indices_in([","]) < 0), -1)
    columns = {f"column{n}": Column(each.astype("i4"), "012345") for n, each in enumerate(more, 3)}
    columns["column8"] = texts.take(before).where(is_short_form, Column.constant("", table.size))
    return table.with_columns(columns)
