"""Parsers that learn nothing, for others to be compared with."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from partwise.data.model_file import require
from partwise.data.table import Table
from partwise.data.trees import heads_of
from partwise.runtime.arrays import Array, Ints
from partwise.search.decoding import predict
from partwise.search.policy import Policy
from partwise.stages.parsing.inputs import Roles
from partwise.stages.parsing.pins import enforce_pins
from partwise.stages.parsing.transitions import arc_eager_task

BASELINES = ("random", "left-branching", "right-branching")


@dataclass(frozen=True)
class Baseline:
    """Left-branching attaches each word to the next one, and right-branching to the one before.
    Random makes uniformly random arc-eager moves, as Searn's initial policy does.
    """

    kind: str
    seed: int

    @property
    def templates(self) -> list[str]:
        return []

    def parse(self, table: Table, roles: Roles, keep: bool, n_jobs: int | None) -> Ints:
        if self.kind == "random":
            raw = table.blanked(["head"])
            heads = predict(arc_eager_task(raw, roles, []), Policy(), seed=self.seed, n_jobs=n_jobs)
        elif self.kind == "left-branching":
            heads = (table.positions() + 1) % (table.per_token(table.lengths) + 1)
        else:
            heads = table.positions() - 1
        return enforce_pins(heads, heads_of(table), table) if keep else np.asarray(heads)

    def export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        return vars(self), {}

    @staticmethod
    def restore(fitted: Mapping[str, Any], arrays: Mapping[str, Array]) -> "Baseline":
        require(fitted["kind"] in BASELINES and 0 <= int(fitted["seed"]) < 2**62, "baseline")
        return Baseline(fitted["kind"], int(fitted["seed"]))
