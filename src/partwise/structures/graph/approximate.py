"""Inference on factor graphs that are too wide for a junction tree."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from partwise.runtime.arrays import Array, Doubles, Ints
from partwise.structures.graph import messages
from partwise.structures.graph.factors import Factors, GraphSpace
from partwise.structures.graph.messages import Wiring
from partwise.structures.space import NoStructureError, total

# Max-product does not depend on the scale of the scores, so they are brought to this range.
_MAX_PRODUCT_RANGE = 20.0
# Where scores must be finite, −inf becomes this many times the widest range below the best.
_MASK = 1e4
_MOST_CLIMBS = 100


@dataclass(frozen=True)
class Effort:
    """Settings of approximate inference. None means the method's default."""

    sweeps: int | None = None
    tolerance: float | None = None
    damping: float = 0.3
    seed: int = 0


class ApproximateSpace(GraphSpace):
    """`converged` says whether the latest call reached its tolerance within its sweeps."""

    offers: tuple[str, ...] = ("marginals",)
    usual_sweeps, usual_tolerance = 100, 1e-4

    def __init__(self, factors: Factors, effort: Effort) -> None:
        super().__init__(factors)
        self.wiring, self.effort, self.converged = Wiring.of(factors), effort, None
        self.sweeps = effort.sweeps or self.usual_sweeps
        self.tolerance = self.usual_tolerance if effort.tolerance is None else effort.tolerance

    def best(self, scores: Array) -> Ints:
        _, tables, widest = self._tables(scores)
        softened = _softened(tables, widest)
        labelling = self._guess(tables, widest)
        for _ in range(_MOST_CLIMBS):
            if not messages.resample(
                self.wiring, softened, labelling, self._scratch(), np.inf, np.uint64(0)
            ):
                break
        return self._allowed(scores, labelling)

    def marginals(self, scores: Array) -> tuple[float, Array]:
        parts, tables, widest = self._tables(scores)
        beliefs, entropy = self._beliefs(tables, widest)
        marginals = np.bincount(parts, beliefs, len(scores))
        expected = np.sum(marginals * np.where(marginals > 0, scores, 0))
        return float(expected + entropy), marginals.astype(scores.dtype)

    def _guess(self, tables: Doubles, widest: float) -> Ints:
        raise NotImplementedError

    def _beliefs(self, tables: Doubles, widest: float) -> tuple[Doubles, float]:
        """The probability of every cell, and an estimate of the entropy."""
        raise NotImplementedError

    def _tables(self, scores: Array) -> tuple[Ints, Doubles, float]:
        parts = np.empty(self.wiring.cells[-1], np.int64)
        messages.list_cells(self.wiring, self.factors.strides, self.factors.tables, parts)
        tables = np.asarray(scores[parts], np.float64)
        if (widest := messages.centre(self.wiring.cells, tables)) < 0:
            raise NoStructureError
        return parts, tables, widest or 1.0

    def _sweep_until_converged(self, sweep: Callable[[int], float]) -> None:
        self.converged = any(sweep(number) < self.tolerance for number in range(self.sweeps))

    def _scratch(self) -> Doubles:
        return np.empty(2 * self.factors.states.max())

    def _uniform(self) -> Doubles:
        sizes = np.diff(self.wiring.boxes)
        return np.repeat(1 / sizes, sizes)

    def _likeliest(self, beliefs: Doubles) -> Ints:
        starts = self.wiring.cells[: len(self.unary_tables) + 1]
        unary, sizes = beliefs[: starts[-1]], self.factors.states
        peaks = np.flatnonzero(unary == np.repeat(np.maximum.reduceat(unary, starts[:-1]), sizes))
        return np.asarray(peaks[np.searchsorted(peaks, starts[:-1])] - starts[:-1])

    def _entropies(self, beliefs: Doubles) -> Doubles:
        """The entropy of each factor's belief."""
        terms = beliefs * np.log(np.maximum(beliefs, 1e-300))
        return -np.add.reduceat(terms, self.wiring.cells[:-1])

    def _allowed(self, scores: Array, labelling: Ints) -> Ints:
        if total(scores, parts := self.parts(labelling)) == -np.inf:
            raise self._no_structure()
        return parts

    def _no_structure(self) -> NoStructureError:
        return NoStructureError(
            f"the mask (scores of -inf) leaves no structure that {self.name} can find"
        )


