"""The spaces of projective and non-projective trees, for the learners."""

from contextlib import suppress

import numpy as np

from partwise.runtime.arrays import Array, Ints
from partwise.structures.space import NoStructureError, Space, check_k_best, total
from partwise.structures.tree.edmonds import best_arcs, k_best_arcs
from partwise.structures.tree.eisner import Chart
from partwise.structures.tree.hill_climbing import climb
from partwise.structures.tree.matrix_tree import arc_marginals
from partwise.structures.tree.parts import TreeParts, list_parts


class TreeSpace(Space):
    offers: tuple[str, ...] = ("k_best", "marginals", "sample")
    projective = False

    def __init__(self, parts: TreeParts, single_root: bool) -> None:
        self.parts, self.single_root = parts, single_root

    def listed(self, heads: Ints) -> Ints:
        """The parts of the tree with these heads, the first of which is word 1's."""
        return list_parts(self.parts, np.concatenate(([0], heads)))

    def heads(self, listed: Ints) -> Ints:
        return self.parts.heads[listed[: len(self.parts.numbers) - 1]]

    def min_risk(self, marginals: Array) -> Ints:
        """The heads of the tree that is expected to have the most heads right."""
        arcs = self.parts._replace(siblings=self.parts.siblings[:0])
        space = tree_space(arcs, self.projective, self.single_root)
        return space.heads(space.best(marginals[: len(arcs.heads)]))


def check_k_best_trees(k: int, length: int) -> None:
    check_k_best(min(k, (length + 1) ** min(length, 64)), length, length, "heads")


def tree_space(parts: TreeParts, projective: bool, single_root: bool = True) -> TreeSpace:
    if projective:
        return _Projective(parts, single_root)
    return (_Climbing if len(parts.siblings) else _NonProjective)(parts, single_root)


class _Projective(TreeSpace):
    name, projective = "a projective tree", True

    def best(self, scores: Array) -> Ints:
        return list_parts(self.parts, Chart(self.parts, scores, self.single_root, False).best())

    def k_best(self, scores: Array, k: int) -> list[Ints]:
        check_k_best_trees(k, len(self.parts.numbers) - 1)
        chart = Chart(self.parts, scores, self.single_root, False)
        return [list_parts(self.parts, heads) for heads in chart.k_best(k)]

    def marginals(self, scores: Array) -> tuple[float, Array]:
        chart = Chart(self.parts, scores, self.single_root, True)
        return chart.total, chart.marginals().astype(scores.dtype)

    def sample(self, scores: Array, count: int, random: np.random.Generator) -> list[Ints]:
        chart = Chart(self.parts, scores, self.single_root, True)
        return [list_parts(self.parts, chart.draw(random)) for _ in range(count)]


class _NonProjective(TreeSpace):
    name = "a non-projective tree"

    def best(self, scores: Array) -> Ints:
        if not len(arcs := best_arcs(self.parts.numbers, scores, self.single_root)):
            raise NoStructureError
        return arcs

    def k_best(self, scores: Array, k: int) -> list[Ints]:
        check_k_best_trees(k, len(self.parts.numbers) - 1)
        if not (found := k_best_arcs(self.parts, scores, self.single_root, k)):
            raise NoStructureError
        return found

    def marginals(self, scores: Array) -> tuple[float, Array]:
        log_z, marginals = arc_marginals(self.parts.numbers, scores, self.single_root)
        if log_z == -np.inf:
            raise NoStructureError
        return log_z, marginals.astype(scores.dtype)

    def sample(self, scores: Array, count: int, random: np.random.Generator) -> list[Ints]:
        """Each word's head in turn, given those drawn so far. O(length⁴) a draw."""
        drawn = np.empty((count, len(self.parts.numbers) - 1), np.int64)
        for arcs in drawn:
            masked = scores.astype(np.float64)
            for word in range(1, len(arcs) + 1):
                incoming = np.flatnonzero(self.parts.dependents == word)
                probabilities = self.marginals(masked)[1][incoming]
                probabilities[probabilities < 1e-9] = 0  # Rounding could allow an impossible arc.
                arcs[word - 1] = random.choice(incoming, p=probabilities / probabilities.sum())
                masked[incoming[incoming != arcs[word - 1]]] = -np.inf
        return list(drawn)


class _Climbing(TreeSpace):
    name, offers = "a second-order non-projective tree", ()

    def best(self, scores: Array) -> Ints:
        heads = None
        with suppress(NoStructureError):
            heads = Chart(self.parts, scores, self.single_root, False).best()
        if heads is None:  # The mask leaves only trees with crossing arcs.
            arcs = _NonProjective(self.parts, self.single_root).best(scores)
            heads = np.concatenate(([0], self.parts.heads[arcs]))
        climb(self.parts, scores, self.single_root, heads)
        listed = list_parts(self.parts, heads)
        if total(scores, listed) == -np.inf:
            raise NoStructureError("hill-climbing found no tree that the mask (-inf) allows")
        return listed
