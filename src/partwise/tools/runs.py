"""Repeated runs, and tables of them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from partwise.runtime.threads import ordered_map

Result = TypeVar("Result")


class Runs(NamedTuple):
    times: int
    seed: int
    n_jobs: int | None

    def of(self, run: Callable[[int], Result]) -> list[Result]:
        return list(ordered_map(run, range(self.seed, self.seed + self.times), self.n_jobs))


def spread(values: Sequence[float], digits: int = 1) -> str:
    """The mean and the standard deviation."""
    deviation = f" ± {np.std(values, ddof=1):.{digits}f}" if len(values) > 1 else ""
    return f"{np.mean(values):.{digits}f}{deviation}"


def row(cells: Sequence[object], widths: Sequence[int]) -> str:
    return "".join(f"{cell!s:<{width}}" for cell, width in zip(cells, widths, strict=True)).rstrip()
