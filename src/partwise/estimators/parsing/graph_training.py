"""Trees as a problem for the structured learners."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from partwise.data.table import Table
from partwise.data.trees import NO_HEAD, heads_of
from partwise.estimators.parsing.graph import Design, GraphParser
from partwise.estimators.parsing.guides import Guides
from partwise.estimators.parsing.inputs import Roles
from partwise.estimators.parsing.pins import nearest_tree
from partwise.estimators.parsing.pruner import arc_costs, train_pruner
from partwise.features.arcs import ArcFeatures
from partwise.learners.crf import OnlineCrf
from partwise.learners.cutting_plane import CuttingPlane
from partwise.learners.learner import Learner
from partwise.learners.m3n import M3N
from partwise.learners.mira import Mira
from partwise.learners.perceptron import Perceptron
from partwise.learners.problem import CostLabels, Example, OnDemand, Problem
from partwise.runtime.arrays import Floats, Ints
from partwise.structures.tree.parts import TreeParts
from partwise.structures.tree.space import TreeSpace, tree_space

LEARNERS: dict[str, Learner] = {
    "mira": Mira(iterations=6),
    "perceptron": Perceptron(iterations=8),
    "crf": OnlineCrf(iterations=4, rate=0.05, cost=1.0),
    "ssvm": CuttingPlane(iterations=10, c=0.01),
    "m3n": M3N(iterations=10, c=0.01),
}

_WEIGHTS_A_TOKEN, _MOST_WEIGHTS = 100, 1 << 22
_NEGLIGIBLE = 0.0


def train_graph(
    table: Table,
    roles: Roles,
    design: Design,
    learner: Learner,
    stacked: tuple[Guides, Ints],
    seed: int,
    dev_score: Callable[[GraphParser], float] | None,
) -> tuple[GraphParser, int]:
    """The parser and its iterations. `stacked` has its guides, and their trees for the table."""
    guides, guide_trees = stacked
    known, bounds = heads_of(table), table.offsets.tolist()
    shares = ArcFeatures(design.pruning_templates, table, roles, guide_trees).shares(table.offsets)
    pruner = train_pruner(shares, table.offsets, known, seed)
    sentences: list[tuple[TreeSpace, CostLabels]] = []
    for start, stop in pairwise(bounds):
        allowed, heads = design.candidates(pruner, shares, start, stop), known[start:stop]
        # A tree that the structure cannot make, or with two roots, stands for its nearest one.
        tree = nearest_tree(heads, design.projective)
        allowed[tree, np.arange(1, len(tree) + 1)] = True
        space = tree_space(TreeParts.of(allowed, design.order), design.projective)
        costs = arc_costs(space.parts, np.where(heads == NO_HEAD, NO_HEAD, tree))
        gold = None if NO_HEAD in heads else space.listed(tree)
        sentences.append((space, CostLabels(gold, costs)))
    shares = ArcFeatures(design.templates, table, roles, guide_trees).shares(table.offsets)
    size = min(1 << max(table.size * _WEIGHTS_A_TOKEN, 2**15).bit_length(), _MOST_WEIGHTS)

    def example(number: int) -> Example:
        space, labels = sentences[number]
        return Example(space, shares.sites(bounds[number], space.parts, size), labels)

    def parser(weights: Floats) -> GraphParser:
        return GraphParser(design, pruner, weights, guides)

    result, iterations = learner.train(
        Problem(OnDemand(len(sentences), example)),
        np.zeros(size, np.float32),
        seed,
        (lambda weights: dev_score(parser(weights))) if dev_score else None,
    )
    return parser(result.weights), iterations
