"""The dependency model with valence (Klein and Manning 2004), as features of second-order trees.

A head generates its children on each side from the inside out. Before each it decides whether to
stop, knowing whether it has a child there yet. `weights[head tag, side]` has a weight for each tag
of a child, and then the four decisions. The root is the last head, and decides nothing.

Trees have no part for stopping. So every word gets the score of stopping at once on both sides, and
its first child on a side replaces that score with the one of stopping later.
"""

import numpy as np

from partwise.linear.sites import Sites
from partwise.runtime.arrays import Codes, Floats, Ints
from partwise.runtime.jit import kernel

DECISIONS = 4
STOP_FIRST, GO_FIRST, STOP_LATER, GO_LATER = range(DECISIONS)


def weight_shape(tags: int) -> tuple[int, int, int]:
    return tags + 1, 2, tags + DECISIONS


def valence_sites(sentences: Ints, parts: tuple[Codes, Ints, Ints, Ints, Ints], tags: int) -> Sites:
    """The parts of equally long sentences, end to end. `sentences[number, word]` is a tag."""
    _, _, heads, dependents, siblings = parts
    size, room = int(siblings[-1]) * len(sentences), (int(siblings[-1]) + 4 * len(heads))
    starts, cells = np.zeros(size + 1, np.int64), np.empty(room * len(sentences), np.int32)
    values = np.ones(len(cells), np.float32)
    _write(
        np.ascontiguousarray(sentences), heads, dependents, siblings, tags, starts, cells, values
    )
    return Sites(1, 0, starts, cells, values)


@kernel
def _write(
    sentences: Ints,
    heads: Ints,
    dependents: Ints,
    siblings: Ints,
    tags: int,
    starts: Ints,
    cells: Codes,
    values: Floats,
) -> None:
    width, used, site = tags + DECISIONS, 0, 0
    for words in sentences:
        for arc in range(len(heads)):
            head, child = words[heads[arc] - 1] if heads[arc] else tags, words[dependents[arc] - 1]
            cells[used] = (2 * head + (dependents[arc] > heads[arc])) * width + child
            for side in range(2):
                cells[used + 1 + side] = (2 * child + side) * width + tags + STOP_FIRST
            used, site = used + 3, site + 1
            starts[site] = used
        for arc in range(len(heads)):
            row = (2 * words[heads[arc] - 1] + (dependents[arc] > heads[arc])) * width + tags
            for inner in range(siblings[arc + 1] - siblings[arc]):
                if heads[arc] and inner:
                    cells[used] = row + GO_LATER
                    used += 1
                elif heads[arc]:
                    cells[used], values[used] = row + STOP_FIRST, -1
                    cells[used + 1], cells[used + 2] = row + GO_FIRST, row + STOP_LATER
                    used += 3
                site += 1
                starts[site] = used
