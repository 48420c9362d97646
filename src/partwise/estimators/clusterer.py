"""`Clusterer`: groups of documents, found without labels."""

from dataclasses import dataclass
from itertools import compress
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from scipy.special import logsumexp

from partwise.data.corpus import listed
from partwise.data.documents import Document, are_documents, is_empty
from partwise.data.results import NodeLabel, write_labels
from partwise.estimators.base import Estimator
from partwise.features.bags import Bags
from partwise.runtime import progress
from partwise.runtime.arrays import Doubles, Ints
from partwise.runtime.errors import PartwiseError, warn_of_items
from partwise.stages.clusterer import ClustererStage

if TYPE_CHECKING:
    from partwise.training.clustering.clusterer import ClustererOptions


@dataclass(kw_only=True, eq=False, repr=False)
class Clusterer(Estimator[ClustererStage]):
    """Groups documents by their words, without labels, using a mixture of multinomials.

    `X` is a list of texts, of lists of words, or of documents from `partwise.read`; or a dense or
    sparse matrix of counts. Any labels are ignored.

    Parameters:
        n_clusters: How many clusters to find.
        learner: "em" or "searn", which give the same model. "auto" is "em", the quicker.
        iterations: The most passes in each of four restarts. The likeliest result is kept.
        random_state: The seed. The same seed, data and settings give the same model.
        n_jobs: Has no effect here. Clustering uses one thread.
        verbose: Report progress, and each cluster's words, on standard error.

    After `fit`, see `labels_`, `top_words_`, `learner_` and `n_iter_`.
    """

    _stage_kind, _attributes = ClustererStage, ("learner", "n_iter", "top_words")
    _plain_text = "lines"

    n_clusters: int = 8
    learner: str = "auto"
    iterations: int | None = 50
    random_state: int | None = 0
    n_jobs: int | None = None
    verbose: bool = False

    @property
    def n_features_in_(self) -> int:
        """The number of columns in the training matrix. It is not set after training on texts."""
        if not self._trained.stage.width:
            raise AttributeError("n_features_in_")
        return int(self._trained.stage.width)

    def fit(self, X: Any, y: Any = None) -> Self:
        from partwise.training.clustering.clusterer import train_clusterer

        with (options := self._options()).running():
            self._adopt(train_clusterer(options, bags := Bags.of(X)))
            self.labels_ = self._stage.scores(bags).argmax(axis=1)
            for at, size in enumerate(np.bincount(self.labels_, minlength=self.n_clusters)):
                progress.say(f"  C{at + 1}, {size:,} documents: {' '.join(self.top_words_[at])}")
        return self

    def fit_predict(self, X: Any, y: Any = None) -> Ints:
        return np.asarray(self.fit(X).labels_)

    def predict(self, X: Any, *, confidence: bool = False) -> Any:
        """Each document's cluster, from 0; with `confidence`, (cluster, probability) pairs.

        Documents from `partwise.read` come back with a "label" (C1, C2, ...) and any "confidence".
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
            else NodeLabel(each, f"C{at + 1}", probability if confidence else None)
            for each, empty, at, probability in zip(documents, blank, clusters, best, strict=True)
        )
        return documents

    def predict_proba(self, X: Any) -> Doubles:
        """`probabilities[document, cluster]`. Words that training never saw are ignored.

        A probability estimates how likely the document is to fall into the same cluster, if the
        clusters were found again from other documents.
        """
        return self._stage.probabilities(Bags.of(X, self._stage.reads_html))

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log likelihood of a document's words, in their order."""
        if not len(scores := self._stage.scores(Bags.of(X, self._stage.reads_html))):
            raise PartwiseError("there are no documents to score")
        return float(np.mean(logsumexp(scores, axis=1)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "clusterer"
        return tags

    def _options(self) -> "ClustererOptions":
        from partwise.training.clustering.clusterer import ClustererOptions

        return ClustererOptions.of(self.get_params())
