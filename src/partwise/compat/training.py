"""Training a tagger as CRFsuite would: on chosen weights, with no rules for chunks, no
calibration and no early stopping. The features, the problem and the learners are the tagger's.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from partwise.compat.fitted import FittedCrf, TrainingLog
from partwise.compat.inputs import feature_lists
from partwise.compat.metrics import flat_accuracy_score, sequence_accuracy_score
from partwise.compat.settings import CrfSettings
from partwise.estimators.access import adopt
from partwise.estimators.tagger import Tagger
from partwise.features.attributes import Attributes
from partwise.features.dicts import distinct_names
from partwise.learners.crf import BatchCrf
from partwise.learners.mira import Mira
from partwise.learners.problem import Example, OnDemand, Problem
from partwise.learners.result import Checkpoint
from partwise.linear.sites import ALL_ONES, Sites
from partwise.linear.sparse import Sparse
from partwise.runtime import progress
from partwise.runtime.arrays import Bools, Floats
from partwise.runtime.checkpoints import Memory
from partwise.runtime.errors import PartwiseError, warn
from partwise.runtime.hashing import hash_text
from partwise.stages.record import Record, Trained
from partwise.stages.tagging.chain_model import ChainModel
from partwise.stages.tagging.inputs import DICTS, Sequences, TokenFeatures
from partwise.stages.tagging.labels import by_sentence, labels_of, named
from partwise.stages.tagging.stage import MOST_LABELS, TaggerStage
from partwise.training.tagging.problem import TrainingData
from partwise.training.tagging.strongest import strongest_of
from partwise.training.tagging.supervision import Supervision

_FEATURES = TokenFeatures(DICTS)


def train_crf(settings: CrfSettings, X: Any, y: Any, X_dev: Any, y_dev: Any) -> FittedCrf:
    given = _labelled(X, y, "X", "y")
    dev_scores = None if X_dev is None else _dev_scorer(_labelled(X_dev, y_dev, "X_dev", "y_dev"))
    if len(classes := given.labels.classes()) > MOST_LABELS:
        raise PartwiseError(
            f"y has {len(classes):,} different labels, and a CRF takes at most {MOST_LABELS:,}; "
            "check that y holds the labels"
        )
    data = TrainingData.of(given, _FEATURES, classes, keep_zeros=True)
    progress.say(
        f"Training by {settings.algorithm} on {len(data.offsets) - 1:,} sentences, with "
        f"{len(classes):,} labels and {len(data.keys):,} attributes."
    )

    def staged(model: ChainModel) -> TaggerStage:
        return TaggerStage(model, _FEATURES, classes, None, None)

    log, last = [], time.perf_counter()
    for number, checkpoint in enumerate(_passes(settings, data), 1):
        result = checkpoint()
        model = ChainModel.of(data.keys, result.weights, len(classes))
        entry: dict[str, Any] = {} if result.objective is None else {"loss": result.objective}
        entry["active_features"] = int(np.count_nonzero(result.weights))
        entry |= dev_scores(staged(model)) if dev_scores else {}
        progress.say(f"  iteration {number}: {', '.join(f'{k} {v:g}' for k, v in entry.items())}")
        log.append({"num": number, "time": time.perf_counter() - last, **entry})
        last = time.perf_counter()
    if settings.algorithm == "l2sgd" and len(log) == settings.learner.iterations:
        warn(
            "l2sgd is solved by L-BFGS, which needs more iterations than SGD and has not "
            "converged; raise max_iterations, or remove it"
        )

    stage = staged(model := model.pruned(0.0))
    fitted = {"learner": settings.learner.name, "n_iter": len(log), "objective": result.objective}
    record = Record(fitted | {"duality_gap": None}, given.sizes, strongest_of(stage, given.sample))
    adopt(tagger := _tagger_like(settings, len(log)), Trained(stage, record))
    names = distinct_names(list(chain.from_iterable(given.sample.items)))
    name_of = dict(zip(hash_text(names).tolist(), names, strict=True))
    labels = list(dict.fromkeys(chain.from_iterable(given.labels.choices)))
    kept = [name_of[key] for key in model.features.keys.tolist()]
    return FittedCrf(tagger, labels, kept, TrainingLog(log))


def _labelled(X: Any, y: Any, x_name: str, y_name: str) -> Supervision:
    if not (sentences := Sequences.of(feature_lists(X, x_name), x_name)).size:
        raise PartwiseError(f"{x_name} has no tokens; give at least one labelled sentence")
    labels = labels_of(sentences, y, None, False)
    if (is_open := labels.single(labels.classes()) < 0).any():
        raise PartwiseError(
            f"{sentences.place(int(is_open.argmax()))} needs exactly one label in {y_name}; to "
            "learn from partial labels, use partwise.Tagger"
        )
    return Supervision([sentences], labels, np.ones(len(sentences.items)))


def _dev_scorer(dev: Supervision) -> Callable[[TaggerStage], dict[str, float]]:
    classes, extract = dev.labels.classes(), _FEATURES.extractor(dev.sample)
    gold = by_sentence(named(classes, dev.labels.single(classes)), dev.offsets)
    # The same batches are decoded after each iteration, and converting dicts is most of the cost.
    batches: dict[int, Attributes] = {}

    def extract_once(run: slice) -> Attributes:
        if run.start not in batches:
            batches[run.start] = extract(run)
        return batches[run.start]

    def scores(stage: TaggerStage) -> dict[str, float]:
        path = stage.decoder_of(dev.sample, extract_once).best()
        guess = by_sentence(named(stage.classes, path), dev.offsets)
        return {
            "item_accuracy_float": flat_accuracy_score(gold, guess),
            "instance_accuracy_float": sequence_accuracy_score(gold, guess),
        }

    return scores


def _passes(settings: CrfSettings, data: TrainingData) -> Iterator[Checkpoint]:
    learner, problem = settings.learner, data.problem(data.informative())
    free = _free_weights(settings, data, problem)
    if isinstance(learner, BatchCrf):
        learner = replace(learner, free=np.flatnonzero(free))
    else:
        problem = _restricted(problem, free)
    weights, memory = np.zeros(len(free), np.float32), Memory()
    return islice(learner.passes(problem, weights, memory.generator(0), memory), learner.iterations)


def _free_weights(settings: CrfSettings, data: TrainingData, problem: Problem) -> Bools:
    """Which pairs of an attribute and a label, or of two labels, get a weight.

    CRFsuite compares the sum of a pair's values with `min_freq`, and so loses the pairs whose sum
    is negative, which is about half of an embedding's. Here the absolute values are summed.
    """
    labels, examples = len(data.classes), problem.joined()

    def totals(values: Floats) -> Floats:
        sums = np.zeros((labels + len(data.keys), data.width), np.float32)
        for example in examples:
            _, gold = example.expected_target(np.zeros(example.sites.size, np.float32))
            example.sites._replace(values=values).add(sums.reshape(-1), gold, 1.0)
        return sums

    free = totals(ALL_ONES) > 0
    free[:labels, :labels] |= settings.all_transitions
    free[labels:, :labels] |= settings.all_states
    if settings.min_freq > 0:
        free &= totals(np.abs(data.values)) >= settings.min_freq
    return free.reshape(-1)


class _RestrictedSites(Sites):
    """Sites whose feature vectors leave out the weights that are not `free`.

    The perceptron and MIRA update along those vectors, so they never change the other weights.
    """

    free: Bools

    def features(self, parts: Sparse) -> Sparse:
        cells, values = super().features(parts)
        kept = self.free[cells]
        return Sparse(cells[kept], values[kept])


def _restricted(problem: Problem, free: Bools) -> Problem:
    def example(number: int) -> Example:
        whole = problem.examples[number]
        sites = _RestrictedSites(*whole.sites)
        sites.free = free
        return whole._replace(sites=sites)

    return Problem(OnDemand(len(problem.examples), example))


def _tagger_like(settings: CrfSettings, iterations: int) -> Tagger:
    """With the options nearest to these settings, which `partwise inspect` shows."""
    learner = settings.learner
    tagger = Tagger(learner=learner.name, iterations=iterations, n_jobs=1)
    if isinstance(learner, BatchCrf):
        return tagger.set_params(l1=learner.l1, l2=learner.l2)
    return tagger.set_params(C=learner.c) if isinstance(learner, Mira) else tagger
