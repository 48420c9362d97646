"""A trained classifier of documents and their sentences."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from partwise.data.documents import DEEPEST, Document
from partwise.data.model_file import require, require_labels
from partwise.data.nodes import DOCUMENT, SENTENCE, Nodes
from partwise.data.results import NodeLabel, write_labels
from partwise.linear.model import rows_from_arrays, rows_to_arrays
from partwise.neural.encoder import Encoder, EncoderRecord
from partwise.runtime.arrays import Array, Doubles, Floats, Ints, runs
from partwise.runtime.errors import PartwiseError
from partwise.runtime.threads import ordered_map
from partwise.stages.classifying.hierarchies import Hierarchies, LevelLayout
from partwise.stages.classifying.levels import MOST_LABELS, Known, allowed_labels
from partwise.stages.classifying.node_features import NodeFeatures
from partwise.stages.stage import State

# About this many cells of junction trees are decoded at once.
_BATCH_CELLS = 500_000


class Decoded(NamedTuple):
    """The nodes that get a label, the number of each one's, and `probabilities[node, label]`."""

    nodes: Ints
    labels: Ints
    probabilities: Doubles

    @property
    def confidences(self) -> list[float]:
        return list(self.probabilities[np.arange(len(self.nodes)), self.labels].tolist())


@dataclass(frozen=True)
class ClassifierStage:
    """`by_marginals` gives each node its likeliest label, which is right more often than its label
    in the likeliest whole, if the scores were trained as probabilities.
    """

    name: ClassVar[str] = "classifier"

    layout: LevelLayout
    features: NodeFeatures
    encoder: EncoderRecord | None
    by_marginals: bool
    weights: Floats

    def decoder(
        self, nodes: Nodes, pins: Known, encoder: Encoder | None, n_jobs: int | None
    ) -> Callable[[Floats], Decoded]:
        """A function of the weights, so that training can try many on the same documents."""
        layout, levels = self.layout, nodes.levels
        if bool(encoder) != bool(self.encoder):
            raise PartwiseError(
                f"this model was trained {'with' if self.encoder else 'without'} an encoder; "
                f"{'name that one' if self.encoder else 'name none'}, or train again"
            )
        if not nodes.items:
            return lambda _: Decoded(nodes.parents, nodes.parents, np.zeros((0, layout.width)))
        encoded = encoder.vectors(nodes.texts, n_jobs) if encoder else None
        hierarchies = Hierarchies(layout, nodes, levels, self.features.matrix(nodes, encoded))
        pins = pins or [frozenset()] * len(levels)
        allowed = allowed_labels(levels, pins, layout.classes, layout.width)[hierarchies.kept]
        batches = list(runs(hierarchies.offsets, max(_BATCH_CELLS // layout.width**2, 1)))

        def decode(weights: Floats) -> Decoded:
            def of_batch(run: slice) -> tuple[Ints, Doubles]:
                first, stop = hierarchies.offsets[[run.start, run.stop - 1]]
                space, sites, pinned = hierarchies.example(
                    run.start, run.stop - 1, allowed[first:stop]
                )
                scores = pinned.penalised(sites.score(weights), -np.inf)
                marginals = space.marginals(scores.astype(np.float64))[1]
                probabilities = marginals[layout.tied * layout.width :].reshape(-1, layout.width)
                if self.by_marginals:
                    return probabilities.argmax(axis=1), probabilities
                return space.labelling(space.best(scores)), probabilities

            labels, probabilities = zip(*ordered_map(of_batch, batches, n_jobs), strict=True)
            return Decoded(hierarchies.kept, np.concatenate(labels), np.concatenate(probabilities))

        return decode

    def scorer(
        self, nodes: Nodes, known: Known, encoder: Encoder | None, n_jobs: int | None
    ) -> Callable[[Floats], float]:
        """The share of the known labels that some weights get right, as a mean over the levels."""
        levels, labelled = nodes.levels, np.array(list(map(bool, known)), np.bool_)
        allowed = allowed_labels(levels, known, self.layout.classes, self.layout.width)
        decode = self.decoder(nodes, [], encoder, n_jobs)

        def score(weights: Floats) -> float:
            kept, chosen, _ = decode(weights)
            right = np.zeros(len(levels))
            right[kept] = allowed[kept, chosen]
            each = (
                right[labelled & (levels == name)].mean() for name in np.unique(levels[labelled])
            )
            return float(np.mean(list(each)))

        return score

    def written(
        self, nodes: Nodes, decoded: Decoded, pins: Known, confidence: bool
    ) -> list[Document]:
        """The documents with their new labels. An empty one gets none."""
        pinned = [len(choice) == 1 for choice in pins] or [False] * len(nodes.items)
        results = [
            NodeLabel(node, None, None, pin) for node, pin in zip(nodes.items, pinned, strict=True)
        ]
        levels, chosen = nodes.levels.tolist(), decoded.labels.tolist()
        for node, label, probability in zip(
            decoded.nodes.tolist(), chosen, decoded.confidences, strict=True
        ):
            shown = (1.0 if pinned[node] else probability) if confidence else None
            results[node] = NodeLabel(
                nodes.items[node], self.layout.classes[levels[node]][label], shown, pinned[node]
            )
        for number, document in nodes.empty.items():
            root = nodes.offsets[number]
            results[root] = NodeLabel(document, None, None, pinned[root])
        write_labels(results)
        return nodes.with_empty_as_given()

    def facts(self) -> dict[str, Any]:
        return {f"{level} labels": list(labels) for level, labels in self.layout.classes.items()}

    def state(self) -> State:
        values, arrays = self.features.export()
        values |= {"classes": list(self.layout.classes.items()), "pairs": self.layout.pairs}
        values |= {
            "encoder": self.encoder and self.encoder.state(),
            "by_marginals": self.by_marginals,
        }
        return values, arrays | rows_to_arrays(self.weights, self.layout.width, "nodes")

    @staticmethod
    def restore(values: Mapping[str, Any], arrays: Mapping[str, Array]) -> "ClassifierStage":
        classes = {
            level: require_labels(labels, MOST_LABELS) for level, labels in values["classes"]
        }
        require({DOCUMENT, SENTENCE} <= set(classes) and len(classes) <= DEEPEST + 1, "levels")
        features = NodeFeatures.restore(values, arrays)
        encoder = EncoderRecord.restore(values["encoder"]) if values["encoder"] else None
        require(bool(encoder) == (features.vector_size < features.centres.shape[1]), "encoder")
        layout = LevelLayout(
            classes, [(above, below) for above, below in values["pairs"]], features.columns
        )
        weights = rows_from_arrays(arrays, "nodes", layout.rows, layout.width)
        return ClassifierStage(layout, features, encoder, bool(values["by_marginals"]), weights)
