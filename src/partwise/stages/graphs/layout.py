"""Graphs as examples: a site for each node, and for each edge and label of its first end."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from partwise.features.naming import Strongest, largest
from partwise.linear.sites import Sites
from partwise.runtime.arrays import Codes, Floats, Ints
from partwise.runtime.errors import PartwiseError
from partwise.runtime.jit import allocating_kernel
from partwise.runtime.vectors import padded
from partwise.stages.graphs.inputs import Graph
from partwise.structures.graph.approximate import Effort
from partwise.structures.graph.factors import FactorGroup, Factors, GraphSpace
from partwise.structures.graph.graph import graph_space

# Training visits each graph many times, so a junction tree counts as free only up to this size.
_FREE_CELLS = 100_000

Rows = tuple[Ints, Codes, Floats]


@dataclass(frozen=True)
class GraphLayout:
    """Weights have a row for a bias and each node feature; then one for each label, for a bias and
    each edge feature.
    """

    labels: int
    node_width: int
    edge_width: int

    @property
    def width(self) -> int:
        return padded(self.labels)

    @property
    def rows(self) -> int:
        return 1 + self.node_width + (1 + self.edge_width) * self.labels

    def spaces(
        self, graphs: Sequence[Graph], inference: str, effort: Effort, name: str
    ) -> dict[int, tuple[str, GraphSpace]]:
        """The inference and space of each graph that has nodes. Graphs of one shape share them."""
        by_shape: dict[tuple[int, bytes], tuple[str, GraphSpace]] = {}
        found = {}
        for at, graph in enumerate(graphs):
            shape = graph.size, graph.edges.tobytes()
            try:
                if graph.size and shape not in by_shape:
                    by_shape[shape] = graph_space(
                        self._factors(graph), inference, effort, _FREE_CELLS
                    )
            except PartwiseError as error:
                raise PartwiseError(f"{name}[{at}]: {error}") from None
            if graph.size:
                found[at] = by_shape[shape]
        return found

    def sites(self, nodes: Rows, edges: Rows) -> Sites:
        """Sites repeat each edge's features for every label, so they are made only when needed."""
        return Sites(self.width, 0, *_expanded(*nodes, *edges, self.labels, 1 + self.node_width))

    def strongest(self, weights: Floats, classes: Sequence[object]) -> Strongest:
        table = weights.reshape(-1, self.width)[:, : self.labels]
        nodes, edges = np.split(table, [1 + self.node_width])

        def column(at: int) -> str:
            return f"column {at - 1}" if at else "bias"

        def of_edge(at: int) -> str:
            feature, first, second = (
                at // self.labels**2,
                at // self.labels % self.labels,
                at % self.labels,
            )
            return f"{classes[first]} to {classes[second]}, {column(feature)}"

        found = {str(c): largest(row, column) for c, row in zip(classes, nodes.T, strict=True)}
        return found | {"edges": largest(edges.reshape(-1), of_edge)}

    def _factors(self, graph: Graph) -> Factors:
        tables = (graph.size + np.arange(len(graph.edges)) * self.labels) * self.width
        pairs = FactorGroup(graph.edges, np.array([self.width, 1]), tables)
        unary = np.arange(graph.size) * self.width
        return Factors.of(np.full(graph.size, self.labels), unary, [pairs])


def rows_of(matrix: Any) -> Rows:
    rows = sparse.csr_array(matrix)
    return rows.indptr.astype(np.int64), rows.indices.astype(np.int32), rows.data.astype(np.float32)


@allocating_kernel
def _expanded(
    node_starts: Ints,
    node_columns: Codes,
    node_values: Floats,
    edge_starts: Ints,
    edge_columns: Codes,
    edge_values: Floats,
    labels: int,
    first_edge_row: int,
) -> Rows:
    nodes, edges = len(node_starts) - 1, len(edge_starts) - 1
    size = node_starts[-1] + nodes + (edge_starts[-1] + edges) * labels
    starts = np.zeros(nodes + edges * labels + 1, np.int64)
    rows, values, count = np.empty(size, np.int32), np.empty(size, np.float32), 0
    for site in range(len(starts) - 1):
        item, first, step = site, 0, 1
        bounds, columns, entries = node_starts, node_columns, node_values
        if site >= nodes:
            item, first, step = (
                (site - nodes) // labels,
                first_edge_row + (site - nodes) % labels,
                labels,
            )
            bounds, columns, entries = edge_starts, edge_columns, edge_values
        rows[count], values[count] = first, 1
        for entry in range(bounds[item], bounds[item + 1]):
            count += 1
            rows[count], values[count] = first + (1 + columns[entry]) * step, entries[entry]
        starts[site + 1] = count = count + 1
    return starts, rows, values
