"""Section 4 of Daumé (2009): on a mixture of multinomials, Searn's iterates are EM's."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from partwise.experiments.rows import Line, Row
from partwise.features.bags import Bags
from partwise.linear.model import LinearModel
from partwise.runtime.arrays import Doubles
from partwise.tools.runs import Runs, row
from partwise.training.clustering.mixtures import Mixtures

_DOCUMENTS, _LENGTH, _WORDS, _CLUSTERS, _ITERATIONS = 200, 30, 50, 4, 10
_WIDTHS = (11, 32, 22)


def em_equivalence(runs: Runs) -> Iterator[Line]:
    yield (
        f"{runs.times} synthetic corpora of {_DOCUMENTS} documents in {_CLUSTERS} clusters. The "
        "largest change in any probability:\n"
    )
    yield row(("iteration", "from EM's last iterate to this", "from EM's to Searn's"), _WIDTHS)
    for iteration, changes in enumerate(np.max(runs.of(differences), axis=0).tolist(), 1):
        data = {"iteration": iteration, "em_step": changes[0], "gap_to_searn": changes[1]}
        yield Row(row((iteration, *(f"{change:.1e}" for change in changes)), _WIDTHS), data)
    yield "\nPublished: no difference. Weights are float32, and iterations magnify their rounding."


def differences(seed: int) -> list[tuple[float, float]]:
    random = np.random.default_rng(seed)
    topics = random.dirichlet(np.full(_WORDS, 0.5), _CLUSTERS)
    counts = random.multinomial(_LENGTH, topics[random.integers(_CLUSTERS, size=_DOCUMENTS)])
    mixtures = Mixtures.of(Bags.of(counts).attributes, _CLUSTERS)
    start = mixtures.start(random, noise=3.0)
    em, searn = (
        np.array([_probabilities(model) for model in (start, *islice(way(start), _ITERATIONS))])
        for way in (mixtures.by_em, mixtures.by_searn)
    )
    steps, gaps = (np.abs(each).max(axis=(1, 2)) for each in (em[1:] - em[:-1], (em - searn)[1:]))
    return list(zip(steps, gaps, strict=True))


def _probabilities(model: LinearModel) -> Doubles:
    return np.exp(model.weights[np.argsort(model.keys), :_CLUSTERS].astype(np.float64))
