"""Documents as hierarchies over one array of weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from partwise.data.nodes import Nodes
from partwise.data.values import Label
from partwise.linear.sites import Sites
from partwise.runtime.arrays import Array, Bools, Floats, Ints, offsets_of
from partwise.runtime.vectors import padded
from partwise.structures.graph.exact import ExactSpace
from partwise.structures.hierarchy import hierarchy_space, previous_siblings
from partwise.structures.labels import SlotLabels

# With more cells than this, a table of cliques has too many weights to learn, and is left out.
_LARGEST_CLIQUE = 1000
# A latent label starts out favouring the same label in its parent or child. That ties it to the
# meaning of its name.
_AGREEMENT = 0.8


@dataclass(frozen=True)
class LevelLayout:
    """First come the tables of links and cliques for each of `pairs`, a parent's level and its
    child's. Then each level has a row of weights for each of `columns` features.
    """

    classes: Mapping[str, Sequence[Label]]
    pairs: Sequence[tuple[str, str]]
    columns: int

    @property
    def width(self) -> int:
        return padded(max(map(len, self.classes.values())))

    @cached_property
    def tables(self) -> Ints:
        """Where each pair's links start, then its cliques; and last, where they all end."""
        sizes = []
        for above, below in self.pairs:
            links = len(self.classes[above]) * len(self.classes[below])
            cliques = links * len(self.classes[below])
            sizes += [links, cliques * (cliques <= _LARGEST_CLIQUE)]
        return offsets_of(sizes)

    @property
    def tied(self) -> int:
        return -(-int(self.tables[-1]) // self.width)

    @property
    def rows(self) -> int:
        return self.tied + len(self.classes) * self.columns

    def start(self, labelled: Mapping[str, float]) -> Floats:
        """The first weights, given the share of each level that has labels."""
        weights = np.zeros(self.rows * self.width, np.float32)
        for (above, below), at in zip(self.pairs, self.tables[::2], strict=False):
            same = [str(a) == str(b) for a in self.classes[above] for b in self.classes[below]]
            latent = 1 - min(labelled[above], labelled[below])
            weights[at : at + len(same)] = _AGREEMENT * latent * np.array(same)
        return weights


class Hierarchies:
    """Nodes on levels that the layout lacks are passed over; `kept` numbers the others."""

    def __init__(
        self, layout: LevelLayout, nodes: Nodes, levels: Array, features: sparse.csr_array
    ) -> None:
        names, self._layout = list(layout.classes), layout
        known, parents = np.isin(levels, names), nodes.parents.copy()
        while (unknown := (parents >= 0) & ~known[parents]).any():
            parents[unknown] = nodes.parents[parents[unknown]]
        self.kept = np.flatnonzero(known)
        self.offsets = np.searchsorted(self.kept, nodes.offsets)
        self._parents = np.where(parents < 0, -1, np.searchsorted(self.kept, parents))[known]
        level = np.array([names.index(name) for name in levels[known].tolist()], np.int64)
        self._counts = np.array([len(layout.classes[name]) for name in names])[level]
        tables = np.full((len(names), len(names), 2), -1)
        starts = np.where(np.diff(layout.tables) > 0, layout.tables[:-1], -1).reshape(-1, 2)
        for (above, below), pair_starts in zip(layout.pairs, starts, strict=True):
            tables[names.index(above), names.index(below)] = pair_starts
        self._links, cliques = tables[level[self._parents], level].T
        self._cliques = np.where(level[previous_siblings(self._parents)] == level, cliques, -1)
        features = features if known.all() else features[self.kept]
        firsts = (layout.tied + level * layout.columns).astype(np.int32)
        self._starts, self._values = features.indptr.astype(np.int64), features.data
        self._rows = np.repeat(firsts, np.diff(self._starts))
        self._rows += features.indices

    def example(
        self, first: int, stop: int, allowed: Bools
    ) -> tuple[ExactSpace, Sites, SlotLabels]:
        """Some documents as one example. `allowed` has a row for each of their kept nodes."""
        layout, nodes = self._layout, slice(self.offsets[first], self.offsets[stop])
        slots = (layout.tied + np.arange(nodes.stop - nodes.start)) * layout.width
        parents = np.maximum(self._parents[nodes] - nodes.start, -1)
        space = hierarchy_space(
            parents, self._counts[nodes], slots, self._links[nodes], self._cliques[nodes]
        )
        starts = self._starts[nodes.start : nodes.stop + 1]
        sites = Sites(layout.width, layout.tied, starts, self._rows, self._values)
        return space, sites, SlotLabels.of(allowed, slots, space.parts)
