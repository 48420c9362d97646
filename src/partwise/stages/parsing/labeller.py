"""The model that gives the arcs of a tree their relations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from partwise.data.model_file import require, require_strings
from partwise.data.table import Column, Table
from partwise.features.forest import forest_features
from partwise.linear.model import LinearModel
from partwise.runtime.arrays import Array, Bools, Ints, Keys
from partwise.runtime.hashing import hash_text
from partwise.search.decoding import predict
from partwise.search.policy import Policy
from partwise.search.tasks.relations import ANCHORS, RelationLabelling
from partwise.stages.parsing.constraints import (
    NOMINAL,
    PROJECTIVE,
    TreeConstraint,
    constraints_on,
    joined,
    kinds_of,
    last_of_competitors,
    obl_under_nominal,
)
from partwise.stages.parsing.inputs import Roles, upos_of
from partwise.stages.parsing.prior import Prior
from partwise.stages.parsing.punctuation import reattached

if TYPE_CHECKING:
    from partwise.neural.network import Mix


@dataclass(frozen=True)
class Labeller:
    """`allowed[1]` marks the relations seen on a root, and `allowed[0]` those seen elsewhere.

    The `prior` names the relations of words whose tag is not among the `learned_tags`.
    `constraints` names those of UD that its trees keep. `mix` adds a network's scores.
    """

    relations: list[str]
    allowed: Bools
    templates: list[str]
    policy: Policy
    prior: Prior | None = None
    learned_tags: Sequence[str] = ()
    constraints: Sequence[str] = ()
    mix: "Mix | None" = None

    def with_punctuation_moved(
        self, table: Table, roles: Roles, heads: Ints, is_free: Bools
    ) -> Ints:
        """Reattach punctuation, to meet the constraints that no choice of relations can."""
        as_leaves = {"PUNCT is punct", "children of punct"} <= set(self.constraints)
        is_mark = (table.columns["upos"].indices_in(["PUNCT"]) == 0) & ("upos" in roles.values())
        projective = PROJECTIVE in self.constraints
        return reattached(heads, table.offsets, is_mark, is_free, as_leaves, projective)

    def label(
        self, table: Table, roles: Roles, heads: Ints, pinned: Bools, n_jobs: int | None
    ) -> Column:
        """Each word's relation. Where `pinned`, it is the one in the table."""
        given = table.columns["deprel"]
        if self.has_a_choice:
            pins = np.where(pinned, given.indices_in(self.relations), -1)
            codes = self._decoded(table, roles, heads, pins, n_jobs)
        else:
            codes = self.allowed.argmax(axis=1)[(heads == 0).astype(np.int64)]
        relations = Column(codes.astype(np.int32), self.relations)
        if self.prior:
            tags = table.columns[roles["tag"]]
            ruled = self.prior.relations(table, tags, heads)
            unseen = (tags.indices_in(self.learned_tags) < 0) & (heads > 0)
            relations = ruled.where(ruled.known() & unseen, relations)
        if NOMINAL in self.constraints:
            is_nmod = obl_under_nominal(table, heads, given.where(pinned, relations))
            relations = Column.constant("nmod", table.size).where(is_nmod, relations)
        return given.where(pinned, relations)

    def export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        arrays = {"relations.allowed": self.allowed, **self.policy.latest[0].to_arrays("relations")}
        rules = {"prior": self.prior and self.prior.export(), "learned_tags": self.learned_tags}
        rules["constraints"] = self.constraints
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
        constraints = require_strings(fitted["constraints"], "constraints")
        require(set(constraints) <= constraints_on(relations).keys(), "constraints")
        return Labeller(relations, allowed, templates, Policy.of([model]), prior, tags, constraints)

    @property
    def has_a_choice(self) -> bool:
        return int(self.allowed.sum()) > 2

    def task(self, table: Table, roles: Roles, heads: Ints, gold: Ints) -> RelationLabelling:
        features = forest_features(self.templates, ANCHORS, table, roles)
        kinds, clashes = (heads == 0).astype(np.int64), np.zeros((0, 0, 0), np.bool_)
        return RelationLabelling(features, table.offsets, heads, gold, kinds, self.allowed, clashes)

    def _decoded(
        self, table: Table, roles: Roles, heads: Ints, pins: Ints, n_jobs: int | None
    ) -> Ints:
        """The first pass has no constraints between siblings. A second subject, chosen although the
        model saw the first, is more often the right one. So that one is pinned, and its sentence is
        labelled again.
        """

        policy, keys = self._mixed(table, roles, heads, n_jobs)

        def decoded(table: Table, tokens: Bools | slice, with_siblings: bool) -> Ints:
            task = self.task(table, roles, heads[tokens], pins[tokens])
            task = task._replace(own=keys[tokens]) if self.mix else task
            if self.constraints:
                task = self._constrained(task, table, roles, with_siblings)
            return predict(task, policy, bool((pins[tokens] >= 0).any()), n_jobs=n_jobs)

        codes = decoded(table, slice(None), False)
        if not self.constraints:
            return codes
        winners = last_of_competitors(table, heads, codes, self._forbidden.siblings, pins >= 0)
        if winners.any():
            is_again = table.per_sentence(winners) > 0
            tokens, pins = table.per_token(is_again), np.where(winners, codes, pins)
            again = table.take(np.flatnonzero(is_again))
            codes[tokens] = decoded(again, tokens, True)
        return codes

    def _mixed(
        self, table: Table, roles: Roles, heads: Ints, n_jobs: int | None
    ) -> tuple[Policy, Keys]:
        """A policy with a feature for each token, whose weights are the network's scores."""
        if not (mix := self.mix):
            return self.policy, hash_text([])
        tags, (keys, weights) = upos_of(table, roles), self.policy.latest[0]
        scores = np.zeros((table.size, weights.shape[1]), np.float32)
        scores[:, : len(self.relations)] = mix.network.relation_scores(
            table, tags, heads, self.relations, n_jobs
        )
        own = hash_text([f"token {at}" for at in range(table.size)])
        weights = np.vstack([mix.linear * weights, mix.neural * scores])
        return Policy.of([LinearModel(np.append(keys, own), weights)]), own

    def _constrained(
        self, task: RelationLabelling, table: Table, roles: Roles, with_siblings: bool
    ) -> RelationLabelling:
        """A pinned word keeps its kind, and so is free of constraints."""
        _, _, children, siblings = self._forbidden
        kinds = len(self.allowed) + kinds_of(table, roles.values(), task.heads)
        return task._replace(
            kinds=np.where(task.gold < 0, kinds, task.kinds),
            allowed=self._allowed_by_kind,
            clashes=np.array([children, siblings & with_siblings]),
        )

    @cached_property
    def _forbidden(self) -> TreeConstraint:
        return joined(constraints_on(self.relations), self.constraints)

    @cached_property
    def _allowed_by_kind(self) -> Bools:
        """The rows of `allowed`, and then one for each kind of word that the constraints know."""
        words = self._forbidden.words
        is_root = np.arange(len(words)) < len(words) // 3
        usual = self.allowed[is_root.astype(np.int64)]
        allowed = np.where((usual & ~words).any(axis=1, keepdims=True), usual & ~words, usual)
        return np.vstack([self.allowed, allowed])
