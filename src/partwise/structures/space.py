"""What a learner sees of a structure: one flat array of part scores, and lists of parts."""

import numpy as np

from partwise.runtime.arrays import Array, Ints
from partwise.runtime.errors import PartwiseError
from partwise.runtime.jit import kernel

_MOST_K_BEST_CELLS = 250_000_000


class NoStructureError(PartwiseError):
    def __init__(self, message: str = "the mask (scores of -inf) leaves no structure") -> None:
        super().__init__(message)


def check_k_best(k: int, choices: int, length: int, unit: str) -> None:
    """Refuse a k-best list whose charts, of k × choices × length cells, would be too large."""
    if k * choices * length > _MOST_K_BEST_CELLS:
        raise PartwiseError(
            f"k × {unit} × length may be {_MOST_K_BEST_CELLS:,} at most, and here it is "
            f"{k:,} × {choices:,} × {length:,}; ask for fewer"
        )


class Space:
    """All the structures over one input. Each is an array of indices into the scores, in which a
    shared part may occur several times. A score of minus infinity forbids its part.

    A subclass needs only `best`. It lists in `offers` which of the other methods it has.
    """

    name = "this structure"
    offers: tuple[str, ...] = ()

    def best(self, scores: Array) -> Ints:
        raise NotImplementedError

    def k_best(self, scores: Array, k: int) -> list[Ints]:
        """The best structures in order: `k` of them, or all if there are fewer."""
        raise NotImplementedError

    def marginals(self, scores: Array) -> tuple[float, Array]:
        """log Z, and each part's expected count when p(structure) ∝ exp(score)."""
        raise NotImplementedError

    def sample(self, scores: Array, count: int, random: np.random.Generator) -> list[Ints]:
        raise NotImplementedError

    def require(self, method: str, user: str) -> None:
        if method not in self.offers:
            wanted = {"k_best": "exact k-best lists", "sample": "samples"}.get(method, method)
            raise PartwiseError(f"{user} needs {wanted}, which {self.name} cannot give")


@kernel
def total(scores: Array, parts: Ints) -> float:
    """The score of a structure."""
    score = 0.0
    for part in parts:
        score += scores[part]
    return score
