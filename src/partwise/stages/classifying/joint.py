"""The head that labels a document, its sentences and any levels between as one hierarchy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from partwise.data.documents import DEEPEST
from partwise.data.model_file import require, require_labels, require_temperature
from partwise.data.nodes import DOCUMENT, SENTENCE, Nodes
from partwise.data.values import Label
from partwise.linear.model import rows_from_arrays, rows_to_arrays
from partwise.runtime.arrays import Array, Doubles, Floats, Ints, runs
from partwise.stages.classifying.head import Decoded, tempered
from partwise.stages.classifying.hierarchies import Hierarchies, LevelLayout
from partwise.stages.classifying.levels import MOST_LABELS, Known, allowed_labels
from partwise.stages.stage import State

# About this many cells of junction trees are decoded at once.
_BATCH_CELLS = 500_000


@dataclass(frozen=True)
class JointHead:
    """`by_marginals` gives each node the label with the highest marginal probability. That is right
    more often than its label in the best joint labelling, if the scores were trained as
    probabilities. `temperatures` calibrate the probabilities of the levels that have one.
    """

    kind: ClassVar[str] = "joint"

    layout: LevelLayout
    by_marginals: bool
    weights: Floats
    temperatures: Mapping[str, float]

    @property
    def classes(self) -> Mapping[str, Sequence[Label]]:
        return self.layout.classes

    def decode(self, nodes: Nodes, matrix: sparse.csr_array, pins: Known) -> Decoded:
        kept, chosen, probabilities = self.marginals(nodes, matrix, pins)
        levels = nodes.levels[kept].tolist()
        temperatures = np.array([self.temperatures.get(level, 1.0) for level in levels])
        probabilities = tempered(probabilities, temperatures[:, None])
        return Decoded(
            kept,
            [self.classes[level][at] for level, at in zip(levels, chosen.tolist(), strict=True)],
            probabilities[np.arange(len(kept)), chosen],
            probabilities[np.searchsorted(kept, nodes.roots), : len(self.classes[DOCUMENT])],
        )

    def marginals(
        self, nodes: Nodes, matrix: sparse.csr_array, pins: Known
    ) -> tuple[Ints, Ints, Doubles]:
        """The nodes on known levels, the numbers of their labels, and `marginals[node, label]`."""
        layout, chosen, marginals = self.layout, [], []
        hierarchies = Hierarchies(layout, nodes, nodes.levels, matrix)
        allowed = allowed_labels(nodes.levels, pins, layout.classes, layout.width)[hierarchies.kept]
        for run in runs(hierarchies.offsets, max(_BATCH_CELLS // layout.width**2, 1)):
            first, stop = hierarchies.offsets[[run.start, run.stop - 1]]
            space, sites, pinned = hierarchies.example(run.start, run.stop - 1, allowed[first:stop])
            scores = pinned.penalised(sites.score(self.weights), -np.inf)
            of_parts = space.marginals(scores.astype(np.float64))[1]
            marginals.append(of_parts[layout.tied * layout.width :].reshape(-1, layout.width))
            if self.by_marginals:
                chosen.append(marginals[-1].argmax(axis=1))
            else:
                chosen.append(space.labelling(space.best(scores)))
        return hierarchies.kept, np.concatenate(chosen), np.concatenate(marginals)

    def feature_weights(self) -> Mapping[str, Floats]:
        rows = self.weights.reshape(-1, self.layout.width)[self.layout.tied :]
        return dict(zip(self.classes, np.split(rows, len(self.classes)), strict=True))

    def state(self) -> State:
        values = {"classes": list(self.classes.items()), "pairs": self.layout.pairs}
        return (
            values | {"by_marginals": self.by_marginals, "temperatures": self.temperatures},
            rows_to_arrays(self.weights, self.layout.width, "nodes"),
        )

    @staticmethod
    def restore(
        values: Mapping[str, Any], arrays: Mapping[str, Array], columns: int
    ) -> "JointHead":
        classes = {level: require_labels(each, MOST_LABELS) for level, each in values["classes"]}
        require({DOCUMENT, SENTENCE} <= set(classes) and len(classes) <= DEEPEST + 1, "levels")
        layout = LevelLayout(classes, [(above, below) for above, below in values["pairs"]], columns)
        return JointHead(
            layout,
            bool(values["by_marginals"]),
            rows_from_arrays(arrays, "nodes", layout.rows, layout.width),
            {level: require_temperature(each) for level, each in values["temperatures"].items()},
        )
