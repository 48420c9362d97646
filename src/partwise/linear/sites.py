"""The linear map from weights to an example's part scores, and back."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from partwise.linear.adagrad import AdaGrad, descend
from partwise.linear.rows import add_to_row, sum_cells, sum_rows, value_at
from partwise.linear.sparse import Sparse
from partwise.runtime.arrays import Codes, Floats, Ints, offsets_of
from partwise.runtime.jit import allocating_kernel, kernel

ALL_ONES = np.zeros(0, np.float32)


class Sites(NamedTuple):
    """Parts come in sites of `width` that share their features, such as the labels of a token.

    The first `tied` sites, such as a chain's transitions, are simply the first rows of weights.
    Site `tied + i` has the features `rows[starts[i] : starts[i + 1]]`, with those `values`.
    """

    width: int
    tied: int
    starts: Ints
    rows: Codes
    values: Floats

    @property
    def size(self) -> int:
        """The number of parts."""
        return (self.tied + len(self.starts) - 1) * self.width

    @staticmethod
    def concatenate(several: Sequence["Sites"]) -> "Sites":
        """Join sites end to end. Each must have width 1, explicit values and no tied sites."""
        if len(several) == 1:
            return several[0]
        return Sites(
            1,
            0,
            offsets_of(np.concatenate([np.diff(each.starts) for each in several])),
            np.concatenate([each.rows[: each.starts[-1]] for each in several]),
            np.concatenate([each.values[: each.starts[-1]] for each in several]),
        )

    def score(self, weights: Floats, out: Floats | None = None) -> Floats:
        scores = np.empty(self.size, np.float32) if out is None else out
        _score(*self, weights, scores)
        return scores

    def add(self, weights: Floats, amounts: Floats, scale: float) -> None:
        """weights += scale × Σ amounts[part] × the part's features."""
        _add(*self, weights, amounts, scale)

    def descend(self, optimiser: AdaGrad, gradient: Floats, time: float) -> None:
        """One AdaGrad step, given the gradient with respect to the part scores."""
        _descend(*self, optimiser, gradient, time)

    def features(self, parts: Sparse) -> Sparse:
        """Σ value × the part's features, as a vector over weights."""
        return Sparse(*_features(*self, *parts))


@kernel
def _score(
    width: int, tied: int, starts: Ints, rows: Codes, values: Floats, weights: Floats, out: Floats
) -> None:
    for cell in range(tied * width):
        out[cell] = weights[cell]
    for site in range(len(starts) - 1):
        start, stop = starts[site], starts[site + 1]
        if width == 1:
            out[tied + site] = sum_cells(weights, rows[start:stop], values[start:stop])
        else:
            target = out[(tied + site) * width :]
            sum_rows(weights, width, rows[start:stop], values[start:stop], target)


@kernel
def _add(
    width: int,
    tied: int,
    starts: Ints,
    rows: Codes,
    values: Floats,
    weights: Floats,
    amounts: Floats,
    scale: float,
) -> None:
    for cell in range(tied * width):
        weights[cell] += scale * amounts[cell]
    for site in range(len(starts) - 1):
        change = amounts[(tied + site) * width :]
        for entry in range(starts[site], starts[site + 1]):
            step = np.float32(scale) * value_at(values, entry)
            add_to_row(weights, width, rows[np.uint64(entry)], step, change)


@allocating_kernel
def _descend(
    width: int,
    tied: int,
    starts: Ints,
    rows: Codes,
    values: Floats,
    optimiser: AdaGrad,
    gradient: Floats,
    time: float,
) -> None:
    tied_row = np.empty(1, np.int32)
    for site in range(tied):
        tied_row[0] = site
        descend(optimiser, tied_row, values[:0], gradient[site * width :], time)
    for site in range(len(starts) - 1):
        start, stop = starts[site], starts[site + 1]
        change = gradient[(tied + site) * width :]
        descend(optimiser, rows[start:stop], values[start:stop], change, time)


@allocating_kernel
def _features(
    width: int, tied: int, starts: Ints, rows: Codes, values: Floats, parts: Ints, amounts: Floats
) -> tuple[Ints, Floats]:
    count = 0
    for part in parts:
        site = part // width - tied
        count += 1 if site < 0 else starts[site + 1] - starts[site]
    cells, scaled, count = np.empty(count, np.int64), np.empty(count, np.float32), 0
    for number in range(len(parts)):
        site, lane = parts[number] // width - tied, parts[number] % width
        if site < 0:
            cells[count], scaled[count] = parts[number], amounts[number]
            count += 1
            continue
        for entry in range(starts[site], starts[site + 1]):
            cells[count] = rows[entry] * width + lane
            scaled[count] = amounts[number] * value_at(values, entry)
            count += 1
    return cells, scaled
