"""Many sentences as one structure, so that a few calls sum over all their trees."""

from collections.abc import Sequence

import numpy as np

from partwise.runtime.arrays import Array, Bools
from partwise.structures.space import Space
from partwise.structures.tree.eisner import marginals_of_each
from partwise.structures.tree.parts import TreeParts


class Alternatives(Space):
    """A structure picks one sentence from each of several groups, and a projective tree over it.

    Sentences of kind k all have the parts `parts[k]`, and `present[k][group, sentence]` marks those
    that may be picked. Scores lie end to end by kind, then group, then sentence.
    """

    name, offers = "a choice among sentences", ("marginals",)

    def __init__(self, parts: Sequence[TreeParts], present: Sequence[Bools]) -> None:
        self._kinds = list(zip(parts, present, strict=True))

    def marginals(self, scores: Array) -> tuple[float, Array]:
        marginals, start, found = np.zeros_like(scores), 0, []
        for parts, present in self._kinds:
            span = slice(start, start := start + present.size * parts.size)
            rows, block = (flat[span].reshape(-1, parts.size) for flat in (scores, marginals))
            log_z = marginals_of_each(parts, rows, present.reshape(-1), block)
            found.append((log_z.reshape(present.shape), block))
        totals = np.logaddexp.reduce(np.hstack([log_z for log_z, _ in found]), axis=1)
        for log_z, block in found:
            block *= np.exp(log_z - totals[:, None]).reshape(-1, 1).astype(scores.dtype)
        return float(totals.sum()), marginals
