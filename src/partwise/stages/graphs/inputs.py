"""Users' graphs and their labels, checked."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from partwise.data.labels import TokenLabels
from partwise.features.matrices import feature_matrix
from partwise.runtime.arrays import Ints, offsets_of
from partwise.runtime.errors import PartwiseError


class Graph(NamedTuple):
    """Features are dense or sparse matrices, with a row for each node or edge."""

    nodes: Any
    edges: Ints
    edge_features: Any

    @property
    def size(self) -> int:
        return int(self.nodes.shape[0])


def graphs_of(given: Any, name: str, widths: tuple[int, int] | None) -> list[Graph]:
    """All must have the `widths` of node and edge features, or else those of the first."""
    if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
        raise PartwiseError(f"{name} must be a list of graphs; got {given!r:.60}")
    graphs = [_graph(each, f"{name}[{at}]") for at, each in enumerate(given)]
    for field, title, width in zip(
        (0, 2), ("node", "edge"), widths or widths_of(graphs), strict=True
    ):
        for at, graph in enumerate(graphs):
            if (shape := graph[field].shape)[0] and shape[1] != width:
                raise PartwiseError(
                    f"{name}[{at}]: there are {shape[1]} {title} features, and {width} are expected"
                )
    return graphs


def widths_of(graphs: list[Graph]) -> tuple[int, int]:
    return (
        next((graph.nodes.shape[1] for graph in graphs if graph.size), 0),
        next((graph.edge_features.shape[1] for graph in graphs if len(graph.edges)), 0),
    )


def node_labels(y: Any, graphs: list[Graph], name: str) -> TokenLabels:
    """An array of any shape is read row by row, and its masked cells are unknown."""
    y = y.toarray() if hasattr(y, "toarray") else y
    if isinstance(y, np.ndarray) and y.dtype.kind == "f" and np.isin(y, (0, 1)).all():
        y = y.astype(np.int64)
    if isinstance(y, str | Mapping) or not isinstance(y, Iterable):
        raise PartwiseError(f"{name} must have the labels of each graph's nodes; got {y!r:.60}")
    flat = [each.reshape(-1).tolist() if isinstance(each, np.ndarray) else each for each in y]
    if len(flat) != len(graphs):
        raise PartwiseError(f"there are {len(graphs):,} graphs, and {name} has {len(flat):,}")
    for at, (graph, labels) in enumerate(zip(graphs, flat, strict=True)):
        if not hasattr(labels, "__len__") or len(labels) != graph.size:
            raise PartwiseError(
                f"{name}[{at}] must have a label, or None, for each of {graph.size:,} nodes; got "
                f"{len(labels) if hasattr(labels, '__len__') else labels!r:.60}"
            )
    return TokenLabels.of_lists(flat, name)[0]


def node_offsets(graphs: list[Graph]) -> Ints:
    return offsets_of([graph.size for graph in graphs])


def _graph(given: Any, place: str) -> Graph:
    if not (isinstance(given, tuple | list) and len(given) in (2, 3)):
        raise PartwiseError(
            f"{place} must be (node_features, edges, edge_features); got {given!r:.60}"
        )
    nodes = feature_matrix(given[0], f"{place}: the node features")
    edges = feature_matrix(given[1], f"{place}: the edges")
    if sparse.issparse(edges) or (len(edges) and edges.shape[1] != 2) or (edges % 1).any():
        raise PartwiseError(f"{place}: the edges must be whole numbers, of the shape (edges, 2)")
    edges = edges.astype(np.int64).reshape(-1, 2)
    missing = ((edges < 0) | (edges >= nodes.shape[0])).any(axis=1)
    for faulty, cause in (
        (missing, f"names a missing node; the {nodes.shape[0]:,} nodes count from 0"),
        (edges[:, 0] == edges[:, 1], "joins a node to itself; remove it"),
    ):
        if faulty.any():
            at = faulty.argmax()
            raise PartwiseError(f"{place}: edge {at}, {edges[at].tolist()}, {cause}")
    if len(given) == 2 or given[2] is None:
        return Graph(nodes, edges, np.zeros((len(edges), 0)))
    features = feature_matrix(given[2], f"{place}: the edge features")
    if features.shape[0] != len(edges):
        raise PartwiseError(
            f"{place}: there are {len(edges):,} edges, and {features.shape[0]:,} rows of features"
        )
    return Graph(nodes, edges, features)
