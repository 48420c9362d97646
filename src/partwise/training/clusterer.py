"""Clustering documents: the likeliest of several mixtures."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.special import logsumexp, softmax

from partwise.features.bags import Bags
from partwise.features.naming import Strongest, are_common, largest
from partwise.linear.model import LinearModel
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError, check_count
from partwise.stages.clusterer import MOST_CLUSTERS, ClustererStage
from partwise.stages.record import Record, Trained
from partwise.training.mixtures import Mixtures
from partwise.training.options import DecisionLog, Options

_ITERATIONS, _RESTARTS, _TOP_WORDS = 50, 3, 10
# Training ends when no document's probability of a cluster moves by more than this.
_SETTLED = 1e-3


@dataclass(frozen=True)
class ClustererOptions(Options):
    learners = ("em", "searn")

    n_clusters: int = 8

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("n_clusters", self.n_clusters, 2)


def train_clusterer(options: ClustererOptions, bags: Bags) -> Trained:
    clusters, filled = int(options.n_clusters), int((np.diff(bags.attributes.starts) > 0).sum())
    if clusters > min(filled, MOST_CLUSTERS):
        raise PartwiseError(
            f"cannot find {clusters:,} clusters in {filled:,} documents with words; ask for no "
            f"more than there are documents, and at most {MOST_CLUSTERS:,}"
        )
    decisions, random, runs = DecisionLog(), np.random.default_rng(options.seed), []
    name = decisions.choose("learner", options.learner, "em", "it is quicker than searn")
    mixtures = Mixtures.of(bags.attributes, clusters)
    with progress.bar("Clustering", _RESTARTS) as advance:
        for _ in range(_RESTARTS):
            models = (mixtures.by_searn if name == "searn" else mixtures.by_em)(
                mixtures.start(random)
            )
            stages = (ClustererStage(model, clusters, bags.width) for model in models)
            runs.append(_settled(islice(stages, options.iterations or _ITERATIONS), bags))
            advance(1)
    _, iterations, stage = max(runs, key=lambda run: run[0])
    telling = _telling_words(stage.model, clusters, bags)
    top_words = [[word for word, _ in words[:_TOP_WORDS]] for words in telling.values()]
    fitted = {"learner": name, "n_iter": iterations, "top_words": top_words}
    return Trained(stage, Record(fitted, {"documents": filled}, telling, decisions))


def _settled(stages: Iterator[ClustererStage], bags: Bags) -> tuple[float, int, ClustererStage]:
    """The log likelihood, the number of iterations, and the last of them."""
    probabilities, done = np.zeros(1), 0
    for stage in stages:
        joint, done = stage.scores(bags), done + 1
        previous, probabilities = probabilities, softmax(joint, axis=1)
        # Clusters start nearly equal, and at first they also move little.
        if done > 10 and np.abs(probabilities - previous).max() < _SETTLED:
            break
    return float(np.sum(logsumexp(joint, axis=1))), done, stage


def _telling_words(model: LinearModel, clusters: int, bags: Bags) -> Strongest:
    """The words that add most to each cluster's divergence from the mean of the others."""
    probabilities = np.exp(model.weights[1:, :clusters].astype(np.float64))
    others = (probabilities.sum(axis=1, keepdims=True) - probabilities) / (clusters - 1)
    (starts, keys, _), words = bags.attributes, bags.words
    documents = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    is_common = np.isin(model.keys[1:], keys[are_common(keys, documents)] if words else [])
    return {
        f"C{number}": largest(scores * is_common, lambda at: words[int(model.keys[1 + at])])
        for number, scores in enumerate(
            (np.sqrt(probabilities) * np.log(probabilities / others)).T, 1
        )
    }
