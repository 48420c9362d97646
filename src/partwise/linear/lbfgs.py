"""L-BFGS, with an L1 penalty by the orthant-wise method (Andrew and Gao 2007).

SciPy's L-BFGS-B has no L1 penalty, and its bookkeeping costs more than a CRF's gradient does.
"""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from partwise.runtime.arrays import Array
from partwise.runtime.checkpoints import Memory
from partwise.runtime.jit import kernel
from partwise.runtime.vectors import LANES, add, lane_sum, load, multiply

Objective = Callable[[Array], tuple[float, Array]]

HISTORY = 6
_SUFFICIENT_DECREASE = 1e-4
_MOST_HALVINGS = 40
_BLOCK = 64


def minimise(
    objective: Objective,
    point: Array,
    tolerance: float,
    period: int = 1,
    l1: float = 0.0,
    memory: Memory | None = None,
    history_size: int = HISTORY,
    epsilon: float = 0.0,
) -> Iterator[tuple[Array, float]]:
    """Yield the start, then each better point, with its value: objective + l1 × ‖point‖₁.

    It ends when `period` steps have lowered the value by less than `tolerance` of it, or when
    the slope's norm is at most `epsilon` × max(‖point‖, 1).
    """

    def penalised(trial: Array) -> tuple[float, Array]:
        value, gradient = objective(trial)
        return value + (l1 * float(np.abs(trial).sum(dtype=np.float64)) if l1 else 0), gradient

    memory = Memory() if memory is None else memory
    history: deque[tuple[Array, Array, float]] = memory.setdefault(
        "steps", deque(maxlen=history_size)
    )
    point, value, gradient = memory.kept("position", lambda: (point, *penalised(point)))
    values = memory.setdefault("values", [value])
    yield point, value
    while len(values) <= period or values[-1 - period] - value > tolerance * max(abs(value), 1):
        slope = _steepest_slope(point, gradient, l1) if l1 else gradient
        is_flat = epsilon and dot(slope, slope) <= epsilon**2 * max(dot(point, point), 1)
        if is_flat or not slope.any():
            return
        direction = _newton_direction(slope, history)
        if l1:
            direction[direction * slope >= 0] = 0
        for _ in range(_MOST_HALVINGS):
            trial = point + direction
            if l1:  # A weight that would change its sign stops at zero.
                trial[trial * point < 0] = 0
            step = trial - point
            trial_value, trial_gradient = penalised(trial)
            if trial_value <= value + _SUFFICIENT_DECREASE * min(dot(slope, step), 0):
                break
            direction *= 0.5
        else:
            return
        memory.is_whole()  # Checkpoint here, so that a resumed run has a step left to take.
        change = trial_gradient - gradient
        if (curvature := dot(step, change)) > 0:
            history.append((step, change, curvature))
        point, value, gradient = memory["position"] = trial, trial_value, trial_gradient
        values.append(value)
        yield point, value


def _steepest_slope(point: Array, gradient: Array, l1: float) -> Array:
    """The pseudo-gradient: at zero, the L1 penalty's slope may be anything from −l1 to l1."""
    at_zero = np.clip(-gradient, -l1, l1)
    return np.asarray(gradient + np.where(point == 0, at_zero, l1 * np.sign(point)))


def _newton_direction(slope: Array, history: deque[tuple[Array, Array, float]]) -> Array:
    """The two-loop recursion. With no history, a step of length 1 downhill."""
    direction = -slope
    if not history:
        return np.asarray(direction / dot(slope, slope) ** 0.5)
    shares = []
    for step, change, curvature in reversed(history):
        shares.append(dot(step, direction) / curvature)
        _add_scaled(direction, change, -shares[-1])
    _, change, curvature = history[-1]
    direction *= curvature / dot(change, change)
    for step, change, curvature in history:
        _add_scaled(direction, step, shares.pop() - dot(change, direction) / curvature)
    return direction


@kernel
def _add_scaled(target: Array, source: Array, scale: float) -> None:
    for cell in range(len(target)):
        target[cell] += scale * source[cell]


@kernel
def dot(left: Array, right: Array) -> float:
    """Avoids BLAS, whose order of summation depends on the thread count and changes the model."""
    total, whole = 0.0, len(left) - len(left) % LANES
    for start in range(0, whole, _BLOCK):
        block = multiply(load(left, start), load(right, start))
        for at in range(start + LANES, min(start + _BLOCK, whole), LANES):
            block = add(block, multiply(load(left, at), load(right, at)))
        total += lane_sum(block)
    for cell in range(whole, len(left)):
        total += left[cell] * right[cell]
    return total
