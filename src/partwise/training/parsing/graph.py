"""How the graph-based parser is designed and trained, given its options and its trees."""

from dataclasses import dataclass, replace

import numpy as np

from partwise.data.table import Table
from partwise.data.trees import heads_of
from partwise.features.arc_templates import ARCS, BACKOFF, GUIDED, PRUNER, SIBLINGS
from partwise.features.parser_templates import RICH
from partwise.learners.crf import OnlineCrf
from partwise.learners.cutting_plane import CuttingPlane
from partwise.learners.learner import Learner
from partwise.learners.m3n import M3N
from partwise.learners.mira import Mira
from partwise.learners.perceptron import Perceptron
from partwise.learners.problem import Problem
from partwise.linear.model import enlarged_table
from partwise.linear.shrinking import are_largest, rounded
from partwise.runtime import progress
from partwise.runtime.arrays import Floats
from partwise.stages.parsing.graph import Design, GraphParser, require_of_trees
from partwise.stages.parsing.guides import Guides
from partwise.stages.parsing.inputs import Attacher
from partwise.stages.parsing.pins import crosses, nearest_tree
from partwise.stages.parsing.prior import Prior
from partwise.training import thresholds
from partwise.training.options import DecisionLog
from partwise.training.parsing.data import Method, ParserData, known_heads, usable
from partwise.training.parsing.graph_examples import tree_examples, with_pruner
from partwise.training.parsing.guides import train_guides
from partwise.training.parsing.options import ParserOptions
from partwise.training.parsing.raw_text import IMITATION, imitation_problem
from partwise.training.sampling import short_sample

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

_WEIGHTS_A_WORD, _LARGEST_TABLE, _MOST_WEIGHTS_KEPT = 100, 1 << 22, 1 << 20


