"""Max-margin Markov networks (Taskar, Guestrin and Koller 2003).

The dual has a variable for each structure, but depends on them only through their marginals on
parts. Those are all that is stored, and conditional gradient steps (Lacoste-Julien et al. 2013)
keep them consistent, whatever the structure.
"""

from dataclasses import dataclass

import numpy as np

from partwise.learners.constraints import Constraint
from partwise.learners.max_margin import MaxMargin
from partwise.learners.problem import Example
from partwise.linear.average import Averaged
from partwise.linear.sparse import Sparse, inner_products


class _DualMarginals:
    def __init__(self) -> None:
        # The target's parts minus the marginals, which start at the target and mostly stay there.
        self.deficit = Sparse(np.zeros(0, np.int64), np.zeros(0, np.float32))
        self.margin = 0.0

    def improve(self, example: Example, worst: Constraint, c: float, on: Averaged) -> None:
        """Step the marginals toward the most violated constraint, with an exact line search."""
        if not len(worst.difference.cells) + len(self.deficit.cells):
            return
        budget = c * example.weight
        direction = worst.difference.plus(self.deficit, -1.0)
        change, gain = example.sites.features(direction), budget * worst.margin - self.margin
        slope = gain - budget * change.dot(on.weights)
        if slope > 0:
            curvature = budget**2 * float(inner_products([change])[0, 0])
            step = slope / max(curvature, slope)
            self.deficit = self.deficit.plus(direction, step)
            self.margin += step * gain
            on.add(change, step * budget)


@dataclass(frozen=True)
class M3N(MaxMargin):
    name = "m3n"

    def new_block(self) -> _DualMarginals:
        return _DualMarginals()
