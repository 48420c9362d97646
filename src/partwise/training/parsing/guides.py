"""Training the two greedy parsers whose trees are features of a graph-based one."""

import numpy as np

from partwise.data.duplicates import first_alike, texts_of
from partwise.data.table import Table
from partwise.runtime import checkpoints
from partwise.runtime.arrays import Ints, ranks_of
from partwise.runtime.threads import ordered_map, thread_count
from partwise.search.online_logistic import FeatureLimit
from partwise.stages.parsing.guides import Guides, mirrored
from partwise.stages.parsing.inputs import Roles
from partwise.stages.parsing.transitions import TransitionParser, arc_eager_task
from partwise.training import thresholds
from partwise.training.parsing.transitions import supervised

# Such a guide's weights fit a processor's cache. All features would take ten times the room.
_LIMIT = FeatureLimit(2, 130_000)
_MOST_AT_ONCE = 4


def train_guides(
    table: Table, roles: Roles, templates: list[str], seed: int, n_jobs: int | None
) -> tuple[Guides, Ints]:
    """The guides, and trees for each half of the table from guides trained on the other."""
    is_late = np.arange(len(table)) >= (len(table) + 1) // 2
    # A repeated sentence goes with its first occurrence, unless that leaves a half empty.
    if (with_copies := is_late[first_alike(texts_of(table))]).any():
        is_late = with_copies
    first, second = (table.take(np.flatnonzero(half)) for half in (~is_late, is_late))
    back = ranks_of(table.per_token(is_late))

    few, many = thresholds.GUIDE_PASSES
    iterations = few if table.size > thresholds.WORDS_FOR_SHORT_LISTS else many

    def train(task: tuple[int, Table]) -> TransitionParser:
        backward, seen = task
        moves = arc_eager_task(mirrored(seen) if backward else seen, roles, templates)
        settings = {"iterations": iterations, "seed": seed, "n_jobs": 1}
        return supervised(moves, _LIMIT).train(templates, settings, None)[0]

    tasks = [(backward, seen) for seen in (table, second, first) for backward in (0, 1)]
    with checkpoints.suspended():
        parsers = list(ordered_map(train, tasks, min(thread_count(n_jobs), _MOST_AT_ONCE)))
    halves = [
        Guides(parsers[at : at + 2]).parse(unseen, roles, False, n_jobs)
        for at, unseen in ((2, first), (4, second))
    ]
    return Guides(parsers[:2]), np.ascontiguousarray(np.hstack(halves)[:, back])
