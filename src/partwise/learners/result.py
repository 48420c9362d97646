"""What a learner returns."""

from collections.abc import Callable
from typing import NamedTuple

from partwise.runtime.arrays import Floats


class Result(NamedTuple):
    """The weights and, from learners that have them, their objective and its duality gap."""

    weights: Floats
    objective: float | None = None
    duality_gap: float | None = None


# Averaging and exact objectives cost an extra pass, so results are computed only on request.
Checkpoint = Callable[[], Result]
