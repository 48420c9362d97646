"""The head for sets of labels: a yes or no for each, on a tree of labels that go together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, ClassVar, NamedTuple

import numpy as np
from scipy import sparse

from partwise.data.model_file import require, require_labels, require_temperature
from partwise.data.multi_label import SEPARATORS
from partwise.data.nodes import DOCUMENT, Nodes
from partwise.data.values import Label
from partwise.linear.model import rows_from_arrays, rows_to_arrays
from partwise.runtime.arrays import Array, Bools, Doubles, Floats, Ints
from partwise.stages.classifying.head import Decoded
from partwise.stages.classifying.levels import MOST_LABELS, Known, allowed_labels
from partwise.stages.stage import State
from partwise.structures.graph.exact import ExactSpace
from partwise.structures.hierarchy import hierarchy_space


class LabelTree(NamedTuple):
    """Node i stands for the label `order[i]`, below the earlier node `parents[i]`. If a document
    has both labels, `couplings[i]` is added to its score.
    """

    order: Ints
    parents: Ints
    couplings: Doubles

    def space(self, documents: int) -> tuple[ExactSpace, Ints]:
        """A copy of the tree for each document, and where each node's no and yes are among the
        parts. Before those come the four parts of each node's link.
        """
        count = len(self.order)
        firsts = np.repeat(np.arange(documents) * count, count)
        parents, nodes = np.tile(self.parents, documents), np.arange(documents * count)
        slots, none = 4 * count + 2 * nodes, np.full(len(nodes), -1)
        above = np.where(parents < 0, -1, parents + firsts)
        return hierarchy_space(above, none + 3, slots, 4 * (nodes - firsts), none), slots

    def parts(self, scores: Array) -> Doubles:
        """From `scores[document, label]` for a yes."""
        parts, links = np.zeros(4 * len(self.order) + 2 * scores.size), 4 * len(self.order)
        parts[3:links:4], parts[links + 1 :: 2] = self.couplings, scores[:, self.order].reshape(-1)
        return parts

    def of_parts(self, parts: Array) -> tuple[Array, Array]:
        """The inverse of `parts`: a value for each coupling, and for each document and label."""
        links = 4 * len(self.order)
        yes = parts[links + 1 :: 2].reshape(-1, len(self.order))
        return parts[3:links:4], yes[:, np.argsort(self.order)]

    def marginals(self, scores: Array) -> Doubles:
        return self.of_parts(self.space(len(scores))[0].marginals(self.parts(scores))[1])[1]


@dataclass(frozen=True)
class SetHead:
    """`separator` joins labels in a cell. With `needs_one`, no set in training was empty."""

    kind: ClassVar[str] = "sets"

    labels: Sequence[Label]
    weights: Floats
    tree: LabelTree
    needs_one: bool
    temperature: float
    separator: str

    @property
    def classes(self) -> Mapping[str, Sequence[Label]]:
        return {DOCUMENT: self.labels}

    def decode(self, nodes: Nodes, matrix: sparse.csr_array, pins: Known) -> Decoded:
        probabilities = self.tree.marginals(matrix[nodes.roots] @ self.weights)
        allowed = allowed_labels(nodes.levels, pins, self.classes, len(self.labels))[nodes.roots]
        is_pinned = np.array([bool(pins[root]) for root in nodes.roots.tolist()])
        probabilities[is_pinned] = allowed[is_pinned]
        chosen, confidences = likeliest_sets(probabilities, self.needs_one)
        labels = [list(compress(self.labels, row)) for row in chosen.tolist()]
        return Decoded(nodes.roots, labels, confidences**self.temperature, probabilities)

    def feature_weights(self) -> Mapping[str, Floats]:
        return {DOCUMENT: self.weights}

    def state(self) -> State:
        values = {"labels": self.labels, "needs_one": self.needs_one}
        return (
            values | {"temperature": self.temperature, "separator": self.separator},
            rows_to_arrays(self.weights, len(self.labels), "weights") | self.tree._asdict(),
        )

    @staticmethod
    def restore(values: Mapping[str, Any], arrays: Mapping[str, Array], columns: int) -> "SetHead":
        labels = require_labels(values["labels"], MOST_LABELS)
        tree, nodes = LabelTree(*map(arrays.__getitem__, LabelTree._fields)), np.arange(len(labels))
        require(all(each.shape == nodes.shape for each in tree), "tree")
        require(tree.order.dtype == tree.parents.dtype == np.int64, "tree")
        require((np.sort(tree.order) == nodes).all() and (abs(tree.couplings) < 1e3).all(), "tree")
        require(((tree.parents >= -1) & (tree.parents < nodes)).all(), "tree")
        require(values["separator"] in ["", *SEPARATORS], "separator")
        return SetHead(
            labels,
            rows_from_arrays(arrays, "weights", columns, len(labels)).reshape(columns, -1),
            tree,
            bool(values["needs_one"]),
            require_temperature(values["temperature"]),
            values["separator"],
        )


def likeliest_sets(probabilities: Doubles, needs_one: bool) -> tuple[Bools, Doubles]:
    """Whether each document has each label, and the probability that all of that is right."""
    chosen = probabilities > 0.5
    chosen[np.arange(len(chosen)), probabilities.argmax(axis=1)] |= needs_one
    return chosen, np.where(chosen, probabilities, 1 - probabilities).clip(0, 1).prod(axis=1)
