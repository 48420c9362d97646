"""The model that gives the arcs of a tree their relations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from partwise.data.model_file import require, require_strings
from partwise.data.table import Column, Table
from partwise.features.forest import forest_features
from partwise.linear.model import LinearModel
from partwise.runtime.arrays import Array, Bools, Ints
from partwise.search.decoding import predict
from partwise.search.policy import Policy
from partwise.search.tasks.relations import ANCHORS, RelationLabelling
from partwise.stages.parsing.inputs import Roles
from partwise.stages.parsing.prior import Prior


@dataclass(frozen=True)
class Labeller:
    """`allowed[1]` marks the relations seen on a root, and `allowed[0]` those seen elsewhere.

    The `prior` names the relations of words whose tag is not among the `learned_tags`.
    """

    relations: list[str]
    allowed: Bools
    templates: list[str]
    policy: Policy
    prior: Prior | None = None
    learned_tags: Sequence[str] = ()

    def label(
        self, table: Table, roles: Roles, heads: Ints, pinned: Bools, n_jobs: int | None
    ) -> Column:
        """Each word's relation. Where `pinned`, it is the one in the table."""
        given = table.columns["deprel"]
        if self.has_a_choice:
            pins = np.where(pinned, given.indices_in(self.relations), -1)
            task = self.task(table, roles, heads, pins)
            codes = predict(task, self.policy, bool(pinned.any()), n_jobs=n_jobs)
        else:
            codes = self.allowed.argmax(axis=1)[(heads == 0).astype(np.int64)]
        relations = Column(codes.astype(np.int32), self.relations)
        if self.prior:
            tags = table.columns[roles["tag"]]
            ruled = self.prior.relations(table, tags, heads)
            unseen = (tags.indices_in(self.learned_tags) < 0) & (heads > 0)
            relations = ruled.where(ruled.known() & unseen, relations)
        return given.where(pinned, relations)

    def export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        arrays = {"relations.allowed": self.allowed, **self.policy.latest[0].to_arrays("relations")}
        rules = {"prior": self.prior and self.prior.export(), "learned_tags": self.learned_tags}
        return {"relations": self.relations, "templates": self.templates, **rules}, arrays

    @staticmethod
    def restore(fitted: Mapping[str, Any], arrays: Mapping[str, Array]) -> "Labeller":
        relations = require_strings(fitted["relations"], "relations")
        allowed = arrays["relations.allowed"].astype(np.bool_)
        require(allowed.shape == (2, len(relations)) and allowed.any(axis=1).all(), "relations")
        model = LinearModel.from_arrays(arrays, "relations", len(relations))
        templates = require_strings(fitted["templates"], "templates")
        prior = Prior(**fitted["prior"]) if fitted["prior"] else None
        tags = require_strings(fitted["learned_tags"], "tags")
        return Labeller(relations, allowed, templates, Policy.of([model]), prior, tags)

    @property
    def has_a_choice(self) -> bool:
        return int(self.allowed.sum()) > 2

    def task(self, table: Table, roles: Roles, heads: Ints, gold: Ints) -> RelationLabelling:
        features = forest_features(self.templates, ANCHORS, table, roles)
        return RelationLabelling(features, table.offsets, heads, gold, self.allowed)
