"""All of a classifier but its weights: what it is trained on, and how it decodes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from partwise.data.documents import DEEPEST
from partwise.data.model_file import require, require_labels
from partwise.data.nodes import DOCUMENT, SENTENCE, Nodes
from partwise.estimators.classifying.levels import (
    MOST_LABELS,
    Known,
    allowed_labels,
)
from partwise.estimators.classifying.problem import Hierarchies, LevelLayout
from partwise.estimators.classifying.reading import NodeFeatures
from partwise.features.encoder import Encoder
from partwise.features.naming import Strongest, spread_sample, strongest
from partwise.features.ngrams import Occurrences, ngram_names
from partwise.learners.problem import Problem
from partwise.linear.model import LinearModel
from partwise.runtime.arrays import Array, Doubles, Floats, Ints, runs
from partwise.runtime.errors import PartwiseError
from partwise.runtime.threads import ordered_map

# About this many cells of junction trees are decoded at once.
_BATCH_CELLS = 500_000
# In characters.
_SAMPLE = 200_000


class Decoded(NamedTuple):
    """The nodes that get a label, the number of each one's, and `probabilities[node, label]`."""

    nodes: Ints
    labels: Ints
    probabilities: Doubles


@dataclass(frozen=True)
class Model:
    """`by_marginals` gives each node its likeliest label, which is right more often than its label
    in the likeliest whole, if the scores were trained as probabilities.
    """

    layout: LevelLayout
    reading: NodeFeatures
    encoder_checksum: str | None
    by_marginals: bool

    def problem(self, hierarchies: Hierarchies, levels: Array, known: Known) -> Problem:
        """A document with labels below its own counts once more without them. Otherwise its many
        sentences would outweigh it (Täckström and McDonald 2011).
        """
        allowed = allowed_labels(levels, known, self.layout.classes, self.layout.width)
        examples = []
        for number, own in enumerate(np.split(allowed, hierarchies.offsets[1:-1])):
            if own.any():
                examples.append(hierarchies.example(number, number + 1, own)[1])
            if self.layout.pairs and own[0].any() and own[1:].any():
                alone = own & (np.arange(len(own)) == 0)[:, None]
                examples.append(hierarchies.example(number, number + 1, alone)[1])
        return Problem(examples)

    def decoder(
        self, nodes: Nodes, pins: Known, encoder: Encoder | None, n_jobs: int | None
    ) -> Callable[[Floats], Decoded]:
        layout, levels = self.layout, nodes.levels
        if (encoder.checksum if encoder else None) != self.encoder_checksum:
            raise PartwiseError(
                f"the encoder {encoder and encoder.name} is not the one that this model was "
                "trained with; name a copy of that one with --encoder, or train again"
            )
        if not nodes.items:
            return lambda _: Decoded(nodes.parents, nodes.parents, np.zeros((0, layout.width)))
        encoded = encoder.vectors(nodes.texts, n_jobs) if encoder else None
        hierarchies = Hierarchies(layout, nodes, levels, self.reading.matrix(nodes, encoded))
        pins = pins or [frozenset()] * len(levels)
        allowed = allowed_labels(levels, pins, layout.classes, layout.width)[hierarchies.kept]
        batches = list(runs(hierarchies.offsets, max(_BATCH_CELLS // layout.width**2, 1)))

        def decode(weights: Floats) -> Decoded:
            def of_batch(run: slice) -> tuple[Ints, Doubles]:
                first, stop = hierarchies.offsets[[run.start, run.stop - 1]]
                space, example = hierarchies.example(run.start, run.stop - 1, allowed[first:stop])
                scores = example.labels.penalised(example.score(weights), -np.inf)
                marginals = space.marginals(scores.astype(np.float64))[1]
                probabilities = marginals[layout.tied * layout.width :].reshape(-1, layout.width)
                if self.by_marginals:
                    return probabilities.argmax(axis=1), probabilities
                return space.labelling(space.best(scores)), probabilities

            labels, probabilities = zip(*ordered_map(of_batch, batches, n_jobs), strict=True)
            return Decoded(hierarchies.kept, np.concatenate(labels), np.concatenate(probabilities))

        return decode

    def strongest(self, weights: Floats, nodes: Nodes) -> Strongest:
        """Each label's n-grams, among those of a sample of the sentences."""
        layout, reading, texts = self.layout, self.reading, self.reading.texts(nodes)
        texts = [texts[at] for at in spread_sample(np.array(list(map(len, texts))), _SAMPLE)]
        lists, keys = (reading.negations, reading.clause_ends), reading.vocabulary.keys
        sample, found = Occurrences.of(texts, *lists), Strongest()

        def name(at: int) -> str:
            return ngram_names(texts[sample.texts[at]], *lists)[int(sample.keys[at])]

        levels = weights.reshape(-1, layout.width)[layout.tied :]
        for (level, labels), rows in zip(
            layout.classes.items(), np.split(levels, len(layout.classes)), strict=True
        ):
            model = LinearModel(keys, rows[len(rows) - len(keys) :])
            headings = [f"{level}: {each}" for each in labels]
            found |= strongest(model, headings, sample.keys, name, sample.texts)
        return found

    def export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        fitted, arrays = self.reading.export()
        return fitted | {
            "classes": list(self.layout.classes.items()),
            "pairs": self.layout.pairs,
            "encoder_checksum": self.encoder_checksum,
            "by_marginals": self.by_marginals,
        }, arrays

    @staticmethod
    def restore(fitted: Mapping[str, Any], arrays: Mapping[str, Array]) -> "Model":
        classes = {level: require_labels(own, MOST_LABELS) for level, own in fitted["classes"]}
        require({DOCUMENT, SENTENCE} <= set(classes) and len(classes) <= DEEPEST + 1, "levels")
        reading, checksum = NodeFeatures.restore(fitted, arrays), fitted["encoder_checksum"]
        require(bool(checksum) == (reading.vector_size < reading.centres.shape[1]), "encoder")
        pairs = [(above, below) for above, below in fitted["pairs"]]
        layout = LevelLayout(classes, pairs, reading.columns)
        return Model(layout, reading, checksum, bool(fitted["by_marginals"]))
