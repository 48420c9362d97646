"""The public base class of structures: it validates score arrays and reshapes the results."""

from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from partwise.runtime.arrays import Doubles, Ints
from partwise.runtime.errors import PartwiseError, check_count
from partwise.runtime.jit import kernel
from partwise.structures.space import Space, total

Marginals = TypeVar("Marginals")

_LARGEST_SCORE = 1e100


class Structure(Generic[Marginals]):
    """A distribution over structures, with p(structure) ∝ exp(the sum of its parts' scores).

    A score of minus infinity forbids a part. If that leaves no structure, every method raises
    `PartwiseError`.
    """

    _space: Space
    _scores: Doubles

    def best(self) -> Ints:
        """The structure with the highest score."""
        return self._output(self._space.best(self._scores))

    def k_best(self, k: int) -> list[tuple[Ints, float]]:
        """The `k` best structures with their scores, best first; all, if there are fewer."""
        check_count("k", k)
        self._space.require("k_best", "k_best")
        found = self._space.k_best(self._scores, int(k))
        scored = [(self._output(parts), total(self._scores, parts)) for parts in found]
        return sorted(scored, key=lambda pair: -pair[1])  # Rounding may have changed the order.

    def marginals(self) -> Marginals:
        """log Z, and the probability of each part in arrays shaped like the scores."""
        self._space.require("marginals", "marginals")
        return self._shaped(*self._space.marginals(self._scores))

    def sample(self, count: int = 1, random_state: int | np.random.Generator | None = None) -> Ints:
        """Independent draws, one a row."""
        check_count("count", count)
        self._space.require("sample", "sample")
        drawn = self._space.sample(self._scores, count, np.random.default_rng(random_state))
        return np.array([self._output(parts) for parts in drawn])

    def _output(self, parts: Ints) -> Ints:
        raise NotImplementedError

    def _shaped(self, log_z: float, marginals: Doubles) -> Marginals:
        raise NotImplementedError


def as_scores(name: str, given: ArrayLike, dimensions: int) -> Doubles:
    try:
        scores = np.asarray(given, np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise PartwiseError(f"{name} must be an array of numbers") from error
    if scores.ndim != dimensions:
        raise PartwiseError(f"{name} must have {dimensions} dimensions; got shape {scores.shape}")
    if (faulty := _first_fault(scores.reshape(-1))) >= 0:
        place = list(map(int, np.unravel_index(faulty, scores.shape)))
        raise PartwiseError(
            f"{name}{place} is {scores.flat[faulty]}; a score must be below {_LARGEST_SCORE} in "
            "absolute value, or -inf to forbid its part"
        )
    return scores


@kernel
def _first_fault(scores: Doubles) -> int:
    for cell in range(len(scores)):
        if not (abs(scores[cell]) < _LARGEST_SCORE or scores[cell] == -np.inf):
            return cell
    return -1
