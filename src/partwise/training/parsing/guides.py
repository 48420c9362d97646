"""Training the two greedy parsers whose trees are features of a graph-based one."""

import numpy as np

from partwise.data.duplicates import first_alike, texts_of
from partwise.data.table import Table
from partwise.runtime import checkpoints
from partwise.runtime.arrays import Ints
from partwise.runtime.threads import ordered_map
from partwise.stages.parsing.guides import Guides, mirrored, parse_one_way
from partwise.stages.parsing.inputs import Roles
from partwise.stages.parsing.transitions import TransitionParser, arc_eager_task
from partwise.training.parsing.transitions import supervised

_ITERATIONS = 4


def train_guides(
    table: Table, roles: Roles, templates: list[str], seed: int, n_jobs: int | None
) -> tuple[Guides, Ints]:
    """The guides, and trees for each half of the table from guides trained on the other."""
    is_late = np.arange(len(table)) >= (len(table) + 1) // 2
    # A repeated sentence goes with its first occurrence, unless that leaves a half empty.
    if (with_copies := is_late[first_alike(texts_of(table))]).any():
        is_late = with_copies
    first, second = (table.take(np.flatnonzero(half)) for half in (~is_late, is_late))
    back = np.argsort(np.argsort(table.per_token(is_late), kind="stable"))

    def train(backward: int, seen: Table) -> TransitionParser:
        task = arc_eager_task(mirrored(seen) if backward else seen, roles, templates)
        settings = {"iterations": _ITERATIONS, "seed": seed, "n_jobs": 1}
        return supervised(task).train(templates, settings, None)[0]

    def one_way(backward: int) -> tuple[TransitionParser, Ints]:
        trees = [
            parse_one_way(train(backward, seen), backward, unseen, roles, False, 1)
            for seen, unseen in ((second, first), (first, second))
        ]
        return train(backward, table), np.concatenate(trees)[back]

    with checkpoints.suspended():
        parsers, trees = zip(*ordered_map(one_way, (0, 1), n_jobs), strict=True)
    return Guides(parsers), np.array(trees)
