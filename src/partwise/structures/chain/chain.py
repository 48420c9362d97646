"""`ChainSpace` for the learners, and the public class `Chain`."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from partwise.runtime.arrays import Array, Bools, Doubles, Ints
from partwise.runtime.errors import PartwiseError
from partwise.runtime.vectors import padded
from partwise.structures.chain import log_space
from partwise.structures.chain.scaled import scaled_marginals
from partwise.structures.chain.spans import span_probabilities
from partwise.structures.chain.viterbi import k_best_paths, list_parts, viterbi
from partwise.structures.space import NoStructureError, Space, check_k_best
from partwise.structures.structure import Structure, as_scores


class ChainSpace(Space):
    """The labellings of the sequences that `offsets` marks. `k_best` and `sample` take one."""

    name = "a chain"
    offers = ("k_best", "marginals", "sample")

    def __init__(self, labels: int, offsets: Ints) -> None:
        self.labels, self.width, self.offsets = labels, padded(labels), offsets
        self.length = int(offsets[-1])

    def best(self, scores: Array) -> Ints:
        return self.parts(self.best_path(scores))

    def best_path(self, scores: Array) -> Ints:
        chart, path = np.empty_like(scores), np.empty(self.length, np.int64)
        if viterbi(scores, self.labels, self.width, self.offsets, chart, path) >= 0:
            raise NoStructureError
        return path

    def k_best(self, scores: Array, k: int) -> list[Ints]:
        if not self.length:
            return [self.best(scores)]
        k = min(k, self.labels ** min(self.length, 64))
        check_k_best(k, self.labels, self.length, "labels")
        paths = k_best_paths(scores, self.labels, self.width, self.length, k)
        if not len(paths):
            raise NoStructureError
        return [self.parts(path) for path in paths]

    def marginals(self, scores: Array) -> tuple[float, Array]:
        if scores.dtype == np.float32:
            marginals = np.empty_like(scores)
            log_z = scaled_marginals(scores, self.labels, self.width, self.offsets, marginals)
            if math.isfinite(log_z):
                return log_z, marginals
        exact = scores.astype(np.float64)
        log_z, chart = self._forward(exact)
        marginals = log_space.backward(exact, self.width, self.offsets, chart)
        return log_z, marginals.astype(scores.dtype)

    def span_probabilities(
        self, scores: Doubles, continues: Bools, kinds: Ints, spans: Ints
    ) -> Doubles:
        _, chart = self._forward(scores)
        marginals = log_space.backward(scores, self.width, self.offsets, chart)
        return span_probabilities(
            scores, self.width, self.offsets, chart, marginals, continues, kinds, spans
        )

    def sample(self, scores: Array, count: int, random: np.random.Generator) -> list[Ints]:
        exact, shares = scores.astype(np.float64), np.empty(self.labels)
        _, chart = self._forward(exact)
        paths = np.empty((count, self.length), np.int64)
        for path in paths:
            log_space.draw(exact, self.width, chart, random.random(self.length), shares, path)
        return [self.parts(path) for path in paths]

    def parts(self, path: Ints) -> Ints:
        parts = np.empty(2 * self.length, np.int64)
        return parts[: list_parts(path, self.labels, self.width, self.offsets, parts)]

    def path(self, parts: Ints) -> Ints:
        return parts[: self.length] % self.width

    def split(self, flat: Array) -> tuple[Array, Array]:
        """Views of an array over parts: `[position, label]`, and `[previous, label]`."""
        matrix = flat.reshape(-1, self.width)[:, : self.labels]
        return matrix[self.labels :], matrix[: self.labels]

    def _forward(self, scores: Doubles) -> tuple[float, Doubles]:
        chart = np.empty((self.length, self.labels))
        log_z = log_space.forward(scores, self.labels, self.width, self.offsets, chart)
        if log_z == -np.inf:
            raise NoStructureError
        return log_z, chart


class ChainMarginals(NamedTuple):
    """`labels[position, label]` is a probability, and `transitions[previous, label]` the expected
    number of such pairs in the whole sequence.
    """

    log_z: float
    labels: Doubles
    transitions: Doubles


class Chain(Structure[ChainMarginals]):
    """Label sequences, scored by `labels[position, label]` and `transitions[previous, label]`.

    A structure is an array with the number of each position's label.
    """

    _space: ChainSpace

    def __init__(self, labels: ArrayLike, transitions: ArrayLike) -> None:
        unary, pairs = as_scores("labels", labels, 2), as_scores("transitions", transitions, 2)
        length, count = unary.shape
        if pairs.shape != (count, count) or not count:
            raise PartwiseError(
                "a chain needs scores of shape (length, labels) and (labels, labels), with at "
                f"least one label; got {unary.shape} and {pairs.shape}"
            )
        self._space = ChainSpace(count, np.array([0, length]))
        self._scores = np.zeros((count + length) * self._space.width)
        for view, scores in zip(self._space.split(self._scores), (unary, pairs), strict=True):
            view[:] = scores

    def _output(self, parts: Ints) -> Ints:
        return self._space.path(parts)

    def _shaped(self, log_z: float, marginals: Doubles) -> ChainMarginals:
        return ChainMarginals(log_z, *self._space.split(marginals))
