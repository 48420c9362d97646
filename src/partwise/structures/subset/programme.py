"""The best subset, as an integer linear programme."""

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from partwise.runtime.arrays import Doubles, Ints, owners_of
from partwise.structures.subset.layout import SubsetLayout


def solve(layout: SubsetLayout, scores: Doubles, budget: int, seconds: float) -> tuple[Ints, float]:
    """The best items found in time, perhaps none, and an upper bound on any other subset's score.

    With x for an item's choice, and r for how often a group is repeated: r ≥ Σx − 1 bounds r where
    repeats are penalised. Where they are rewarded, r ≤ Σx − x does, for each member's x.
    """
    count, sizes = len(layout.lengths), np.diff(layout.group_starts)
    shape = (len(sizes), count)
    members = sparse.csr_array(
        (np.ones(len(layout.members)), layout.members, layout.group_starts), shape
    )
    excess = sparse.hstack([members, -sparse.eye_array(len(sizes))], "csr")
    rewarded = np.flatnonzero(np.repeat(scores[count:] > 0, sizes))
    each = sparse.eye_array(count, len(scores), format="csr")[layout.members[rewarded]]
    is_item = np.arange(len(scores)) < count
    constraints = [
        LinearConstraint(np.pad(layout.lengths, (0, len(sizes)))[None], ub=budget),
        LinearConstraint(is_item[None].astype(float), lb=1),
        LinearConstraint(excess, ub=1),
        LinearConstraint(excess[owners_of(sizes)[rewarded]] - each, lb=0),
    ]
    allowed = scores > -np.inf
    most = np.append(np.ones(count), np.maximum(sizes - 1, 0)) * allowed
    result = milp(
        -np.where(allowed, scores, 0),
        integrality=is_item.astype(np.int64),
        bounds=Bounds(0, most),
        constraints=constraints,
        # After presolving, HiGHS may print to standard output, which holds our results.
        options={"time_limit": seconds, "mip_rel_gap": 0.0, "presolve": False},
    )
    if result.x is None:
        return np.zeros(0, np.int64), np.inf
    chosen = np.flatnonzero(result.x[:count] > 0.5)
    return chosen, -np.inf if result.success else -float(result.mip_dual_bound)
