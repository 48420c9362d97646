"""Stacking (Nivre and McDonald 2008): greedy parsers whose trees are features of a graph parser.

One reads forward and one backward. The three make different mistakes.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from partwise.data.duplicates import first_alike, texts_of
from partwise.data.table import Table
from partwise.data.trees import head_column, heads_of
from partwise.estimators.parsing import transitions
from partwise.estimators.parsing.inputs import Roles
from partwise.estimators.parsing.transitions import TransitionParser
from partwise.runtime import checkpoints
from partwise.runtime.arrays import Array, Ints
from partwise.runtime.threads import ordered_map

_ITERATIONS = 4


@dataclass(frozen=True)
class Guides:
    parsers: Sequence[TransitionParser] = ()

    @property
    def templates(self) -> list[str]:
        return [template for parser in self.parsers for template in parser.templates]

    @staticmethod
    def train(
        table: Table, roles: Roles, templates: list[str], seed: int, n_jobs: int | None
    ) -> tuple["Guides", Ints]:
        """The guides, and trees for each half of the table from guides trained on the other."""
        is_late = np.arange(len(table)) >= (len(table) + 1) // 2
        # A repeated sentence goes with its first occurrence, unless that leaves a half empty.
        if (with_copies := is_late[first_alike(texts_of(table))]).any():
            is_late = with_copies
        first, second = (table.take(np.flatnonzero(half)) for half in (~is_late, is_late))
        back = np.argsort(np.argsort(table.per_token(is_late), kind="stable"))

        def train(backward: int, seen: Table) -> TransitionParser:
            task = transitions.arc_eager_task(_mirror(seen) if backward else seen, roles, templates)
            settings = {"iterations": _ITERATIONS, "seed": seed, "n_jobs": 1}
            return transitions.supervised(task).train(templates, settings, None)[0]

        def one_way(backward: int) -> tuple[TransitionParser, Ints]:
            trees = [
                _parse(train(backward, seen), backward, unseen, roles, False, 1)
                for seen, unseen in ((second, first), (first, second))
            ]
            return train(backward, table), np.concatenate(trees)[back]

        with checkpoints.suspended():
            parsers, trees = zip(*ordered_map(one_way, (0, 1), n_jobs), strict=True)
        return Guides(parsers), np.array(trees)

    def parse(self, table: Table, roles: Roles, keep: bool, n_jobs: int | None) -> Ints:
        """`heads[guide, token]`."""
        trees = [_parse(p, at, table, roles, keep, n_jobs) for at, p in enumerate(self.parsers)]
        return np.array(trees, np.int64).reshape(len(trees), table.size)

    def export(self) -> tuple[list[dict[str, Any]], dict[str, Array]]:
        exports = [parser.export(f"guide{at}") for at, parser in enumerate(self.parsers)]
        return [each for each, _ in exports], {k: v for _, own in exports for k, v in own.items()}

    @staticmethod
    def restore(fitted: Sequence[Mapping[str, Any]], arrays: Mapping[str, Array]) -> "Guides":
        restore = TransitionParser.restore
        return Guides([restore(each, arrays, f"guide{at}") for at, each in enumerate(fitted)])


def _parse(
    parser: TransitionParser,
    backward: int,
    table: Table,
    roles: Roles,
    keep: bool,
    n_jobs: int | None,
) -> Ints:
    if not backward:
        return parser.parse(table, roles, keep, n_jobs)
    return _mirror_heads(table, parser.parse(_mirror(table), roles, keep, n_jobs))


def _mirror(table: Table) -> Table:
    """Each sentence with its words in reverse."""
    tokens = _opposites(table)
    columns = {name: column.take(tokens) for name, column in table.columns.items()}
    return table.with_columns(
        {**columns, "head": head_column(_mirror_heads(table, heads_of(table)))}
    )


def _mirror_heads(table: Table, heads: Ints) -> Ints:
    return np.where(heads > 0, table.per_token(table.lengths) + 1 - heads, heads)[_opposites(table)]


def _opposites(table: Table) -> Ints:
    return table.per_token(table.offsets[1:]) - table.positions()
