"""A mixture of multinomials by EM and by Searn, one iteration at a time.

A model has a row of log probabilities for each word, after one for the clusters' prior.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from partwise.data.labels import TokenLabels
from partwise.features.attributes import Attributes
from partwise.features.k_means import k_means, spread_centres
from partwise.features.latent import Latent
from partwise.learners.em import Em
from partwise.linear.model import LinearModel
from partwise.runtime.arrays import Array, Floats, offsets_of
from partwise.runtime.checkpoints import Memory
from partwise.runtime.errors import PartwiseError
from partwise.search.classifier import BIAS
from partwise.search.tasks.mixture import searn_iterates
from partwise.training import thresholds
from partwise.training.tagging.hmm import Multinomials
from partwise.training.tagging.problem import Indexer, TrainingData

_SMOOTHING = 0.1
# EM on long documents hardly moves from its start. With nearly equal clusters, the data decides
# where it goes.
_NOISE = 0.1
# Each start is from the best of so many runs of k-means.
_TRIES, _K_MEANS_STEPS = 4, 50
_DENSE = 0.2


@dataclass(frozen=True)
class Mixtures:
    """To EM, each document is a chain of length one: a hidden Markov model without transitions."""

    data: TrainingData

    @staticmethod
    def of(bags: Attributes, clusters: int) -> "Mixtures":
        """No document may be empty."""
        indexer = Indexer(clusters)
        indexer.add(bags)
        keys, starts, rows, values = indexer.finish()
        count = len(starts) - 1
        documents = TokenLabels.unknown(count), np.arange(count + 1), np.ones(count)
        keys = np.append(BIAS, keys)
        return Mixtures(
            TrainingData(range(clusters), *documents, keys, starts, rows, values).with_start()
        )

    def start(self, random: np.random.Generator, noise: float = _NOISE) -> LinearModel:
        """Nearly equal clusters."""
        data, clusters = self.data, len(self.data.classes)
        totals = np.bincount(data.columns, data.values if len(data.values) else None) / clusters
        factors = 1 + noise * random.random((len(totals), data.width))
        return self._estimated(totals[:, None] * factors)

    def starts(self, random: np.random.Generator, count: int) -> Iterator[LinearModel]:
        """From k-means on latent features, which see that different words mean the same.

        Those ignore how often a word occurs in a document. So if documents have much of the
        vocabulary, every other start is from nearly equal clusters; and if they are too few for
        latent features, all starts are.
        """
        data, clusters = self.data, len(self.data.classes)
        values = data.values if len(data.values) else np.ones(len(data.rows), np.float32)
        counts = sparse.csr_array((values, data.columns, data.starts), copy=True)
        counts = counts[random.permutation(counts.shape[0])[: thresholds.DOCUMENTS_TO_CLUSTER]]
        counts.sum_duplicates()
        words = sparse.csr_array(counts[:, 1:])
        vectors = Latent.fit(words, int(random.integers(2**31))).vectors(words)
        weights, is_dense = np.ones(len(vectors)), words.nnz > _DENSE * np.prod(words.shape)
        for number in range(count):
            if not vectors.size or (is_dense and number % 2):
                yield self.start(random)
                continue
            centres = (spread_centres(vectors, weights, clusters, random) for _ in range(_TRIES))
            runs = (k_means(vectors, weights, each, _K_MEANS_STEPS) for each in centres)
            _, labels = max(runs, key=lambda run: run[0])
            yield self._estimated(counts.T @ np.eye(data.width, dtype=np.float32)[labels])

    def by_em(self, start: LinearModel) -> Iterator[LinearModel]:
        data, family = self.data, self._family
        weights = family.estimate(np.zeros((family.states + len(data.keys)) * data.width, "f4"))
        weights[family.states * data.width :] = start.weights.reshape(-1)
        em = Em(tolerance=-np.inf, estimate=family.estimate, log_prior=family.log_prior)
        problem = data.problem(data.offsets[:-1])
        passes = em.passes(problem, weights, np.random.default_rng(0), Memory())
        return (self._model(checkpoint().weights) for checkpoint in passes)

    def by_searn(self, start: LinearModel) -> Iterator[LinearModel]:
        data = self.data
        if (data.values % 1).any():
            raise PartwiseError("the learner searn needs whole counts of words; use em")
        counts = data.values.astype(np.int64) if len(data.values) else np.ones_like(data.rows)
        starts, keys = offsets_of(counts)[data.starts], np.repeat(data.keys[data.columns], counts)
        return searn_iterates(starts, keys, start, len(data.classes), _SMOOTHING)

    @property
    def _family(self) -> Multinomials:
        return Multinomials(len(self.data.classes), _SMOOTHING)

    def _estimated(self, counts: Array) -> LinearModel:
        """From `counts[word, cluster]`. The prior's counts come first, as those of a word."""
        transitions = np.zeros((len(self.data.classes), self.data.width))
        every = np.vstack([transitions, counts]).astype(np.float32)
        return self._model(self._family.estimate(every))

    def _model(self, weights: Floats) -> LinearModel:
        clusters = len(self.data.classes)
        rows = weights.reshape(-1, self.data.width)[clusters:, :clusters]
        return LinearModel.of(self.data.keys, rows, threshold=-1.0)
