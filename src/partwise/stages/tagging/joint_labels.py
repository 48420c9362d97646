"""Labels that fill several columns at once, such as UPOS, XPOS and FEATS."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from partwise.data.labels import TokenLabels
from partwise.data.table import UNKNOWN, Column
from partwise.features.label_factors import SEPARATOR
from partwise.runtime.arrays import Bools, Ints

# Joins the names of the columns.
AND = "+"


def cells_of(classes: Sequence[str]) -> list[Column]:
    """For each column, its cell in each class."""
    return list(map(Column.of, zip(*(label.split(SEPARATOR) for label in classes), strict=True)))


def joint_classes(columns: Sequence[TokenLabels]) -> list[str]:
    """The combinations that occur. One with unknown cells counts only if no other completes it, and
    never if its first cell is unknown: every word has a part of speech.
    """
    complete: list[tuple[str | None, ...]] = []
    for row in sorted(_combinations(columns)[0], key=lambda row: row.count(None)):
        known = [(at, cell) for at, cell in enumerate(row) if cell]
        if len(known) == len(row) or (
            row[0] and not any(all(other[at] == cell for at, cell in known) for other in complete)
        ):
            complete.append(row)
    return sorted({SEPARATOR.join(cell or UNKNOWN for cell in row) for row in complete})


def joint_labels(columns: Sequence[TokenLabels], classes: Sequence[str]) -> TokenLabels:
    """The classes that agree with each token's known cells. A cell that would leave no class,
    given the cells before it, is passed over.
    """
    (rows, codes), cells = _combinations(columns), cells_of(classes)
    places = [{value: code for code, value in enumerate(each.values)} for each in cells]

    def choice(row: Sequence[str | None]) -> frozenset[str]:
        fits: Bools | None = None
        for cell, column, place in zip(row, cells, places, strict=True):
            if cell in place:
                agrees = (column.codes == place[cell]) & (True if fits is None else fits)
                fits = agrees if agrees.any() else fits
        return frozenset(() if fits is None else compress(classes, fits.tolist()))

    return TokenLabels(codes, list(map(choice, rows)))


def _combinations(columns: Sequence[TokenLabels]) -> tuple[list[tuple[str | None, ...]], Ints]:
    """The distinct rows of cells, with None for an unknown one, and each token's row."""
    shape = [max(len(each.choices), 1) for each in columns]
    joined = np.ravel_multi_index([each.codes for each in columns], shape)
    distinct, codes = np.unique(joined, return_inverse=True)
    cells = (
        [min(map(str, each.choices[code]), default=None) for code in used.tolist()]
        for each, used in zip(columns, np.unravel_index(distinct, shape), strict=True)
    )
    return list(zip(*cells, strict=True)), codes
