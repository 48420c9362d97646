"""Sentences as examples for the structured learners, over the arcs that a pruner leaves."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from partwise.data.table import Table
from partwise.data.trees import NO_HEAD, heads_of
from partwise.features.arcs import ArcFeatures
from partwise.learners.problem import Example, OnDemand
from partwise.runtime.arrays import Bools, Ints
from partwise.stages.parsing.graph import GraphParser
from partwise.stages.parsing.inputs import Roles
from partwise.stages.parsing.pins import nearest_tree
from partwise.stages.parsing.pruner import arc_costs
from partwise.structures.labels import CostLabels
from partwise.structures.tree.parts import TreeParts
from partwise.structures.tree.space import TreeSpace, tree_space
from partwise.training.parsing.data import ParserData
from partwise.training.parsing.pruner import train_pruner


def with_pruner(parser: GraphParser, data: ParserData, guide_trees: Ints) -> GraphParser:
    table, roles = data.trees, data.roles
    if not len(table):
        return parser
    features = ArcFeatures(parser.design.pruning_templates, table, roles, guide_trees)
    fixed, shares = parser.fixed_scores(table, roles, pruning=True), features.shares(table.offsets)
    pruner = train_pruner(shares, table.offsets, heads_of(table), data.seed, fixed)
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


def labelled_space(
    allowed: Bools, known: Ints, order: int, projective: bool
) -> tuple[TreeSpace, CostLabels]:
    """A training sentence's trees, over the `allowed` arcs and those that its heads need.

    A tree that the structure cannot make, or with two roots, stands for its nearest one.
    """
    tree = nearest_tree(known, projective)
    allowed[tree, np.arange(1, len(tree) + 1)] = True
    space = tree_space(TreeParts.of(allowed, order), projective)
    costs = arc_costs(space.parts, np.where(known == NO_HEAD, NO_HEAD, tree))
    return space, CostLabels(None if NO_HEAD in known else space.listed(tree), costs)
