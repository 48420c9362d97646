"""A trained parser: one model that finds the heads, and one that names the relations."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from partwise.data.corpus import as_table
from partwise.data.model_file import require, require_strings
from partwise.data.table import Table
from partwise.data.trees import head_column, heads_of
from partwise.runtime.arrays import Array
from partwise.runtime.errors import PartwiseError
from partwise.stages.parsing.baselines import Baseline
from partwise.stages.parsing.graph import GraphParser
from partwise.stages.parsing.inputs import (
    INPUT_COLUMNS,
    Attacher,
    Roles,
    check_columns,
    check_sentences,
    check_tags,
)
from partwise.stages.parsing.labeller import Labeller
from partwise.stages.parsing.long_sentences import CutSentences
from partwise.stages.parsing.pins import check_pins
from partwise.stages.parsing.transitions import TransitionParser
from partwise.stages.stage import Prediction, Ranking, State, Want
from partwise.structures.tree.space import check_k_best_trees

_KINDS: dict[str, Any] = {
    "graph": GraphParser,
    "transitions": TransitionParser,
    "baseline": Baseline,
}


@dataclass(frozen=True)
class ParserStage:
    """`roles` gives the column for each role in the templates, and `tags` were seen in training."""

    name: ClassVar[str] = "parser"

    attacher: Attacher
    labeller: Labeller
    roles: Roles
    tags: list[str]

    @cached_property
    def reads(self) -> frozenset[str]:
        return frozenset(self.roles.values())

    @property
    def writes(self) -> frozenset[str]:
        return frozenset(["head", "deprel"])

    @property
    def has_probabilities(self) -> bool:
        return isinstance(self.attacher, GraphParser) and self.attacher.design.has_marginals

    def predict(self, table: Table, want: Want, n_jobs: int | None) -> Prediction:
        check_sentences(table)
        if want.checks_input:
            check_columns(table, self.roles)
            check_tags(table, self.roles, self.tags)
        if keep := want.keep:
            check_pins(table, heads_of(table))
        cut, alternatives, probabilities = CutSentences(table, keep), None, {}
        if k := want.alternatives:
            searcher = self.searcher("k_best", "listing the k best")
            check_k_best_trees(k, int(cut.pieces.lengths.max(initial=0)))
            found = cut.alternatives(searcher.k_best(cut.pieces, self.roles, keep, k, n_jobs))
            alternatives, heads = Ranking.flattened(found)
            table = table.take(alternatives.sentences)
        elif want.probabilities:
            searcher = self.searcher("marginals", "giving confidences")
            heads, marginals = searcher.parse_with_confidences(cut.pieces, self.roles, keep, n_jobs)
            heads, probabilities["head"] = cut.joined(heads), cut.confidences(heads, marginals)
        else:
            heads = cut.joined(self.attacher.parse(cut.pieces, self.roles, keep, n_jobs))
        if self.labeller.constraints and not alternatives:
            is_free, found_heads = ~(keep & table.columns["head"].known()), heads
            heads = self.labeller.with_punctuation_moved(table, self.roles, heads, is_free)
            for each in probabilities.values():  # The new head has at most what the old one left.
                each[:] = np.where(heads == found_heads, each, np.minimum(each, 1 - each))
        pinned = keep & table.columns["head"].known() & table.columns["deprel"].known()
        relations = self.labeller.label(table, self.roles, heads, pinned, n_jobs)
        return Prediction(
            {"head": head_column(heads), "deprel": relations}, probabilities, alternatives
        )

    def facts(self) -> dict[str, Any]:
        found: dict[str, Any] = {"reads": sorted(self.reads)}
        if isinstance(graph := self.attacher, GraphParser):
            found |= {"order": graph.design.order, "projective": graph.design.projective}
            found["guiding parsers"] = len(graph.guides.parsers)
        return found | {"relations": self.labeller.relations}

    def state(self) -> State:
        (attacher, arrays), (labeller, more) = self.attacher.export(), self.labeller.export()
        kind = next(key for key, each in _KINDS.items() if type(self.attacher) is each)
        values = {"roles": self.roles, "tags": self.tags, kind: attacher, "labeller": labeller}
        return values, arrays | more

    @staticmethod
    def restore(values: Mapping[str, Any], arrays: Mapping[str, Array]) -> "ParserStage":
        (kind,) = _KINDS.keys() & values
        attacher, roles = _KINDS[kind].restore(values[kind], arrays), dict(values["roles"])
        require(set(roles.values()) <= set(INPUT_COLUMNS), "columns")
        labeller, tags = (
            Labeller.restore(values["labeller"], arrays),
            require_strings(values["tags"], "tags"),
        )
        stage = ParserStage(attacher, labeller, roles, tags)
        stage.predict(as_table([]), Want(), 1)  # This compiles the templates, and so checks them.
        return stage

    def searcher(self, method: str, user: str) -> GraphParser:
        """The graph-based parser, which must offer `method`. `user` names the purpose in errors."""
        if not isinstance(self.attacher, GraphParser):
            raise PartwiseError(
                f"this parser considers one tree only, so {user} is not possible; train with auto "
                "or crf"
            )
        self.attacher.require(method, user)
        return self.attacher
