"""Training the model that names a tree's arcs."""

from dataclasses import replace
from itertools import compress

import numpy as np

from partwise.data.table import UNKNOWN, Table
from partwise.data.trees import heads_of
from partwise.features.parser_templates import RELATIONS, UNTAGGED_RELATIONS
from partwise.linear.model import LinearModel
from partwise.search.engine import Engine
from partwise.search.online_logistic import FeatureLimit, OnlineLogisticRegression
from partwise.search.policy import Policy
from partwise.stages.parsing.inputs import Roles
from partwise.stages.parsing.labeller import Labeller
from partwise.stages.parsing.prior import Prior
from partwise.training.parsing.data import usable

# What UD asks for when nothing more is known.
_PLAIN_DEPENDENT, _PLAIN_ROOT = "dep", "root"
_ITERATIONS, _RATE, _WARM_RATE = 4, 0.3, 0.1
_LIMIT = FeatureLimit(2, 50_000)


def train_labeller(
    table: Table, roles: Roles, seed: int, n_jobs: int | None, earlier: Labeller | None = None
) -> Labeller:
    """Features name relations by their numbers, so those of an `earlier` labeller stay first."""
    heads, column = heads_of(table), table.columns["deprel"]
    seen = [set(column.take(side).compact().values) - {UNKNOWN} for side in (heads > 0, heads == 0)]
    relations, start = list(earlier.relations if earlier else ()), None
    for side, allowed in zip(seen, earlier.allowed if earlier else (), strict=False):
        side.update(compress(relations, allowed))
    seen[1] = seen[1] or {_PLAIN_ROOT}
    # UD has `root` nowhere else, whatever slips the treebank holds.
    seen[0] = seen[0] - (seen[1] & {_PLAIN_ROOT}) or {_PLAIN_DEPENDENT}
    relations += sorted((seen[0] | seen[1]).difference(relations))
    allowed = np.array([[relation in side for relation in relations] for side in seen])
    labeller = Labeller(relations, allowed, [], Policy.of([LinearModel.empty(len(relations))]))
    if not labeller.has_a_choice:
        return labeller
    templates = usable(RELATIONS + UNTAGGED_RELATIONS * (roles["tag"] == "form"), roles)
    labeller, rate = replace(labeller, templates=templates), _RATE
    if earlier:
        labeller, rate = replace(labeller, templates=earlier.templates), _WARM_RATE
        start = earlier.policy.latest[0].widened(range(len(earlier.relations)), len(relations))
    searn = Engine(_ITERATIONS, beta=1.0, samples=None, seed=seed, n_jobs=n_jobs)
    trained = searn.train(
        labeller.task(table, roles, heads, column.indices_in(relations)),
        [OnlineLogisticRegression(rate, 2.0, 0.1, 0.05, start, None if earlier else _LIMIT)],
        description="Learning relations",
    )
    return replace(labeller, policy=Policy.of(trained.policy.latest))


def with_rules(labeller: Labeller, prior: Prior, trees: Table, roles: Roles) -> Labeller:
    """The labeller with the prior's rules, unless the trees name their relations otherwise."""
    if labeller.has_a_choice and len(set(labeller.relations) & set(prior.relation_names)) < 2:
        return labeller
    labelled = trees.columns["deprel"].known() & (heads_of(trees) > 0)
    tags = trees.columns[roles["tag"]].take(labelled).compact().values
    return replace(labeller, prior=prior, learned_tags=tags)
