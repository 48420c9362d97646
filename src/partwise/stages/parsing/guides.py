"""Stacking (Nivre and McDonald 2008): greedy parsers whose trees are features of a graph parser.

One reads forward and one backward. The three make different mistakes.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from partwise.data.table import Table
from partwise.data.trees import head_column, heads_of
from partwise.runtime.arrays import Array, Ints
from partwise.stages.parsing.inputs import Roles
from partwise.stages.parsing.transitions import TransitionParser


@dataclass(frozen=True)
class Guides:
    parsers: Sequence[TransitionParser] = ()

    @property
    def templates(self) -> list[str]:
        return [template for parser in self.parsers for template in parser.templates]

    def parse(self, table: Table, roles: Roles, keep: bool, n_jobs: int | None) -> Ints:
        """`heads[guide, token]`."""
        trees = [
            _parse_one_way(p, at, table, roles, keep, n_jobs) for at, p in enumerate(self.parsers)
        ]
        return np.array(trees, np.int64).reshape(len(trees), table.size)

    def export(self) -> tuple[list[dict[str, Any]], dict[str, Array]]:
        exports = [parser.export(f"guide{at}") for at, parser in enumerate(self.parsers)]
        return [each for each, _ in exports], {
            k: v for _, arrays in exports for k, v in arrays.items()
        }

    @staticmethod
    def restore(fitted: Sequence[Mapping[str, Any]], arrays: Mapping[str, Array]) -> "Guides":
        restore = TransitionParser.restore
        return Guides([restore(each, arrays, f"guide{at}") for at, each in enumerate(fitted)])


def _parse_one_way(
    parser: TransitionParser,
    backward: int,
    table: Table,
    roles: Roles,
    keep: bool,
    n_jobs: int | None,
) -> Ints:
    if not backward:
        return parser.parse(table, roles, keep, n_jobs)
    return _mirror_heads(table, parser.parse(mirrored(table), roles, keep, n_jobs))


def mirrored(table: Table) -> Table:
    """Each sentence with its words in reverse."""
    tokens = _opposites(table)
    columns = {name: column.take(tokens) for name, column in table.columns.items()}
    if table.has("head"):
        columns["head"] = head_column(_mirror_heads(table, heads_of(table)))
    return table.with_columns(columns)


def _mirror_heads(table: Table, heads: Ints) -> Ints:
    return np.where(heads > 0, table.per_token(table.lengths) + 1 - heads, heads)[_opposites(table)]


def _opposites(table: Table) -> Ints:
    return table.per_token(table.offsets[1:]) - table.positions()
