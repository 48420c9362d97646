"""A trained mixture of multinomials."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.special import softmax

from partwise.data.model_file import require
from partwise.features.bags import Bags
from partwise.linear.model import LinearModel
from partwise.runtime.arrays import Array, Doubles
from partwise.runtime.errors import PartwiseError
from partwise.search.classifier import BIAS
from partwise.stages.stage import State

MOST_CLUSTERS = 1000


@dataclass(frozen=True)
class ClustererStage:
    """`width` counts the columns of the matrices that it reads, and is 0 if it reads words.

    `correlation` is the assumed correlation between a document's words. It lowers the confidence.
    """

    name: ClassVar[str] = "clusterer"

    model: LinearModel
    clusters: int
    width: int
    correlation: float = 0.0
    reads_html: bool = True

    def scores(self, bags: Bags) -> Doubles:
        """log p(cluster, document)."""
        if bags.width != self.width:
            wanted = f"matrices of {self.width} columns" if self.width else "words, not matrices"
            raise PartwiseError(f"this clusterer reads {wanted}")
        scores = self.model.scores(*bags.attributes).astype(np.float64) + self.model.weights[0]
        return np.asarray(scores)[:, : self.clusters]

    def probabilities(self, bags: Bags) -> Doubles:
        return np.asarray(softmax(discounted(self.scores(bags), bags, self.correlation), axis=1))

    def facts(self) -> dict[str, Any]:
        return {}

    def state(self) -> State:
        values: dict[str, Any] = {"clusters": self.clusters, "width": self.width}
        values |= {"correlation": self.correlation, "reads_html": self.reads_html}
        return values, self.model.to_arrays("words")

    @staticmethod
    def restore(values: Mapping[str, Any], arrays: Mapping[str, Array]) -> "ClustererStage":
        require(2 <= (clusters := int(values["clusters"])) <= MOST_CLUSTERS, "clusters")
        model = LinearModel.from_arrays(arrays, "words", clusters)
        require(model.keys[:1].tolist() == [BIAS], "the prior")
        require(0 <= (correlation := float(values["correlation"])) <= 1, "correlation")
        width, reads_html = int(values["width"]), bool(values["reads_html"])
        return ClustererStage(model, clusters, width, correlation, reads_html)


def discounted(scores: Doubles, bags: Bags, correlation: float) -> Doubles:
    """The mixture counts each word as new evidence, and so is all but certain of any long text.
    Yet n correlated words say only as much as n / (1 + correlation × (n − 1)) independent ones.
    """
    return np.asarray(scores / (1 + correlation * (bags.lengths - 1).clip(0))[:, None])
