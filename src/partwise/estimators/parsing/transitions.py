"""The arc-eager parser, and how Searn trains it from all, few or no trees."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from partwise.data.model_file import require_strings
from partwise.data.table import Table
from partwise.data.trees import NO_HEAD, heads_of
from partwise.estimators.parsing import inputs
from partwise.estimators.parsing.inputs import Roles
from partwise.estimators.parsing.pins import enforce_pins
from partwise.estimators.parsing.request import Fitted, Request
from partwise.features.forest import forest_features
from partwise.features.parser_templates import PAPER, RICH
from partwise.linear.model import LinearModel
from partwise.runtime import progress
from partwise.runtime.arrays import Array, Ints
from partwise.search.classifier import Classifier
from partwise.search.decoding import predict
from partwise.search.engine import Engine, Group
from partwise.search.logistic import LogisticRegression
from partwise.search.online_logistic import OnlineLogisticRegression
from partwise.search.policy import Policy
from partwise.search.predict_self import predict_self
from partwise.search.recipes import groups_for
from partwise.search.task import Task
from partwise.search.tasks.arc_eager import ANCHORS, MOVES, ArcEager
from partwise.search.tasks.tree_context import TreeContext


@dataclass(frozen=True)
class TransitionParser:
    templates: list[str]
    policy: Policy

    def parse(self, table: Table, roles: Roles, keep: bool, n_jobs: int | None) -> Ints:
        """Each word's head. With `keep`, those in the table stay."""
        task = arc_eager_task(table, roles, self.templates)
        heads = predict(task, self.policy, obey_oracle=keep, n_jobs=n_jobs)
        return enforce_pins(heads, task.gold, table) if keep else heads

    def export(self, name: str = "moves") -> tuple[dict[str, Any], dict[str, Array]]:
        return {"templates": self.templates}, self.policy.latest[0].to_arrays(name)

    @staticmethod
    def restore(
        fitted: Mapping[str, Any], arrays: Mapping[str, Array], name: str = "moves"
    ) -> "TransitionParser":
        policy = Policy.of([LinearModel.from_arrays(arrays, name, MOVES)])
        return TransitionParser(require_strings(fitted["templates"], "templates"), policy)


@dataclass(frozen=True)
class Recipe:
    """All that the engine needs for one kind of supervision."""

    searn: Engine
    task: Task
    classifiers: Sequence[Classifier]
    groups: Sequence[Group] | None = None

    def train(
        self,
        templates: list[str],
        settings: Mapping[str, Any],
        dev_score: Callable[[TransitionParser], float] | None,
    ) -> tuple[TransitionParser, int]:
        """The parser and its number of iterations. `settings` override those of the engine."""

        def parser(policy: Policy) -> TransitionParser:
            # The whole mixture scores no better than its last classifier, and is far larger.
            return TransitionParser(templates, Policy.of(policy.latest[:1]))

        searn = replace(self.searn, **settings)
        trained = (searn if self.searn.samples else replace(searn, samples=None)).train(
            self.task,
            self.classifiers,
            self.groups,
            (lambda policy: dev_score(parser(policy))) if dev_score else None,
            "Learning trees",
        )
        return parser(trained.policy), trained.iterations


def train_by_searn(
    request: Request, without_trees: Callable[[ArcEager, Ints], Recipe] | None = None
) -> Fitted:
    trees, raw, roles = request.trees, request.raw, request.roles
    features = request.options["features"]
    features = features if features != "auto" else "paper" if len(raw) else "rich"
    templates = inputs.usable(RICH if features == "rich" else PAPER, roles)
    dev_score = request.dev_score(templates)
    progress.say(
        f"Training by {request.supervision} Searn with the {features} features, on "
        f"{len(trees):,} sentences with heads and {len(raw):,} without."
    )
    table = Table.concatenate([trees, raw])
    task = arc_eager_task(table, roles, templates)
    tags = table.columns[roles["tag"]].compact().codes.astype(np.int64)
    if len(raw):
        recipe = (semi_supervised if len(trees) else without_trees or unsupervised)(task, tags)
    else:
        recipe = supervised(task)
    settings = request.chosen("iterations", "beta", "samples")
    settings |= {"seed": request.seed, "n_jobs": request.n_jobs}
    attacher, iterations = recipe.train(templates, settings, dev_score)
    return Fitted(attacher, "searn", features, iterations)


def arc_eager_task(table: Table, roles: Roles, templates: Sequence[str]) -> ArcEager:
    heads = heads_of(table)
    features = forest_features(templates, ANCHORS, table, roles)
    return ArcEager(features, table.offsets, heads, table.per_sentence(heads != NO_HEAD) > 0)


def supervised(task: ArcEager) -> Recipe:
    classifier = OnlineLogisticRegression(rate=0.2, threshold=0.04)
    return Recipe(Engine(iterations=8, beta=1.0, samples=None), task, [classifier])


def semi_supervised(task: ArcEager, tags: Ints) -> Recipe:
    """The trees start the parser off, and raw text then pulls it, gently, toward trees from which
    the tags are easy to predict.
    """
    return Recipe(
        Engine(iterations=20, log_loss=True),
        predict_self(task, TreeContext(relatives=False), tags, task.offsets),
        [LogisticRegression(l2=1.0), LogisticRegression(l2=1.0, temperature=0.0)],
        groups_for(np.flatnonzero(task.labelled), len(task.labelled), (0.03, 0.01)),
    )


def unsupervised(task: ArcEager, tags: Ints) -> Recipe:
    """Start from random trees. A heavy penalty keeps the parser from learning their noise."""
    return Recipe(
        Engine(iterations=20, log_loss=True),
        predict_self(task, TreeContext(relatives=False), tags, task.offsets),
        [LogisticRegression(l2=100.0), LogisticRegression(l2=1.0, temperature=0.0)],
    )


def as_published(task: ArcEager, tags: Ints) -> Recipe:
    """The paper's way without trees: each tag is guessed from its relatives, under 0/1 loss."""
    return Recipe(
        Engine(iterations=30),
        predict_self(task, TreeContext(relatives=True), tags, task.offsets),
        [LogisticRegression(l2=100.0), LogisticRegression(l2=10.0, temperature=0.0)],
    )
