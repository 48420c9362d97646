"""Trees as a problem for the structured learners."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from partwise.data.table import Table
from partwise.data.trees import NO_HEAD, heads_of
from partwise.estimators.choice import configured
from partwise.estimators.parsing import inputs
from partwise.estimators.parsing.graph import Design, GraphParser, require_of_trees
from partwise.estimators.parsing.guides import Guides
from partwise.estimators.parsing.inputs import Roles
from partwise.estimators.parsing.pins import crosses, nearest_tree
from partwise.estimators.parsing.pruner import arc_costs, train_pruner
from partwise.estimators.parsing.request import Fitted, Request
from partwise.features.arc_templates import ARCS, GUIDED, PRUNER, SIBLINGS
from partwise.features.arcs import ArcFeatures
from partwise.features.parser_templates import RICH
from partwise.learners.crf import OnlineCrf
from partwise.learners.cutting_plane import CuttingPlane
from partwise.learners.learner import Learner
from partwise.learners.m3n import M3N
from partwise.learners.mira import Mira
from partwise.learners.perceptron import Perceptron
from partwise.learners.problem import CostLabels, Example, OnDemand, Problem
from partwise.runtime import progress
from partwise.runtime.arrays import Floats, Ints
from partwise.structures.tree.parts import TreeParts
from partwise.structures.tree.space import TreeSpace, tree_space

LEARNERS: dict[str, Learner] = {
    "crf": OnlineCrf(iterations=4, rate=0.08, cost=1.0),
    "mira": Mira(iterations=6),
    "perceptron": Perceptron(iterations=8),
    "ssvm": CuttingPlane(iterations=10, c=0.01),
    "m3n": M3N(iterations=10, c=0.01),
}
# Guides do much of the work, and the rest is learned in smaller steps.
_STACKED_CRF = OnlineCrf(iterations=3, rate=0.04, cost=2.0)

# Forbidding crossing arcs gains accuracy until it costs about this share of the heads.
_MOST_HEADS_LOST = 0.015
_FEWEST_SENTENCES_TO_STACK = 20
# With this many words the pruner is good enough for a shorter list.
_MANY_WORDS = 100_000
_WEIGHTS_A_WORD, _LARGEST_TABLE, _MOST_WEIGHTS_KEPT = 100, 1 << 22, 1 << 20


def train_by_search(request: Request) -> Fitted:
    """The graph-based parser. `auto` is a CRF, stacked on two greedy parsers."""
    table, roles, options = request.trees, request.roles, request.options
    name, projective = options["learner"], options["projective"]
    projective = _is_mostly_projective(table) if projective is None else bool(projective)
    order = int(options["order"] or 1 + projective)
    stacked = name == "auto" and len(table) >= _FEWEST_SENTENCES_TO_STACK
    if name == "auto":
        name = "crf" if projective or order == 1 else "mira"
    default = _STACKED_CRF if stacked and name == "crf" else LEARNERS[name]
    learner = configured(name, default, request.chosen("iterations", "C", "k"))
    for method in learner.needs:
        require_of_trees(order, projective, method, f"the learner {name}")

    features = "paper" if options["features"] == "paper" else "rich"
    seen = {"tag": roles["tag"]} if features == "paper" else roles
    templates = inputs.usable(ARCS + SIBLINGS * (order == 2) + GUIDED * stacked, seen)
    shortlist = (8, 6.0) if table.size > _MANY_WORDS else (10, 7.0)
    pruning = inputs.usable(PRUNER, seen)
    design = Design(templates, pruning, order, projective, name == "crf", *shortlist)
    dev_score = request.dev_score(templates)
    progress.say(
        f"Training a {'' if projective else 'non-'}projective parser of order {order} by {name}"
        f"{', stacked on Searn' * stacked}, on {len(table):,} sentences."
    )
    guides = Guides(), np.zeros((0, table.size), np.int64)
    if stacked:
        guides = Guides.train(table, roles, inputs.usable(RICH, seen), request.seed, request.n_jobs)
    parser, iterations = _train(table, roles, design, learner, *guides, request.seed, dev_score)
    return Fitted(parser, name, features, iterations)


def _is_mostly_projective(table: Table) -> bool:
    heads = heads_of(table)
    lost = sum(
        ((known > 0) & (nearest_tree(known, True) != known)).sum()
        for known in np.split(heads, table.offsets[1:-1])
        if crosses(known)
    )
    return bool(lost <= _MOST_HEADS_LOST * (heads != NO_HEAD).sum())


def _train(
    table: Table,
    roles: Roles,
    design: Design,
    learner: Learner,
    guides: Guides,
    guide_trees: Ints,
    seed: int,
    dev_score: Callable[[GraphParser], float] | None,
) -> tuple[GraphParser, int]:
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
    size = min(1 << max(table.size * _WEIGHTS_A_WORD, 2**15).bit_length(), _LARGEST_TABLE)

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
    return parser(_largest(result.weights)), iterations


def _largest(weights: Floats) -> Floats:
    """Most weights belong to arcs that lost once, and change no parse."""
    sizes = np.abs(weights)
    least = (
        np.partition(sizes, -_MOST_WEIGHTS_KEPT)[-_MOST_WEIGHTS_KEPT]
        if len(sizes) > _MOST_WEIGHTS_KEPT
        else 0
    )
    return np.where(sizes >= least, weights, np.float32(0))
