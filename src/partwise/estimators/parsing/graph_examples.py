"""Sentences as examples for the structured learners, over the arcs that a pruner leaves."""

from dataclasses import replace
from itertools import pairwise

from partwise.data.table import Table
from partwise.data.trees import heads_of
from partwise.estimators.parsing.graph import GraphParser
from partwise.estimators.parsing.inputs import Roles
from partwise.estimators.parsing.pins import labelled_space
from partwise.estimators.parsing.pruner import train_pruner
from partwise.estimators.parsing.request import Request
from partwise.features.arcs import ArcFeatures
from partwise.learners.problem import Example, OnDemand
from partwise.runtime.arrays import Ints


def with_pruner(parser: GraphParser, request: Request, guide_trees: Ints) -> GraphParser:
    table, roles = request.trees, request.roles
    if not len(table):
        return parser
    features = ArcFeatures(parser.design.pruning_templates, table, roles, guide_trees)
    fixed, shares = parser.fixed_scores(table, roles, pruning=True), features.shares(table.offsets)
    pruner = train_pruner(shares, table.offsets, heads_of(table), request.seed, fixed)
    return replace(parser, pruner=pruner)


def tree_examples(parser: GraphParser, table: Table, roles: Roles, guide_trees: Ints) -> OnDemand:
    design, known, bounds = parser.design, heads_of(table), table.offsets.tolist()
    shares = ArcFeatures(design.pruning_templates, table, roles, guide_trees).shares(table.offsets)
    fixed, sentences = parser.fixed_scores(table, roles, pruning=True), []
    for start, stop in pairwise(bounds):
        allowed = parser.candidates(shares, start, stop, fixed)
        sentences.append(
            labelled_space(allowed, known[start:stop], design.order, design.projective)
        )
    shares = ArcFeatures(design.templates, table, roles, guide_trees).shares(table.offsets)
    fixed = parser.fixed_scores(table, roles, pruning=False)

    def example(number: int) -> Example:
        (space, labels), start = sentences[number], bounds[number]
        sites = shares.sites(start, space.parts, len(parser.weights))
        return Example(space, sites, labels, offset=fixed and fixed(start, space.parts))

    return OnDemand(len(sentences), example)
