"""Training a head for sets of labels.

Each label gets a logistic regression. A CRF on the tree of labels then learns, from their held-out
scores, how far to trust those and which labels go together.
"""

from collections import deque
from collections.abc import Sequence
from itertools import compress, islice

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order

from partwise.data.nodes import DOCUMENT
from partwise.data.values import Label
from partwise.learners.crf import crf_loss
from partwise.linear.lbfgs import Objective, minimise
from partwise.metrics.evidence import precision_and_recall
from partwise.runtime.arrays import Array, Bools, Doubles
from partwise.stages.classifying.levels import Known, are_labelled
from partwise.stages.classifying.sets import LabelTree, SetHead, likeliest_sets
from partwise.stages.graphs.shapes import chow_liu
from partwise.structures.labels import SlotLabels
from partwise.training.classifying.flat import Rows, marks_of
from partwise.training.classifying.logistic import AllOf
from partwise.training.classifying.tuning import with_bias
from partwise.training.classifying.validation import Score, is_ahead
from partwise.training.held_out import temperature_for
from partwise.training.options import DecisionLog, Options

_MOST_STEPS, _L2 = 40, 0.5


def train_sets(
    rows: Rows,
    known: Known,
    labels: Sequence[Label],
    separator: str,
    options: Options,
    log: DecisionLog,
) -> tuple[SetHead, int, dict[str, Score]]:
    marks = marks_of(known, labels)
    trained_on = marks[are_labelled(known) & ~rows.is_dev]
    tree, needs_one = tree_of(trained_on), bool(trained_on.any(axis=1).all())
    weights, steps, held_out = rows.fitted(AllOf(marks), known, options, log)
    if not held_out:
        return SetHead(labels, weights, tree, needs_one, 1.0, separator), steps, {}
    tested, scores = map(np.concatenate, zip(*held_out, strict=True))
    gold, probabilities = marks[tested], np.zeros(scores.shape)
    # Each half is predicted by a tree that has not seen it.
    for half in (np.arange(len(tested)) % 2 == each for each in (0, 1) if each < len(tested)):
        fitted, scale, bias = _fitted(tree, scores[~half], gold[~half])
        probabilities[half] = fitted.marginals(scale * scores[half] + bias)
    chosen, confidences = likeliest_sets(probabilities, needs_one)
    temperature = temperature_for(lambda t: confidences**t, (chosen == gold).all(axis=1))
    tree, scale, bias = _fitted(tree, scores, gold)
    weights = with_bias(np.float32(scale) * weights, bias)
    head = SetHead(labels, weights, tree, needs_one, temperature, separator)
    return head, steps, {DOCUMENT: _score(chosen, gold, labels)}


def tree_of(marks: Bools) -> LabelTree:
    """The tree of most mutual information between the labels, with couplings of 0."""
    count, edges = marks.shape[1], chow_liu(marks.astype(np.float64))
    graph = sparse.csr_array((np.ones(len(edges)), edges.T.astype(np.int32)), (count, count))
    order, above = breadth_first_order(graph, 0, directed=False)
    parents = np.append(-1, np.argsort(order)[above[order[1:]]])
    return LabelTree(order.astype(np.int64), parents.astype(np.int64), np.zeros(count))


def objective_of(tree: LabelTree, scores: Array, gold: Bools) -> Objective:
    """A point has the couplings, each label's bias, and what is added to the scores' scale of 1."""
    (space, slots), count = tree.space(len(scores)), len(tree.order)
    yes = gold[:, tree.order].reshape(-1)
    labels = SlotLabels.of(np.stack([~yes, yes], axis=1), slots, space.parts)

    def objective(point: Doubles) -> tuple[float, Doubles]:
        couplings, bias, (scale,) = np.split(point, [count, 2 * count])
        parts = tree._replace(couplings=couplings).parts((1 + scale) * scores + bias)
        loss, gradient = crf_loss(space, labels, parts.astype(np.float32))
        links, cells = tree.of_parts(gradient.astype(np.float64))
        slope = np.concatenate([links, cells.sum(axis=0), [np.sum(cells * scores)]])
        return loss + 0.5 * _L2 * float(np.square(point).sum()), slope + _L2 * point

    return objective


def _fitted(tree: LabelTree, scores: Array, gold: Bools) -> tuple[LabelTree, float, Doubles]:
    point = np.zeros(2 * (count := len(tree.order)) + 1)
    if len(scores):
        steps = minimise(objective_of(tree, scores, gold), point, 1e-4, 2)
        point = deque(islice(steps, _MOST_STEPS), maxlen=1)[0][0]
    return tree._replace(couplings=point[:count]), 1 + point[-1], point[count:-1]


def _score(chosen: Bools, gold: Bools, labels: Sequence[Label]) -> Score:
    """Against the commonest label, and any others that most documents have."""
    usual = likeliest_sets(gold.mean(axis=0, keepdims=True), True)[0].repeat(len(gold), axis=0)

    def f1(guess: Bools) -> float:
        counts = (int(each.sum()) for each in (guess & gold, guess, gold))
        return precision_and_recall(*counts)["f1"]

    def of_rows(guess: Bools) -> Doubles:
        sizes = np.maximum(guess.sum(axis=1) + gold.sum(axis=1), 1)
        return np.asarray(1 - (guess != gold).sum(axis=1) / sizes)

    name = ", ".join(map(str, compress(labels, usual[0])))
    is_better = is_ahead(of_rows(chosen) - of_rows(usual))
    return Score("F1", f1(chosen), f1(usual), name, len(gold), is_better)
