"""Training a classifier of documents and their sentences."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from partwise.data.corpus import listed
from partwise.data.duplicates import texts_of, usable_as_dev
from partwise.data.nodes import DOCUMENT, Nodes
from partwise.features.naming import Strongest, spread_sample, strongest
from partwise.features.ngrams import Occurrences, ngram_names
from partwise.learners.crf import OnlineCrf
from partwise.learners.learner import Learner
from partwise.learners.problem import Example, Problem
from partwise.linear.model import LinearModel
from partwise.neural.encoder import Encoder
from partwise.runtime import progress
from partwise.runtime.arrays import Array, sums_within
from partwise.runtime.errors import check_choice
from partwise.stages.classifying.hierarchies import Hierarchies, LevelLayout
from partwise.stages.classifying.levels import Known, allowed_labels, gold_labels, known_labels
from partwise.stages.classifying.node_features import NodeFeatures
from partwise.stages.classifying.stage import ClassifierStage
from partwise.stages.record import Record, Trained
from partwise.training.label_sets import check_labelled, label_sets, labelled_shares, without_empty
from partwise.training.options import MARGIN_LEARNERS, LearnerPlan, Options, dev_pair

_LEARNERS: dict[str, Learner] = {"crf": OnlineCrf(iterations=15, rate=0.3), **MARGIN_LEARNERS}
# The characters among whose features the strongest are named.
_SAMPLE = 200_000


@dataclass(frozen=True)
class ClassifierOptions(Options):
    learners = _LEARNERS

    joint: bool = True
    language: str = "en"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("joint", self.joint, (True, False))


def train_classifier(
    options: ClassifierOptions, nodes: Nodes, y: Any, dev: Any, encoder: Encoder | None
) -> Trained:
    plan = LearnerPlan.of(options, _LEARNERS)
    levels, known = nodes.levels, without_empty(known_labels(nodes, listed(y)), nodes)
    check_labelled(nodes, known)
    classes, shares = label_sets(levels, known), labelled_shares(levels, known)
    encoded = encoder.vectors(nodes.texts, options.n_jobs) if encoder else None
    features, matrix = NodeFeatures.fit(nodes, encoded)
    pairs = zip(levels[nodes.parents].tolist(), levels.tolist(), strict=True)
    linked = sorted({pair for pair in pairs if options.joint and pair[1] != DOCUMENT})
    layout = LevelLayout(classes, linked, features.columns)
    column = f", with the labels in {nodes.titles['label']!r}" if "label" in nodes.titles else ""
    progress.say(f"Training by {plan.name} on {len(nodes.documents):,} documents{column}.")
    for level, share in shares.items():
        progress.say(f"  {level}: {len(classes[level])} labels, known for {share:.0%}")
    used = encoder.record if encoder else None
    stage = ClassifierStage(layout, features, used, plan.name == "crf", layout.start(shares))
    dev_score = None
    if dev is not None:
        X, y = dev_pair(dev)
        held_out = Nodes.of(X, "dev", str(options.language))
        gold = _unseen(gold_labels(held_out, y, "dev"), held_out, nodes)
        dev_score = stage.scorer(held_out, gold, encoder, options.n_jobs)
    problem = problem_of(layout, Hierarchies(layout, nodes, levels, matrix), levels, known)
    result, iterations = plan.learner.train(problem, stage.weights, options.seed, dev_score)
    stage = replace(stage, weights=result.weights)
    fitted = {"learner": plan.name, "n_iter": iterations, "titles": nodes.titles}
    sizes = {"documents": len(nodes.documents), "sentences": len(nodes.leaves)}
    sizes["known labels"] = sum(map(bool, known))
    return Trained(stage, Record(fitted, sizes, _strongest(stage, nodes), plan.decisions))


def _unseen(known: Known, dev: Nodes, training: Nodes) -> Known:
    """The labels of the dev documents that are not trained on."""
    has_labels = sums_within(dev.offsets, np.array(list(map(bool, known)))) > 0
    usable = usable_as_dev(texts_of(dev.documents), texts_of(training.documents), has_labels)
    kept = np.repeat(usable, np.diff(dev.offsets))
    return [labels if is_kept else frozenset() for labels, is_kept in zip(known, kept, strict=True)]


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


def _strongest(stage: ClassifierStage, nodes: Nodes) -> Strongest:
    """Each label's n-grams, among those of a sample of the sentences."""
    layout, features, texts = stage.layout, stage.features, stage.features.texts(nodes)
    texts = [texts[at] for at in spread_sample(np.array(list(map(len, texts))), _SAMPLE)]
    lists, keys = (features.negations, features.clause_ends), features.vocabulary.keys
    sample, found = Occurrences.of(texts, *lists), Strongest()

    def name(at: int) -> str:
        return ngram_names(texts[sample.texts[at]], *lists)[int(sample.keys[at])]

    levels = stage.weights.reshape(-1, layout.width)[layout.tied :]
    for (level, labels), rows in zip(
        layout.classes.items(), np.split(levels, len(layout.classes)), strict=True
    ):
        model = LinearModel(keys, rows[len(rows) - len(keys) :])
        headings = [f"{level}: {each}" for each in labels]
        found |= strongest(model, headings, sample.keys, name, sample.texts)
    return found
