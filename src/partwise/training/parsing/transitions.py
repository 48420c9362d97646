"""How Searn trains the arc-eager parser from all, few or no trees."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from partwise.data.table import Table
from partwise.data.trees import head_column
from partwise.features.parser_templates import PAPER, RICH
from partwise.runtime import progress
from partwise.runtime.arrays import Ints
from partwise.search.classifier import Classifier
from partwise.search.engine import Engine, Group
from partwise.search.logistic import LogisticRegression
from partwise.search.online_logistic import FeatureLimit, OnlineLogisticRegression
from partwise.search.policy import Policy
from partwise.search.predict_self import predict_self
from partwise.search.recipes import groups_for
from partwise.search.task import Task
from partwise.search.tasks.arc_eager import ArcEager
from partwise.search.tasks.tree_context import TreeContext
from partwise.stages.parsing.inputs import Attacher
from partwise.stages.parsing.transitions import TransitionParser, arc_eager_task
from partwise.training.parsing.data import Method, ParserData, usable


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


@dataclass(frozen=True)
class SearnMethod(Method):
    """A greedy parser has no arc scores to add a prior to. So with one, it learns the trees that a
    `teacher` gives the raw text. `settings` override those of the engine.
    """

    settings: Mapping[str, Any]
    teacher: Method | None = None
    without_trees: Callable[[ArcEager, Ints], Recipe] | None = None

    def train(self, data: ParserData) -> tuple[Attacher, int]:
        if self.teacher:
            teacher = self.teacher.train(data._replace(dev=None))[0]
            heads = head_column(teacher.parse(data.raw, data.roles, False, data.n_jobs))
            trees = Table.concatenate([data.trees, data.raw.with_columns({"head": heads})])
            data = data._replace(trees=trees, raw=data.raw.take(np.arange(0)))
        trees, raw, roles = data[:3]
        templates = usable(RICH if self.features == "rich" else PAPER, roles)
        dev_score = data.dev_score(templates)
        progress.say(
            f"Training by {data.supervision} Searn with the {self.features} features, on "
            f"{len(trees):,} sentences with heads and {len(raw):,} without."
        )
        table = Table.concatenate([trees, raw])
        task = arc_eager_task(table, roles, templates)
        tags = table.columns[roles["tag"]].compact().codes.astype(np.int64)
        with_raw_text = semi_supervised if len(trees) else self.without_trees or unsupervised
        recipe = with_raw_text(task, tags) if len(raw) else supervised(task)
        settings = {**self.settings, "seed": data.seed, "n_jobs": data.n_jobs}
        return recipe.train(templates, settings, dev_score)


def supervised(task: ArcEager, limit: FeatureLimit | None = None) -> Recipe:
    classifier = OnlineLogisticRegression(rate=0.2, threshold=0.04, limit=limit)
    return Recipe(Engine(iterations=8, beta=1.0, samples=None), task, [classifier])


def semi_supervised(task: ArcEager, tags: Ints) -> Recipe:
    """The trees start the parser off, and raw text then pulls it, gently, toward trees from which
    the tags are easy to predict.
    """
    return Recipe(
        Engine(iterations=16, beta=0.15, log_loss=True),
        predict_self(task, TreeContext(relatives=False), tags, task.offsets),
        [LogisticRegression(temperature=0.5), LogisticRegression(l2=1.0, temperature=0.0)],
        groups_for(np.flatnonzero(task.labelled), len(task.labelled), (0.1, 0.01)),
    )


def unsupervised(task: ArcEager, tags: Ints) -> Recipe:
    """Start from random trees. Soft targets and a heavy penalty keep out their noise."""
    return Recipe(
        Engine(iterations=12, beta=0.2, log_loss=True),
        predict_self(task, TreeContext(relatives=False, side=True), tags, task.offsets),
        [LogisticRegression(l2=60.0, temperature=3.0), LogisticRegression(l2=2.0, temperature=0.0)],
    )


def as_published(task: ArcEager, tags: Ints) -> Recipe:
    """The paper's way without trees: each tag is guessed from its relatives, under 0/1 loss."""
    return Recipe(
        Engine(iterations=30),
        predict_self(task, TreeContext(relatives=True), tags, task.offsets),
        [LogisticRegression(l2=100.0), LogisticRegression(l2=10.0, temperature=0.0)],
    )
