"""Exact inference on a factor graph, over its junction tree."""

import heapq
from itertools import count

import numpy as np

from partwise.runtime.arrays import Array, Doubles, Ints
from partwise.structures.graph.factors import Factors, GraphSpace
from partwise.structures.graph.junction import JunctionTree, choose, collect, distribute
from partwise.structures.space import NoStructureError, total

# A cell takes 8 bytes, and up to twice as many again for messages and indices.
MOST_CELLS = 100_000_000

_NO_DRAWS = np.zeros(0)


class ExactSpace(GraphSpace):
    name = "a junction tree"
    offers = ("k_best", "marginals", "sample")

    def __init__(self, factors: Factors, tree: JunctionTree) -> None:
        super().__init__(factors)
        self.tree = tree

    def best(self, scores: Array) -> Ints:
        return self._chosen(self._collect(scores, False)[1], _NO_DRAWS)

    def k_best(self, scores: Array, k: int) -> list[Ints]:
        """Yanover and Weiss (2004). The labellings are split into sets whose best are known. The
        next best is the runner-up of some set, which one variable's state then splits in two.
        """
        found, arrival = [self.best(scores)], count()
        waiting: list[tuple[float, int, int, int, Ints, Ints]] = []

        def without(parts: Ints) -> Doubles:
            masked = scores.astype(np.float64)
            masked[parts] = -np.inf
            return masked

        def await_runner_up(forbidden: Ints, best: Ints) -> None:
            cliques = self._collect(without(forbidden), False)[1]
            shortfalls = distribute(self.tree, len(scores), False, cliques)
            shortfalls[best[: len(self.unary_tables)]] = -np.inf
            table = self.by_variable(shortfalls, -np.inf)
            if (shortfall := table.max(initial=-np.inf)) > -np.inf:
                variable, state = divmod(int(table.argmax()), table.shape[1])
                score = total(scores, best) + shortfall
                heapq.heappush(waiting, (-score, next(arrival), variable, state, forbidden, best))

        await_runner_up(np.zeros(0, np.int64), found[0])
        while waiting and len(found) < k:
            _, _, variable, state, forbidden, best = heapq.heappop(waiting)
            unary = self.unary_tables[variable] + np.arange(self.factors.states[variable])
            pinned = np.append(forbidden, np.delete(unary, state))
            found.append(self.best(without(pinned)))
            await_runner_up(pinned, found[-1])
            await_runner_up(np.append(forbidden, unary[state]), best)
        return found

    def marginals(self, scores: Array) -> tuple[float, Array]:
        log_z, cliques = self._collect(scores, True)
        return log_z, distribute(self.tree, len(scores), True, cliques).astype(scores.dtype)

    def sample(self, scores: Array, count: int, random: np.random.Generator) -> list[Ints]:
        _, cliques = self._collect(scores, True)
        return [self._chosen(cliques, random.random(len(self.unary_tables))) for _ in range(count)]

    def _collect(self, scores: Array, summing: bool) -> tuple[float, Doubles]:
        cliques = np.empty(self.tree.cells)
        result = collect(self.tree, np.asarray(scores, np.float64), summing, cliques)
        if result == -np.inf:
            raise NoStructureError
        return result, cliques

    def _chosen(self, cliques: Doubles, draws: Doubles) -> Ints:
        labelling = np.empty(len(self.unary_tables), np.int64)
        choose(self.tree, cliques, draws, labelling)
        return self.parts(labelling)
