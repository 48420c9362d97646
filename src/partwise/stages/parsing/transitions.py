"""The greedy arc-eager parser."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from partwise.data.model_file import require_strings
from partwise.data.table import Table
from partwise.data.trees import NO_HEAD, heads_of
from partwise.features.forest import forest_features
from partwise.linear.model import LinearModel
from partwise.runtime.arrays import Array, Ints
from partwise.search.decoding import predict
from partwise.search.policy import Policy
from partwise.search.tasks.arc_eager import ANCHORS, MOVES, ArcEager
from partwise.stages.parsing.inputs import Roles
from partwise.stages.parsing.pins import enforce_pins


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


def arc_eager_task(table: Table, roles: Roles, templates: Sequence[str]) -> ArcEager:
    heads = heads_of(table)
    features = forest_features(templates, ANCHORS, table, roles)
    return ArcEager(features, table.offsets, heads, table.per_sentence(heads != NO_HEAD) > 0)
