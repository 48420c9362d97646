"""`Clusterer`: groups of documents, found without labels."""

from collections.abc import Iterator, Mapping
from itertools import compress, islice
from typing import Any, Self

import numpy as np
from scipy.special import logsumexp, softmax

from partwise.data.corpus import listed
from partwise.data.documents import Document, are_documents, is_empty
from partwise.data.model_file import require
from partwise.data.results import NodeLabel, write_labels
from partwise.estimators.base import Estimator
from partwise.estimators.mixtures import Mixtures
from partwise.estimators.notes import Notes
from partwise.features.attributes import Attributes
from partwise.features.bags import Bags
from partwise.features.naming import Strongest, are_common, largest
from partwise.linear.model import LinearModel
from partwise.runtime import progress
from partwise.runtime.arrays import Array, Doubles, Ints
from partwise.runtime.errors import PartwiseError, check_choice, warn_of_items
from partwise.search.classifier import BIAS

_MOST_CLUSTERS, _ITERATIONS, _RESTARTS, _TOP_WORDS = 1000, 50, 3, 10
# Training ends when no document's probability of a cluster moves by more than this.
_SETTLED = 1e-3


class Clusterer(Estimator):
    """A mixture of multinomials: each document draws all its words from one cluster.

    `X` is a list of texts, of lists of words, or of documents from `partwise.read`; or a dense or
    sparse matrix of counts. Any labels are ignored.

    Parameters:
        n_clusters: How many clusters to find.
        learner: "em" or "searn", which give the same model. "auto" is "em", the quicker.
        iterations: The most passes from each of three starts. The likeliest result is kept.
        random_state: The seed. The same seed, data and settings give the same model.
        n_jobs: Accepted as by every estimator. Clustering uses one thread.
        verbose: Report progress, and each cluster's words, on standard error.

    After `fit`, see `labels_`, `top_words_`, `learner_` and `n_iter_`.
    """

    _plain_text = "lines"

    def __init__(
        self,
        *,
        n_clusters: int = 8,
        learner: str = "auto",
        iterations: int | None = _ITERATIONS,
        random_state: int | None = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.learner = learner
        self.iterations = iterations
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    @property
    def n_features_in_(self) -> int:
        """The columns of the matrix that it was trained on. After texts there is no such number."""
        if not getattr(self, "_width", 0):
            raise AttributeError("n_features_in_")
        return self._width

    def fit(self, X: Any, y: Any = None) -> Self:
        check_choice("learner", self.learner, ("auto", "em", "searn"))
        self._check_whole_number("n_clusters", 2)
        self._check_shared_parameters()
        random = np.random.default_rng(self._seed())
        bags, clusters = Bags.of(X), int(self.n_clusters)
        filled = int((np.diff(bags.attributes.starts) > 0).sum())
        if clusters > min(filled, _MOST_CLUSTERS):
            raise PartwiseError(
                f"cannot find {clusters:,} clusters in {filled:,} documents with words; ask for no "
                f"more than there are documents, and at most {_MOST_CLUSTERS:,}"
            )
        mixtures = Mixtures.of(bags.attributes, clusters)
        iterates = mixtures.by_searn if self.learner == "searn" else mixtures.by_em
        with progress.shown(self.verbose):
            runs = []
            with progress.bar("Clustering", _RESTARTS) as advance:
                for _ in range(_RESTARTS):
                    runs.append(self._settle(iterates(mixtures.start(random)), bags.attributes))
                    advance(1)
            _, self.n_iter_, self._model = max(runs, key=lambda run: run[0])
            self._clusters, self._width = clusters, bags.width
            self.learner_ = "searn" if self.learner == "searn" else "em"
            self.labels_ = _joint(self._model, bags.attributes, clusters).argmax(axis=1)
            telling = _telling_words(self._model, clusters, bags)
            self._notes = Notes({"documents": filled}, telling)
            self.top_words_ = [[word for word, _ in own[:_TOP_WORDS]] for own in telling.values()]
            for at, size in enumerate(np.bincount(self.labels_, minlength=clusters)):
                progress.say(f"  C{at + 1}, {size:,} documents: {' '.join(self.top_words_[at])}")
        return self

    def fit_predict(self, X: Any, y: Any = None) -> Ints:
        return np.asarray(self.fit(X).labels_)

    def predict(self, X: Any, *, confidence: bool = False) -> Any:
        """Each document's cluster, from 0; with `confidence`, (cluster, probability) pairs.

        Documents from `partwise.read` come back with a "label" from C1 on, and a "confidence".
        """
        probabilities = self.predict_proba(X := listed(X))
        clusters, best = probabilities.argmax(axis=1), probabilities.max(axis=1).tolist()
        if not are_documents(X):
            return list(zip(clusters.tolist(), best, strict=True)) if confidence else clusters
        documents = [Document.copy_of(each, f"X[{at}]") for at, each in enumerate(X)]
        blank = [is_empty(each, each.place) for each in documents]
        places = [each.place for each in compress(documents, blank)]
        warn_of_items(places, "there is no text", "it gets no label")
        write_labels(
            NodeLabel(each, None)
            if empty
            else NodeLabel(each, f"C{at + 1}", own if confidence else None)
            for each, empty, at, own in zip(documents, blank, clusters, best, strict=True)
        )
        return documents

    def predict_proba(self, X: Any) -> Doubles:
        """`probabilities[document, cluster]`. Words that training never saw are ignored."""
        return np.asarray(softmax(self._scores(X), axis=1))

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log likelihood of a document's words, in their order."""
        if not len(scores := self._scores(X)):
            raise PartwiseError("there are no documents to score")
        return float(np.mean(logsumexp(scores, axis=1)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "clusterer"
        return tags

    def _scores(self, X: Any) -> Doubles:
        self._check_fitted()
        if (bags := Bags.of(X)).width != self._width:
            wanted = f"matrices of {self._width} columns" if self._width else "words, not matrices"
            raise PartwiseError(f"this clusterer reads {wanted}")
        return _joint(self._model, bags.attributes, self._clusters)

    def _settle(
        self, iterates: Iterator[LinearModel], bags: Attributes
    ) -> tuple[float, int, LinearModel]:
        probabilities, done = np.zeros(1), 0
        for model in islice(iterates, self.iterations or _ITERATIONS):
            joint, done = _joint(model, bags, self.n_clusters), done + 1
            previous, probabilities = probabilities, softmax(joint, axis=1)
            # Clusters start nearly equal, and at first they also move little.
            if done > 10 and np.abs(probabilities - previous).max() < _SETTLED:
                break
        return float(np.sum(logsumexp(joint, axis=1))), done, model

    def _export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        fitted = {
            "learner": self.learner_,
            "iterations": self.n_iter_,
            "width": self._width,
            "top_words": self.top_words_,
        }
        return fitted, self._model.to_arrays("words")

    def _restore(self, fitted: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
        self.top_words_, self._width = list(fitted["top_words"]), int(fitted["width"])
        self._clusters = len(self.top_words_)
        require(2 <= self._clusters <= _MOST_CLUSTERS, "clusters")
        self._model = LinearModel.from_arrays(arrays, "words", self._clusters)
        require(self._model.keys[:1].tolist() == [BIAS], "the prior")
        self.learner_, self.n_iter_ = fitted["learner"], fitted["iterations"]


def _joint(model: LinearModel, bags: Attributes, clusters: int) -> Doubles:
    """log p(cluster, document)."""
    return np.asarray(model.scores(*bags).astype(np.float64) + model.weights[0])[:, :clusters]


def _telling_words(model: LinearModel, clusters: int, bags: Bags) -> Strongest:
    """The words that add most to each cluster's divergence from the mean of the others."""
    probabilities = np.exp(model.weights[1:, :clusters].astype(np.float64))
    others = (probabilities.sum(axis=1, keepdims=True) - probabilities) / (clusters - 1)
    (starts, keys, _), words = bags.attributes, bags.words
    documents = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    is_common = np.isin(model.keys[1:], keys[are_common(keys, documents)] if words else [])
    return {
        f"C{number}": largest(own * is_common, lambda at: words[int(model.keys[1 + at])])
        for number, own in enumerate((np.sqrt(probabilities) * np.log(probabilities / others)).T, 1)
    }
