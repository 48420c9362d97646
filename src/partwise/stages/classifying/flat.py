"""The head for labels that only whole documents have: logistic regression."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from scipy.special import softmax

from partwise.data.model_file import require, require_labels, require_strings
from partwise.data.nodes import DOCUMENT, Nodes
from partwise.data.values import Label
from partwise.linear.model import rows_from_arrays, rows_to_arrays
from partwise.runtime.arrays import Array, Bools, Doubles, Floats, Ints
from partwise.stages.classifying.head import Decoded
from partwise.stages.classifying.levels import MOST_LABELS, Known, allowed_labels
from partwise.stages.stage import State
from partwise.structures.hierarchy import previous_siblings

# This share of a document's sentences is taken to have its label, whatever they say.
_AGREEMENT = 0.6
# One sentence has few words to go by, so this share of each neighbour's scores is added to its own.
_NEIGHBOURS = 0.3


@dataclass(frozen=True)
class FlatHead:
    """Nodes on the other `levels` are scored by the same `weights[feature, label]`. If `joint`,
    they lean toward their document's label, and toward what their neighbours say.
    """

    kind: ClassVar[str] = "flat"

    labels: Sequence[Label]
    levels: Sequence[str]
    joint: bool
    weights: Floats

    @property
    def classes(self) -> Mapping[str, Sequence[Label]]:
        return dict.fromkeys(self.levels, self.labels)

    def decode(self, nodes: Nodes, matrix: sparse.csr_array, pins: Known) -> Decoded:
        scores = np.asarray(matrix @ self.weights, np.float64)
        allowed = allowed_labels(nodes.levels, pins, self.classes, len(self.labels))
        of_documents = _pinned(scores[nodes.roots], allowed[nodes.roots])
        prior = _AGREEMENT * self.joint * of_documents + (1 - _AGREEMENT) / len(self.labels)
        inherited = np.repeat(np.log(prior), np.diff(nodes.offsets), axis=0)
        context = _NEIGHBOURS * self.joint * _of_neighbours(scores, nodes.parents)
        probabilities = _pinned(scores + context + inherited, allowed)
        probabilities[nodes.roots] = of_documents
        kept = np.flatnonzero(np.isin(nodes.levels, self.levels))
        labels = [self.labels[at] for at in probabilities[kept].argmax(axis=1).tolist()]
        return Decoded(kept, labels, probabilities[kept].max(axis=1), of_documents)

    def feature_weights(self) -> Mapping[str, Floats]:
        return {DOCUMENT: self.weights}

    def state(self) -> State:
        values = {"labels": self.labels, "levels": self.levels, "joint": self.joint}
        return values, rows_to_arrays(self.weights, len(self.labels), "weights")

    @staticmethod
    def restore(values: Mapping[str, Any], arrays: Mapping[str, Array], columns: int) -> "FlatHead":
        labels = require_labels(values["labels"], MOST_LABELS)
        require(DOCUMENT in (levels := require_strings(values["levels"], "levels")), "levels")
        weights = rows_from_arrays(arrays, "weights", columns, len(labels))
        return FlatHead(labels, levels, bool(values["joint"]), weights.reshape(columns, -1))


def _of_neighbours(scores: Doubles, parents: Ints) -> Doubles:
    """For each node, the summed scores of the siblings just before and after it."""
    previous, sums = previous_siblings(parents), np.zeros_like(scores)
    later = np.flatnonzero(previous >= 0)
    sums[later] += scores[previous[later]]
    sums[previous[later]] += scores[later]
    return sums


def _pinned(scores: Doubles, allowed: Bools) -> Doubles:
    is_free = ~allowed.any(axis=1, keepdims=True)
    return np.asarray(softmax(np.where(allowed | is_free, scores, -np.inf), axis=1))
