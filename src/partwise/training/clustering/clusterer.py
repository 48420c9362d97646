"""Clustering documents: the likeliest of several mixtures, with calibrated probabilities."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy.special import logsumexp, softmax

from partwise.features.bags import Bags
from partwise.runtime import progress
from partwise.runtime.arrays import Ints
from partwise.runtime.errors import PartwiseError, check_count
from partwise.stages.clusterer import MOST_CLUSTERS, ClustererStage, discounted
from partwise.stages.record import Record, Trained
from partwise.training import thresholds
from partwise.training.clustering.mixtures import Mixtures
from partwise.training.clustering.names import distinctive_words
from partwise.training.held_out import FOLDS, HOTTEST, temperature_for
from partwise.training.options import DecisionLog, Options

_ITERATIONS, _STARTS, _TOP_WORDS = 50, 4, 10
# Training ends when no document's probability of a cluster moves by more than this.
_TOLERANCE = 1e-3


@dataclass(frozen=True)
class ClustererOptions(Options):
    learners = ("em", "searn")

    n_clusters: int = 8

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("n_clusters", self.n_clusters, 2)


def train_clusterer(options: ClustererOptions, bags: Bags) -> Trained:
    clusters, bags = int(options.n_clusters), bags.take(np.flatnonzero(bags.lengths))
    if clusters > min(filled := len(bags.lengths), MOST_CLUSTERS):
        raise PartwiseError(
            f"cannot find {clusters:,} clusters in {filled:,} documents with words; ask for no "
            f"more than there are documents, and at most {MOST_CLUSTERS:,}"
        )
    decisions, random = DecisionLog(), np.random.default_rng(options.seed)
    name = decisions.choose("learner", options.learner, "em", "it is quicker than searn")
    folds = min(FOLDS, filled) if filled < thresholds.DOCUMENTS_TO_HOLD_OUT else 2
    with progress.bar("Clustering", _STARTS + folds) as advance:

        def likeliest(some: Bags, starts: int) -> tuple[int, ClustererStage]:
            mixtures, runs = Mixtures.of(some.attributes, clusters), []
            for start in mixtures.starts(random, starts):
                models = (mixtures.by_searn if name == "searn" else mixtures.by_em)(start)
                stages = (ClustererStage(model, clusters, bags.width) for model in models)
                runs.append(
                    _run_to_convergence(islice(stages, options.iterations or _ITERATIONS), some)
                )
                advance(1)
            return max(runs, key=lambda run: run[0])[1:]

        iterations, stage = likeliest(bags, _STARTS)
        labels = stage.scores(bags).argmax(axis=1)
        sample = bags.take(random.permutation(filled)[: thresholds.DOCUMENTS_TO_CLUSTER])
        stage, share = _calibrated(stage, sample, folds, lambda some: likeliest(some, 1)[1])
    details = "of the documents stay together when the clusters are found from other ones"
    decisions.take("stability", f"{share:.0%}", f"so many {details}")
    progress.say(f"{share:.0%} {details}.")
    named = distinctive_words(bags, labels, clusters)
    top_words = [[word for word, _ in words[:_TOP_WORDS]] for words in named.values()]
    fitted = {"learner": name, "n_iter": iterations, "top_words": top_words}
    return Trained(stage, Record(fitted, {"documents": filled}, named, decisions))


def _run_to_convergence(
    stages: Iterator[ClustererStage], bags: Bags
) -> tuple[float, int, ClustererStage]:
    """The log likelihood, the number of iterations, and the last of them."""
    probabilities, done = np.zeros(1), 0
    for stage in stages:
        joint, done = stage.scores(bags), done + 1
        previous, probabilities = probabilities, softmax(joint, axis=1)
        # Clusters start nearly equal, and at first they also move little.
        if done > 10 and np.abs(probabilities - previous).max() < _TOLERANCE:
            break
    return float(np.sum(logsumexp(joint, axis=1))), done, stage


def _calibrated(
    stage: ClustererStage, sample: Bags, folds: int, trained: Callable[[Bags], ClustererStage]
) -> tuple[ClustererStage, float]:
    """No label tells whether a document is in the right cluster. In place of one, each fold of the
    sample is labelled by clusters found from the others. The mean confidence is then made equal to
    the share of documents on which those agree with the stage, which is also returned.
    """
    scores, agrees = stage.scores(sample), np.zeros(len(sample.lengths), np.bool_)
    labels, numbers = scores.argmax(axis=1), np.arange(len(agrees))
    for test in (numbers % folds == fold for fold in range(folds)):
        other = trained(sample.take(numbers[~test])).scores(sample).argmax(axis=1)
        agrees[test] = _renamed(other, labels, stage.clusters)[test] == labels[test]
    temperature = temperature_for(
        lambda t: softmax(discounted(scores, sample, _correlation(t)), axis=1).max(axis=1), agrees
    )
    return replace(stage, correlation=_correlation(temperature)), float(agrees.mean())


def _correlation(temperature: float) -> float:
    """The temperatures that are tried stand for correlations from nearly 0 up to 1."""
    return float((temperature / HOTTEST) ** 1.5)


def _renamed(clusters: Ints, labels: Ints, count: int) -> Ints:
    """Each cluster takes the label that most of its documents have."""
    table = np.bincount(clusters * count + labels, minlength=count**2).reshape(count, count)
    return np.asarray(table.argmax(axis=1)[clusters])
