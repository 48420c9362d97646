"""Batch minimisation of a smooth objective."""

from collections.abc import Callable

from partwise.runtime.arrays import Doubles

Objective = Callable[[Doubles], tuple[float, Doubles]]


def minimise(objective: Objective, start: Doubles, iterations: int, tolerance: float) -> Doubles:
    # SciPy's optimisers take a third of a second to import, and prediction never needs them.
    from scipy.optimize import minimize
    from threadpoolctl import threadpool_limits

    # BLAS sums in another order on each number of threads, which would change the model.
    with threadpool_limits(1):
        return minimize(
            objective,
            start,
            jac=True,
            method="L-BFGS-B",
            options={"maxiter": iterations, "ftol": tolerance, "maxcor": 6},
        ).x
