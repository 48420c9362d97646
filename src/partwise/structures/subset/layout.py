"""Which items there are, and in which groups."""

from typing import NamedTuple

import numpy as np

from partwise.runtime.arrays import Array, Ints, offsets_of, spans


class SubsetLayout(NamedTuple):
    """Item i is in `groups[starts[i] : starts[i + 1]]`, each of them once; group g has
    `members[group_starts[g] : group_starts[g + 1]]`.
    """

    lengths: Ints
    starts: Ints
    groups: Ints
    group_starts: Ints
    members: Ints

    @staticmethod
    def of(lengths: Ints, items: Array, groups: Array, group_count: int) -> "SubsetLayout":
        """From distinct pairs of an item and a group that it is in."""
        return SubsetLayout(
            np.asarray(lengths, np.int64),
            offsets_of(np.bincount(items, minlength=len(lengths))),
            groups[np.argsort(items, kind="stable")].astype(np.int64),
            offsets_of(np.bincount(groups, minlength=group_count)),
            items[np.argsort(groups, kind="stable")].astype(np.int64),
        )

    def parts(self, chosen: Ints) -> Ints:
        starts = self.starts[chosen]
        groups = np.sort(self.groups[spans(starts, self.starts[chosen + 1] - starts)])
        repeated = groups[1:][np.diff(groups) == 0]
        return np.concatenate([np.sort(chosen), len(self.lengths) + repeated])

    def chosen(self, parts: Ints) -> Ints:
        return parts[parts < len(self.lengths)]
