"""Common graphs, in the form that `GraphLabeler` takes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.special import xlogy

from partwise.features.matrices import feature_matrix
from partwise.runtime.arrays import Doubles, Ints
from partwise.runtime.errors import PartwiseError, check_choice


def grid_graph(cells: ArrayLike, *, diagonals: bool = False) -> tuple[Doubles, Ints, Doubles]:
    """The graph of `cells[row, column, feature]`, with its nodes numbered row by row.

    Edges lead right and down, and with `diagonals`, down to either side. Each direction has its
    own edge features: a bias, and the features of both ends.
    """
    try:
        grid = np.asarray(cells)
    except ValueError:
        raise PartwiseError("the rows of a grid must be equally long") from None
    if grid.ndim not in (2, 3) or not grid.size:
        raise PartwiseError(f"a grid has the shape (rows, columns, features); got {grid.shape}")
    numbers = np.arange(grid.shape[0] * grid.shape[1]).reshape(grid.shape[:2])
    nodes = feature_matrix(grid.reshape(numbers.size, -1), "the cells")
    ends = [(numbers[:, :-1], numbers[:, 1:]), (numbers[:-1], numbers[1:])]
    ends += [(numbers[:-1, :-1], numbers[1:, 1:]), (numbers[:-1, 1:], numbers[1:, :-1])] * diagonals
    edges = np.concatenate([np.stack(pair, axis=-1).reshape(-1, 2) for pair in ends])
    directions = np.repeat(np.arange(len(ends)), [first.size for first, _ in ends])
    features = np.zeros((len(edges), len(ends), 1 + 2 * nodes.shape[1]))
    of_edges = np.hstack([np.ones((len(edges), 1)), nodes[edges[:, 0]], nodes[edges[:, 1]]])
    features[np.arange(len(edges)), directions] = of_edges
    return nodes, edges, features.reshape(len(edges), len(ends) * of_edges.shape[1])


def multilabel_graphs(
    X: ArrayLike, labels: ArrayLike, *, edges: str = "chow-liu"
) -> list[tuple[Any, Ints, Any]]:
    """A graph for each row of `X`, with a node for each label, to be labelled 0 or 1.

    `labels[example, label]` are the *training* labels, also when `X` is test data. They decide the
    `edges`: the "chow-liu" tree of most mutual information, the "full" graph, or "none". Each label
    and each edge gets weights of its own.
    """
    check_choice("edges", edges, ("chow-liu", "full", "none"))
    rows, marks = sparse.csr_array(feature_matrix(X, "X")), feature_matrix(labels, "labels")
    marks = sparse.csr_array(marks).toarray()
    if not (marks.size and np.isin(marks, (0, 1)).all()):
        raise PartwiseError("labels must be a matrix of 0 and 1, with a column for each label")
    count = marks.shape[1]
    pairs = chow_liu(marks) if edges == "chow-liu" else np.stack(np.triu_indices(count, 1), 1)
    pairs = pairs[:0] if edges == "none" else pairs
    rows = sparse.hstack([sparse.csr_array(np.ones((rows.shape[0], 1))), rows], "csr")
    width, identity = rows.shape[1], sparse.eye_array(len(pairs), format="csr")
    graphs = []
    for start, stop in zip(rows.indptr[:-1], rows.indptr[1:], strict=True):
        columns = (np.arange(count)[:, None] * width + rows.indices[start:stop]).reshape(-1)
        content = (
            np.tile(rows.data[start:stop], count),
            columns,
            np.arange(count + 1) * (stop - start),
        )
        graphs.append((sparse.csr_array(content, (count, count * width)), pairs, identity))
    return graphs


def chow_liu(marks: Doubles) -> Ints:
    """The edges of the tree of most mutual information between the columns, which hold 0 or 1."""
    information = np.zeros((marks.shape[1],) * 2)
    for one in (marks, 1 - marks):
        for other in (marks, 1 - marks):
            joint = one.T @ other / len(marks)
            information += xlogy(joint, joint) - xlogy(joint, np.outer(one.mean(0), other.mean(0)))
    # A weight of 0 would mean no edge, and the information is below 1.
    tree = minimum_spanning_tree(np.triu(2 - information, 1))
    return np.stack(sparse.coo_array(tree).coords, axis=1).astype(np.int64)
