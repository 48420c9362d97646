"""Training the head that labels all levels of a document at once."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from partwise.data.duplicates import texts_of
from partwise.data.nodes import DOCUMENT, SENTENCE, Nodes
from partwise.data.values import Label
from partwise.learners.problem import Example, Problem
from partwise.runtime import progress
from partwise.runtime.arrays import Array, Floats, Ints
from partwise.stages.classifying.head import accuracy, tempered
from partwise.stages.classifying.hierarchies import Hierarchies, LevelLayout
from partwise.stages.classifying.joint import JointHead
from partwise.stages.classifying.levels import Known, allowed_labels
from partwise.stages.classifying.node_features import PARENT_SCALE
from partwise.training import thresholds
from partwise.training.classifying.label_sets import labelled_shares
from partwise.training.classifying.validation import Score, splits_of
from partwise.training.held_out import aside, temperature_for
from partwise.training.options import LearnerPlan


class Labelled(NamedTuple):
    """Documents, with a row of features and the known labels for each node."""

    nodes: Nodes
    matrix: sparse.csr_array
    known: Known

    def take(self, documents: Ints) -> "Labelled":
        taken = self.nodes.nodes_of(documents)
        known = [self.known[node] for node in taken.tolist()]
        return Labelled(self.nodes.take(documents), self.matrix[taken], known)

    def damped(self) -> "Labelled":
        """With the features of the middle levels on a sentence's scale. On a document's, a
        paragraph learns its sentences' labels by heart, and they come to rely on it.
        """
        is_middle = ~np.isin(self.nodes.levels, (DOCUMENT, SENTENCE))
        if not is_middle.any():
            return self
        matrix = self.matrix.copy()
        matrix.data[np.repeat(is_middle, np.diff(matrix.indptr))] /= PARENT_SCALE
        return self._replace(matrix=matrix)

    @property
    def no_pins(self) -> Known:
        return [frozenset()] * len(self.known)


def train_joint(
    data: Labelled,
    dev: Labelled | None,
    classes: Mapping[str, Sequence[Label]],
    joint: bool,
    plan: LearnerPlan,
    seed: int,
) -> tuple[JointHead, int, dict[str, Score]]:
    nodes, data, dev = data.nodes, data.damped(), dev.damped() if dev else None
    pairs = zip(nodes.levels[nodes.parents].tolist(), nodes.levels.tolist(), strict=True)
    linked = sorted({pair for pair in pairs if joint and pair[1] != DOCUMENT})
    layout = LevelLayout(classes, linked, data.matrix.shape[1])
    weights = layout.start(labelled_shares(nodes.levels, data.known))
    start = JointHead(layout, plan.name == "crf", weights, {})

    def trained(some: Labelled, score: Callable[[Floats], float] | None) -> tuple[JointHead, int]:
        hierarchies = Hierarchies(layout, some.nodes, some.nodes.levels, some.matrix)
        problem = problem_of(layout, hierarchies, some.nodes.levels, some.known)
        result, iterations = plan.learner.train(problem, weights.copy(), seed, score)
        return replace(start, weights=result.weights), iterations

    def on_dev(weights: Floats) -> float:
        assert dev
        decoded = replace(start, weights=weights).decode(dev.nodes, dev.matrix, dev.no_pins)
        return accuracy(dev.nodes, decoded, dev.known)

    head, iterations = trained(data, on_dev if dev else None)
    held_out = [_predicted(head, dev)] if dev else []
    affordable = thresholds.NODES_TO_VALIDATE / len(nodes.items)
    splits = [] if dev else splits_of(texts_of(nodes.documents), affordable, seed)
    with progress.bar("Cross-validating", len(splits)) as advance:
        for split in splits:
            with aside():
                held_out.append(
                    _predicted(trained(data.take(split.train), None)[0], data.take(split.test))
                )
            advance(1)
    temperatures, scores = _calibrated(held_out) if held_out else ({}, {})
    for level, rows in head.feature_weights().items():
        if level not in (DOCUMENT, SENTENCE):
            rows /= PARENT_SCALE  # In place, so that predicting needs no damping.
    return replace(head, temperatures=temperatures), iterations, scores


def problem_of(
    layout: LevelLayout, hierarchies: Hierarchies, levels: Array, known: Known
) -> Problem:
    """A document with labels below its own counts once more without them. Otherwise its many
    sentences would outweigh it (Täckström and McDonald 2011).
    """
    allowed = allowed_labels(levels, known, layout.classes, layout.width)
    examples = []
    for number, labels in enumerate(np.split(allowed, hierarchies.offsets[1:-1])):
        if labels.any():
            examples.append(Example(*hierarchies.example(number, number + 1, labels)))
        if layout.pairs and labels[0].any() and labels[1:].any():
            alone = labels & (np.arange(len(labels)) == 0)[:, None]
            examples.append(Example(*hierarchies.example(number, number + 1, alone)))
    return Problem(examples)


def _predicted(head: JointHead, test: Labelled) -> list[Array]:
    """For the nodes with labels: their levels, those labels, whether the prediction is right, its
    number, and the marginals.
    """
    kept, chosen, marginals = head.marginals(test.nodes, test.matrix, test.no_pins)
    known, levels = np.array(test.known, object)[kept], test.nodes.levels[kept]
    allowed = allowed_labels(levels, known.tolist(), head.classes, head.layout.width)
    is_right = allowed[np.arange(len(kept)), chosen]
    return [each[known.astype(bool)] for each in (levels, known, is_right, chosen, marginals)]


def _calibrated(held_out: list[list[Array]]) -> tuple[dict[str, float], dict[str, Score]]:
    levels, known, is_right, chosen, marginals = map(np.concatenate, zip(*held_out, strict=True))

    def temperature(own: Array) -> float:
        cells = np.arange(own.sum()), chosen[own]
        return temperature_for(lambda t: tempered(marginals[own], t)[cells], is_right[own])

    masks = {level: levels == level for level in dict.fromkeys(levels.tolist())}
    return {level: temperature(own) for level, own in masks.items()}, {
        level: Score.of_accuracy(is_right[own], known[own].tolist()) for level, own in masks.items()
    }
