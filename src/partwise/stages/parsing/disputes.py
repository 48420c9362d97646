"""The quick search of a stacked parser: only the heads on which its two guides differ are sought.

The guides agree on about four words in five, and a full search seldom does better on those.
"""

import numpy as np

from partwise.features.arcs import Shares, part_cells
from partwise.linear.rows import sum_cells
from partwise.runtime.arrays import Bools, Floats, Ints
from partwise.runtime.jit import allocating_kernel, guarded
from partwise.stages.parsing.pruner import LONGEST_ARC, best_heads
from partwise.structures.tree.eisner import min_risk_heads
from partwise.structures.tree.parts import TreeParts, number_parts

# Saved models predict with these, so they may not change.
_MOST_HEADS, _MARGIN = 4, 3.0


@allocating_kernel
def settle_disputes(
    plain: Shares, pruner: Floats, rich: Shares, weights: Floats, order: int, offsets: Ints
) -> tuple[Ints, Bools]:
    """Each word's head, and the sentences that need a full search, since their pins cross.

    The offsets count from the first token of the shares.
    """
    guides, first_order = rich.guides, min(order, 1)
    heads, failed = np.empty(offsets[-1], np.int64), np.zeros(len(offsets) - 1, np.bool_)
    for sentence in range(len(failed)):
        start, size = offsets[sentence], offsets[sentence + 1] - offsets[sentence] + 1
        allowed, disputes = np.zeros((size, size), np.bool_), 0
        for word in range(1, size):
            heads[start + word - 1] = guides[0, start + word - 1]
            if guides[0, start + word - 1] != guides[1, start + word - 1]:
                allowed[0, word], disputes = True, disputes + 1
                for head in range(max(word - LONGEST_ARC, 0), min(word + LONGEST_ARC + 1, size)):
                    allowed[head, word] = True
        if not disputes:
            continue
        parts = TreeParts(*number_parts(allowed, first_order))
        allowed = best_heads(
            parts.numbers, _scores(plain, start, parts, pruner), _MOST_HEADS, _MARGIN
        )
        for word in range(1, size):
            for guide in range(len(guides)):
                allowed[guides[guide, start + word - 1], word] = True
        parts = TreeParts(*number_parts(allowed, order))
        tree = min_risk_heads(parts, _scores(rich, start, parts, weights))
        failed[sentence] = not len(tree)
        for word in range(1, len(tree)):
            heads[start + word - 1] = tree[word]
    return heads, failed


@guarded
def _scores(shares: Shares, start: int, parts: TreeParts, weights: Floats) -> Floats:
    starts, cells = part_cells(
        shares, start, parts.firsts, parts.dependents, parts.siblings, len(weights)
    )
    scores = np.empty(len(starts) - 1, np.float32)
    for part in range(len(scores)):
        scores[part] = sum_cells(weights, cells[starts[part] : starts[part + 1]], weights[:0])
    return scores
