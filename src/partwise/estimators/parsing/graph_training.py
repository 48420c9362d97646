"""How the graph-based parser is designed and trained, given its options and its trees."""

from dataclasses import replace

import numpy as np

from partwise.data.table import Table
from partwise.data.trees import NO_HEAD, heads_of
from partwise.estimators.choice import configured
from partwise.estimators.parsing import inputs
from partwise.estimators.parsing.graph import Design, GraphParser, require_of_trees
from partwise.estimators.parsing.graph_examples import tree_examples, with_pruner
from partwise.estimators.parsing.guides import Guides
from partwise.estimators.parsing.pins import crosses, nearest_tree
from partwise.estimators.parsing.prior import Prior
from partwise.estimators.parsing.raw_text import IMITATION, imitation_problem
from partwise.estimators.parsing.request import Fitted, Request
from partwise.features.arc_templates import ARCS, BACKOFF, GUIDED, PRUNER, SIBLINGS
from partwise.features.parser_templates import RICH
from partwise.learners.crf import OnlineCrf
from partwise.learners.cutting_plane import CuttingPlane
from partwise.learners.learner import Learner
from partwise.learners.m3n import M3N
from partwise.learners.mira import Mira
from partwise.learners.perceptron import Perceptron
from partwise.learners.problem import Problem
from partwise.runtime import progress
from partwise.runtime.arrays import Floats

LEARNERS: dict[str, Learner] = {
    "crf": OnlineCrf(iterations=4, rate=0.08, cost=1.0),
    "mira": Mira(iterations=6),
    "perceptron": Perceptron(iterations=8),
    "ssvm": CuttingPlane(iterations=10, c=0.01),
    "m3n": M3N(iterations=10, c=0.01),
}
# Guides do much of the work, and the rest is learned in smaller steps.
_STACKED_CRF = OnlineCrf(iterations=3, rate=0.04, cost=2.0)

# Without a prior, few trees still gain from knowing that most arcs are short.
_NEARNESS = Prior({"tags": "_", "arcs": [{"times": "log distance", "score": -1}]})

# Forbidding crossing arcs gains accuracy until it costs about this share of the heads, or with
# few trees and a prior, the second.
_MOST_HEADS_LOST = (0.015, 0.1)
_FEWEST_HEADS_TO_STACK = 1500
# With this many words the pruner is good enough for a shorter list.
_MANY_WORDS = 100_000
_WEIGHTS_A_WORD, _LARGEST_TABLE, _MOST_WEIGHTS_KEPT = 100, 1 << 22, 1 << 20


def train_by_search(request: Request) -> Fitted:
    """`auto` is a CRF, stacked on two greedy parsers unless trees are few."""
    table, roles, options, prior = request.trees, request.roles, request.options, request.prior
    name, projective, heads = options["learner"], options["projective"], inputs.known_heads(table)
    few = heads < _FEWEST_HEADS_TO_STACK or len(table) < 2
    if projective is None:
        projective = _is_mostly_projective(table, _MOST_HEADS_LOST[few and prior is not None])
    prior = prior or (_NEARNESS if few else None)
    order = int(options["order"] or 1 + projective)
    stacked = name == "auto" and not few
    if name == "auto":
        name = "crf" if projective or order == 1 or not heads else "mira"
    default = _crf(heads, stacked, request.prior is not None) if name == "crf" else LEARNERS[name]
    learner = configured(name, default, request.chosen("iterations", "C", "k"))
    for method in learner.needs:
        require_of_trees(order, projective, method, f"the learner {name}")

    features = "paper" if options["features"] == "paper" else "rich"
    seen = {"tag": roles["tag"]} if features == "paper" else roles
    templates = ARCS + BACKOFF * few + SIBLINGS * (order == 2) + GUIDED * stacked
    shortlist = (16, 12.0) if few else (8, 6.0) if table.size > _MANY_WORDS else (10, 7.0)
    scoring, pruning = inputs.usable(templates, seen), inputs.usable(PRUNER, seen)
    design = Design(scoring, pruning, order, bool(projective), name == "crf", *shortlist)
    dev_score = request.dev_score(design.templates)
    progress.say(
        f"Training a {'' if projective else 'non-'}projective parser of order {order} by {name}"
        f"{', stacked on Searn' * stacked}, on {len(table):,} sentences with heads"
        f"{f' and {len(request.raw):,} without' * bool(len(request.raw))}."
    )
    guides, trees = Guides(), np.zeros((0, table.size), np.int64)
    if stacked:
        greedy = inputs.usable(RICH, seen)
        guides, trees = Guides.train(table, roles, greedy, request.seed, request.n_jobs)
    wanted = max((table.size + request.raw.size // 4) * _WEIGHTS_A_WORD, 2**15)
    weights = np.zeros(min(1 << wanted.bit_length(), _LARGEST_TABLE), np.float32)
    parser = with_pruner(
        GraphParser(design, weights=weights, guides=guides, prior=prior), request, trees
    )
    if not len(table):
        problem = imitation_problem(parser, request)
    else:
        if len(request.raw) and (projective or order == 1):
            problem = imitation_problem(parser, request)
            weights = IMITATION.train(problem, weights, request.seed)[0].weights
        problem = Problem(tree_examples(parser, table, roles, trees))
    (weights, *_), iterations = learner.train(
        problem,
        weights,
        request.seed,
        (lambda trial: dev_score(replace(parser, weights=trial))) if dev_score else None,
    )
    return Fitted(replace(parser, weights=_largest(weights)), name, features, iterations)


def _crf(heads: int, stacked: bool, has_prior: bool) -> Learner:
    if stacked or not heads:
        return _STACKED_CRF if stacked else IMITATION
    if heads >= _FEWEST_HEADS_TO_STACK:
        return LEARNERS["crf"]
    return OnlineCrf(iterations=8, rate=0.02 if has_prior else 0.05, cost=2.0)


def _is_mostly_projective(table: Table, most_lost: float) -> bool:
    heads = heads_of(table)
    lost = sum(
        ((known > 0) & (nearest_tree(known, True) != known)).sum()
        for known in np.split(heads, table.offsets[1:-1])
        if crosses(known)
    )
    return bool(lost <= most_lost * (heads != NO_HEAD).sum())


def _largest(weights: Floats) -> Floats:
    """Most weights belong to arcs that lost once, and change no parse."""
    sizes = np.abs(weights)
    least = (
        np.partition(sizes, -_MOST_WEIGHTS_KEPT)[-_MOST_WEIGHTS_KEPT]
        if len(sizes) > _MOST_WEIGHTS_KEPT
        else 0
    )
    return np.where(sizes >= least, weights, np.float32(0))
