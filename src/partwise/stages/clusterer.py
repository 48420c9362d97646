"""A trained mixture of multinomials."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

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
    """`width` counts the columns of the matrices that it reads, and is 0 if it reads words."""

    name: ClassVar[str] = "clusterer"

    model: LinearModel
    clusters: int
    width: int

    def scores(self, bags: Bags) -> Doubles:
        """log p(cluster, document)."""
        if bags.width != self.width:
            wanted = f"matrices of {self.width} columns" if self.width else "words, not matrices"
            raise PartwiseError(f"this clusterer reads {wanted}")
        scores = self.model.scores(*bags.attributes).astype(np.float64) + self.model.weights[0]
        return np.asarray(scores)[:, : self.clusters]

    def facts(self) -> dict[str, Any]:
        return {}

    def state(self) -> State:
        return {"clusters": self.clusters, "width": self.width}, self.model.to_arrays("words")

    @staticmethod
    def restore(values: Mapping[str, Any], arrays: Mapping[str, Array]) -> "ClustererStage":
        require(2 <= (clusters := int(values["clusters"])) <= MOST_CLUSTERS, "clusters")
        model = LinearModel.from_arrays(arrays, "words", clusters)
        require(model.keys[:1].tolist() == [BIAS], "the prior")
        return ClustererStage(model, clusters, int(values["width"]))
