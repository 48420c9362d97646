"""One example's margin constraints, and the small quadratic programme that enforces them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from partwise.learners.problem import Example
from partwise.linear.average import Averaged
from partwise.linear.sparse import Sparse, inner_products
from partwise.runtime.arrays import Doubles, Ints
from partwise.runtime.jit import kernel

_TOLERANCE = 1e-6
_MOST_STEPS = 10_000


class Constraint(NamedTuple):
    """weights · features(difference) ≥ margin − slack."""

    difference: Sparse
    margin: float

    @staticmethod
    def against(example: Example, target: Ints, guess: Ints) -> "Constraint":
        difference = Sparse.difference(target, guess)
        return Constraint(difference, example.margin(guess, difference))


def enforce(
    example: Example, constraints: Sequence[Constraint], alphas: Doubles, c: float, on: Averaged
) -> None:
    """Minimise ½‖change of the weights‖² + c × slack, with one slack for all the constraints.

    `alphas` are their dual variables: on entry those already in the weights, on return the new.
    """
    vectors = [example.sites.features(constraint.difference) for constraint in constraints]
    shortfalls = np.array(
        [each.margin - v.dot(on.weights) for each, v in zip(constraints, vectors, strict=True)]
    )
    before = alphas.tolist()
    solve(inner_products(vectors), shortfalls, alphas, c * example.weight)
    for vector, new, old in zip(vectors, alphas.tolist(), before, strict=True):
        if new != old:
            on.add(vector, new - old)


@kernel
def solve(products: Doubles, slopes: Doubles, alphas: Doubles, budget: float) -> None:
    """Maximise a concave quadratic over α ≥ 0, Σα ≤ budget, by sequential minimal optimisation.

    `slopes` is its gradient at `alphas`, and `products` minus its Hessian. Each step moves mass
    from the non-zero variable of least slope to that of most. Index −1 is the unspent budget.
    """
    unspent = budget
    for alpha in alphas:
        unspent -= alpha
    for _ in range(_MOST_STEPS):
        up, steepest, down, flattest = -1, 0.0, -1, 0.0 if unspent > 0 else np.inf
        for one in range(len(alphas)):
            if slopes[one] > steepest:
                up, steepest = one, slopes[one]
            if alphas[one] > 0 and slopes[one] < flattest:
                down, flattest = one, slopes[one]
        if steepest - flattest <= _TOLERANCE:
            return
        curvature = _at(products, up, up) + _at(products, down, down) - 2 * _at(products, up, down)
        step = alphas[down] if down >= 0 else unspent
        if curvature > 0:
            step = min(step, (steepest - flattest) / curvature)
        for one in range(len(alphas)):
            slopes[one] -= step * (_at(products, one, up) - _at(products, one, down))
            alphas[one] += step * (int(one == up) - int(one == down))
        unspent += step * (int(up < 0) - int(down < 0))


@kernel
def _at(products: Doubles, one: int, other: int) -> float:
    return float(products[one, other]) if min(one, other) >= 0 else 0.0
