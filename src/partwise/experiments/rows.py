"""What an experiment yields: lines of text, of which those with results also hold their data."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np


class Row(NamedTuple):
    text: str
    data: dict[str, Any]


Line = str | Row


def figures(runs: Sequence[float]) -> dict[str, Any]:
    """The mean, the standard deviation (None for one run) and each run's value."""
    deviation = float(np.std(runs, ddof=1)) if len(runs) > 1 else None
    return {"mean": float(np.mean(runs)), "sd": deviation, "runs": list(map(float, runs))}
