"""Cost-sensitive multinomial naive Bayes."""

import numpy as np

from partwise.linear.index import FeatureIndex
from partwise.linear.model import LinearModel
from partwise.linear.sites import ALL_ONES, Sites
from partwise.runtime.vectors import padded
from partwise.search.classifier import BIAS, BatchClassifier, Examples


class NaiveBayes(BatchClassifier):
    """Feature counts are weighted by the examples' `targets`. `BIAS` holds the class prior.

    `smoothing` is added to every count. `tilted` multiplies the targets by the previous prior,
    which makes them a posterior when the costs are log losses.
    """

    def __init__(self, temperature: float = 0.0, smoothing: float = 0.1, tilted: bool = False):
        super().__init__()
        self.temperature, self.smoothing, self.tilted = temperature, smoothing, tilted
        self.log_prior = np.zeros(1)

    def fit(self, examples: Examples) -> LinearModel:
        actions, index = examples.costs.shape[1], FeatureIndex()
        index.add(np.array([BIAS]))
        targets = np.zeros((len(examples.costs), padded(actions)), np.float32)
        targets[:, :actions] = examples.targets(self.temperature, self.log_prior * self.tilted)
        sites = Sites(targets.shape[1], 0, examples.starts, index.add(examples.keys), ALL_ONES)
        sums = np.zeros((index.size, sites.width), np.float32)
        sites.add(sums.reshape(-1), targets.reshape(-1), 1.0)
        counts = sums[:, :actions].astype(np.float64) + self.smoothing
        counts[0] /= counts[0].sum()
        counts[1:] /= counts[1:].sum(axis=0)
        self.log_prior = np.log(counts[0])
        return LinearModel.of(index.keys, np.log(counts), threshold=-1.0)