class LoopySpace(ApproximateSpace):
    """log Z is Bethe's estimate. On a graph without loops, everything is exact."""

    name = "loopy belief propagation"

    def _guess(self, tables: Doubles, widest: float) -> Ints:
        potentials = np.exp(tables * (_MAX_PRODUCT_RANGE / widest))
        inward, outward = self._propagated(potentials, False)
        messages.propagate(
            self.wiring, potentials, inward, outward, self._scratch(), False, 0.0, False, True
        )
        return self._likeliest(outward)

    def _beliefs(self, tables: Doubles, widest: float) -> tuple[Doubles, float]:
        beliefs, count = np.exp(tables, out=tables), len(self.unary_tables)
        messages.fill_beliefs(self.wiring, self._propagated(beliefs, True)[1], beliefs)
        entropies = self._entropies(beliefs)
        return beliefs, entropies.sum() - np.sum(entropies[:count] * np.diff(self.wiring.first))

    def _propagated(self, potentials: Doubles, summing: bool) -> tuple[Doubles, Doubles]:
        inward, outward, damping = self._uniform(), self._uniform(), float(self.effort.damping)
        self._sweep_until_converged(
            lambda n: messages.propagate(
                self.wiring,
                potentials,
                inward,
                outward,
                self._scratch(),
                summing,
                damping * (n > 0),
                n % 2 > 0,
                False,
            )
        )
        return inward, outward


class MeanFieldSpace(ApproximateSpace):
    """The variables are taken to be independent, so log Z is a lower bound."""

    name = "mean field"

    def _guess(self, tables: Doubles, widest: float) -> Ints:
        return self._likeliest(self._averaged(tables, widest))

    def _beliefs(self, tables: Doubles, widest: float) -> tuple[Doubles, float]:
        beliefs = np.ones_like(tables)
        messages.fill_beliefs(self.wiring, self._averaged(tables, widest), beliefs)
        if beliefs[tables == -np.inf].any():
            raise self._no_structure()
        return beliefs, self._entropies(beliefs)[: len(self.unary_tables)].sum()

    def _averaged(self, tables: Doubles, widest: float) -> Doubles:
        outward, softened = self._uniform(), _softened(tables, widest)
        # Uniform beliefs can be the worst fixed point, so noise breaks the symmetry.
        outward *= np.random.default_rng(self.effort.seed).uniform(0.99, 1.01, len(outward))
        self._sweep_until_converged(
            lambda _: messages.average(self.wiring, softened, outward, self._scratch())
        )
        return outward


class GibbsSpace(ApproximateSpace):
    """Two chains from different starts have converged if their marginals agree to the tolerance.
    There is no estimate of log Z.
    """

    name, offers = "Gibbs sampling", ("marginals", "sample")
    usual_sweeps, usual_tolerance = 2000, 0.1
    _THINNING = 10

    def sample(self, scores: Array, count: int, random: np.random.Generator) -> list[Ints]:
        _, tables, widest = self._tables(scores)
        self._beliefs(tables, widest)
        chain = self._chain(_softened(tables, widest), random)
        drawn = islice(chain, 0, count * self._THINNING, self._THINNING)
        return [self._allowed(scores, labelling) for labelling in drawn]

    def _guess(self, tables: Doubles, widest: float) -> Ints:
        """Simulated annealing, which has converged if two runs end with the same score."""
        softened, random = _softened(tables, widest), np.random.default_rng(self.effort.seed)
        ends, room = [], self._scratch()
        for _ in range(2):
            labelling, counts = random.integers(self.factors.states), np.zeros_like(tables)
            for inverse_temperature in np.geomspace(1, 1000, self.sweeps) / widest:
                messages.resample(
                    self.wiring, softened, labelling, room, inverse_temperature, _stream(random)
                )
            messages.tally(self.wiring, labelling, counts)
            ends.append((softened[counts > 0].sum(), labelling))
        self.converged = bool(np.isclose(ends[0][0], ends[1][0]))
        return max(ends, key=lambda end: end[0])[1]

    def _beliefs(self, tables: Doubles, widest: float) -> tuple[Doubles, float]:
        softened, random = _softened(tables, widest), np.random.default_rng(self.effort.seed)
        counts = np.zeros((2, len(tables)))
        for chain_counts in counts:
            for labelling in islice(self._chain(softened, random), self.sweeps):
                messages.tally(self.wiring, labelling, chain_counts)
        if counts[:, tables == -np.inf].any():
            raise self._no_structure()
        self.converged = bool(np.abs(counts[0] - counts[1]).max() < self.tolerance * self.sweeps)
        return counts.mean(axis=0) / self.sweeps, np.nan

    def _chain(self, tables: Doubles, random: np.random.Generator) -> Iterator[Ints]:
        """The labelling after each sweep, following a burn-in of a fifth of `sweeps`."""
        labelling, dropped = random.integers(self.factors.states), self.sweeps // 5
        room = self._scratch()
        while True:
            messages.resample(self.wiring, tables, labelling, room, 1.0, _stream(random))
            if (dropped := dropped - 1) < 0:
                yield labelling


def _softened(tables: Doubles, widest: float) -> Doubles:
    return np.maximum(tables, -_MASK * max(widest, 1))


def _stream(random: np.random.Generator) -> np.uint64:
    return np.uint64(random.bit_generator.random_raw())