@dataclass(frozen=True)
class GraphMethod(Method):
    """With `guide_templates` it is stacked on two greedy parsers. `size` counts its weights."""

    trainer: Learner
    design: Design
    prior: Prior | None
    guide_templates: list[str]
    size: int

    @staticmethod
    def plan(
        options: ParserOptions, data: ParserData, prior: Prior | None, decisions: DecisionLog
    ) -> Method:
        """`auto` is a CRF, stacked on two greedy parsers unless trees are few."""
        table, heads, has_prior = data.trees, data.heads, prior is not None
        few = heads < thresholds.HEADS_TO_STACK or len(table) < 2 * data.copies
        most_lost = thresholds.HEADS_LOST_TO_PROJECTIVITY[few and has_prior]
        lost = _share_lost_to_projectivity(table) if options.projective is None else 0
        reason = f"it would forbid {lost:.1%} of the known arcs; the limit is {most_lost:.1%}"
        projective = bool(
            decisions.choose("projective", options.projective, lost <= most_lost, reason)
        )
        reason = "order 2 also scores siblings, and is exact only for projective trees"
        order = int(decisions.choose("order", options.order, 1 + projective, reason))
        is_exact = projective or order == 1
        reason = (
            "it gives probabilities"
            if is_exact or not heads
            else "crf needs order 1 or projective trees"
        )
        name = decisions.choose(
            "learner", options.learner, "crf" if is_exact or not heads else "mira", reason
        )
        reason = f"they need {thresholds.HEADS_TO_STACK:,} known heads, and there are {heads:,}"
        stacked = options.learner == "auto" and decisions.take("guiding parsers", not few, reason)
        trainer = options.configured(
            name, _crf(heads, stacked, has_prior) if name == "crf" else LEARNERS[name]
        )
        for method in trainer.needs:
            require_of_trees(order, projective, method, f"the learner {name}")

        features = decisions.choose("features", options.features, "rich", "they are the default")
        seen = {"tag": data.roles["tag"]} if features == "paper" else data.roles
        templates = ARCS + BACKOFF * few + SIBLINGS * (order == 2) + GUIDED * stacked
        is_large = table.size > thresholds.WORDS_FOR_SHORT_LISTS
        shortlist = (16, 12.0) if few else (8, 6.0) if is_large else (10, 7.0)
        decisions.take("candidate heads a word", shortlist[0], "with more trees, fewer are needed")
        prior = prior or (_NEARNESS if few else None)
        design = Design(
            usable(templates, seen),
            usable(PRUNER, seen),
            order,
            projective,
            name == "crf",
            *shortlist,
            # The guides know nothing of a prior, and make no crossing arcs.
            trusts_guides=bool(stacked and projective and not prior),
        )
        raw = short_sample(
            data.raw, thresholds.RAW_WORDS_TO_IMITATE if is_exact or not heads else 0
        )
        guides, size = usable(RICH, seen) * stacked, _table_size(table.size + data.raw.size // 4)
        return GraphMethod(name, features, raw, trainer, design, prior, guides, size)

    def train(self, data: ParserData) -> tuple[Attacher, int]:
        table, roles, design = data.trees, data.roles, self.design
        dev_score = data.dev_score(design.templates)
        progress.say(
            f"Training a {'' if design.projective else 'non-'}projective parser of order "
            f"{design.order} by {self.learner}{', stacked on Searn' * bool(self.guide_templates)}, "
            f"on {len(table) // data.copies:,} sentences with heads"
            f"{f' and {len(self.raw):,} without' * bool(len(self.raw))}."
        )
        guides, trees = Guides(), np.zeros((0, table.size), np.int64)
        if self.guide_templates:
            guides, trees = train_guides(table, roles, self.guide_templates, data.seed, data.n_jobs)
        weights = np.zeros(self.size, np.float32)
        parser = GraphParser(design, weights=weights, guides=guides, prior=self.prior)
        parser = with_pruner(parser, data, trees)
        if len(self.raw):
            problem = imitation_problem(parser, self.raw, roles)
        if len(table):
            if len(self.raw):
                weights = IMITATION.train(problem, weights, data.seed)[0].weights
            problem = Problem(tree_examples(parser, table, roles, trees))
        (weights, *_), iterations = self.trainer.train(
            problem,
            weights,
            data.seed,
            (lambda trial: dev_score(replace(parser, weights=trial))) if dev_score else None,
        )
        return replace(parser, weights=rounded(_largest(weights))), iterations


def trained_further(parser: GraphParser, data: ParserData, learner: Learner) -> GraphParser:
    """Only the weights of the parts change. The guides have not seen these trees, so they err on
    them as they will on new text.
    """
    table, roles = data.trees, data.roles
    parser = replace(parser, weights=enlarged_table(parser.weights, _table_size(table.size)))
    trees = parser.guides.parse(table, roles, False, data.n_jobs)
    problem = Problem(tree_examples(parser, table, roles, trees))
    return replace(
        parser, weights=_largest(learner.train(problem, parser.weights, data.seed)[0].weights)
    )


def _table_size(words: int) -> int:
    return min(1 << max(words * _WEIGHTS_A_WORD, 2**15).bit_length(), _LARGEST_TABLE)


def _crf(heads: int, stacked: bool, has_prior: bool) -> Learner:
    if stacked or not heads:
        return _STACKED_CRF if stacked else IMITATION
    if heads >= thresholds.HEADS_TO_STACK:
        return LEARNERS["crf"]
    return OnlineCrf(iterations=8, rate=0.02 if has_prior else 0.05, cost=2.0)


def _share_lost_to_projectivity(table: Table) -> float:
    heads = heads_of(table)
    lost = sum(
        ((known > 0) & (nearest_tree(known, True) != known)).sum()
        for known in np.split(heads, table.offsets[1:-1])
        if crosses(known)
    )
    return float(lost / max(known_heads(table), 1))


def _largest(weights: Floats) -> Floats:
    """Most weights belong to arcs that lost once, and change no parse."""
    return np.where(are_largest(np.abs(weights), _MOST_WEIGHTS_KEPT), weights, np.float32(0))
