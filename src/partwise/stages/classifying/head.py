"""What a classifier has for each column of labels: a head, on top of the shared features."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
from scipy import sparse

from partwise.data.nodes import Nodes
from partwise.data.values import Label, label_text
from partwise.runtime.arrays import Array, Doubles, Floats, Ints
from partwise.stages.classifying.levels import Known, are_labelled
from partwise.stages.stage import State


class Decoded(NamedTuple):
    """The nodes that get a label, with their labels and confidences; and
    `probabilities[document, label]`. A head for sets gives a list of labels to a node.
    """

    nodes: Ints
    labels: list[Any]
    confidences: Doubles
    probabilities: Doubles

    def of_documents(self, nodes: Nodes) -> "Decoded":
        at = np.searchsorted(self.nodes, nodes.roots)
        labels = [self.labels[each] for each in at.tolist()]
        return Decoded(nodes.roots, labels, self.confidences[at], self.probabilities)


class ColumnHead(Protocol):
    kind: ClassVar[str]

    @property
    def classes(self) -> Mapping[str, Sequence[Label]]:
        """The labels of each level."""

    def decode(self, nodes: Nodes, matrix: sparse.csr_array, pins: Known) -> Decoded:
        """`matrix` and `pins` have a row for each node."""

    def feature_weights(self) -> Mapping[str, Floats]:
        """`weights[feature, label]`, for each level that has its own."""

    def state(self) -> State: ...

    @staticmethod
    def restore(
        values: Mapping[str, Any], arrays: Mapping[str, Array], columns: int
    ) -> "ColumnHead": ...


def tempered(probabilities: Doubles, temperatures: Array | float) -> Doubles:
    """Flatter for a temperature above 1, and in the same order."""
    powers = (probabilities / probabilities.max(axis=1, keepdims=True)) ** (1 / temperatures)
    return np.asarray(powers / powers.sum(axis=1, keepdims=True))


def are_right(decoded: Decoded, known: Known) -> Array:
    """For each decoded node, whether its label is among the known ones, or its set is that set."""
    texts = [frozenset(map(label_text, known[node])) for node in decoded.nodes.tolist()]
    return np.array(
        [
            frozenset(map(label_text, label)) == right - {""}
            if isinstance(label, list)
            else label_text(label) in right
            for label, right in zip(decoded.labels, texts, strict=True)
        ],
        np.bool_,
    )


def accuracy(nodes: Nodes, decoded: Decoded, known: Known) -> float:
    """The share of the known labels that are right, as a mean over the levels."""
    right, labelled = np.zeros(len(known)), are_labelled(known)
    right[decoded.nodes] = are_right(decoded, known)
    levels = np.unique(nodes.levels[labelled])
    return float(np.mean([right[labelled & (nodes.levels == name)].mean() for name in levels]))
