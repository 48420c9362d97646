"""Table 1 of Daumé (2009): hidden states of synthetic Markov data, learned without labels."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from partwise.estimators.tagger import Tagger
from partwise.experiments.rows import Line, Row, figures
from partwise.metrics.clustering import clustering_scores
from partwise.runtime.arrays import Doubles, Ints, first_items, offsets_of
from partwise.runtime.hashing import hash_text
from partwise.search.decoding import predict
from partwise.search.engine import Engine
from partwise.search.policy import Policy
from partwise.search.predict_self import predict_self
from partwise.search.recipes import base_classifiers
from partwise.search.tasks.sequence import LabelContext, SequenceLabelling
from partwise.structures.chain.chain import Chain
from partwise.tools.runs import Runs, row, spread

# By order and states: the truth, EM, Searn with naive Bayes, and with logistic regression.
_PUBLISHED = {
    (1, 2): (0.227, 0.275, 0.287, 0.276),
    (1, 5): (0.687, 0.678, 0.688, 0.672),
    (1, 10): (0.806, 0.762, 0.771, 0.755),
    (2, 2): (0.294, 0.396, 0.408, 0.271),
    (2, 5): (0.651, 0.695, 0.710, 0.633),
    (2, 10): (0.815, 0.764, 0.771, 0.705),
}
_SYMBOLS, _ITERATIONS, _SAMPLES = 10, 10, 2
_WIDTHS = (7, 8, 15, 23, 23, 23, 23)


class Setting(NamedTuple):
    """Each probability is a uniform draw raised to the power `sharpness`, and then normalised."""

    sequences: int
    mean_length: int
    sharpness: int


_PAPER, _LEARNABLE = Setting(5, 40, 1), Setting(100, 10, 12)


class Sample(NamedTuple):
    """`links` is the first-order model nearest to the true one."""

    offsets: Ints
    states: Ints
    symbols: Ints
    links: Doubles
    emissions: Doubles


def table1(runs: Runs) -> Iterator[Line]:
    yield f"Error after many-to-one matching, over {runs.times} data sets. Published in brackets."
    titles = ("order", "states", "random labels", "truth", "EM", "Searn-NB", "Searn-LR")
    for setting, title in (
        (_PAPER, "The paper's setting: 5 sequences of about 40 symbols."),
        (_LEARNABLE, "With more to learn: 100 sequences of about 10 symbols, and peaked models."),
    ):
        yield f"\n{title}\n{row(titles, _WIDTHS)}"
        for (order, states), published in _PUBLISHED.items():
            errors = np.transpose(runs.of(partial(_errors, setting, order, states))).tolist()
            cells = [spread(each, 3) for each in errors]
            data: dict[str, Any] = {
                "sequences": setting.sequences,
                "order": order,
                "states": states,
            }
            data["errors"] = dict(zip(titles[2:], map(figures, errors), strict=True))
            if setting == _PAPER:
                data["published"] = dict(zip(titles[3:], published, strict=True))
                cells[1:] = [f"{c} ({p:.3f})" for c, p in zip(cells[1:], published, strict=True)]
            yield Row(row((order, states, *cells), _WIDTHS), data)
    yield f"\nSearn runs {_ITERATIONS} iterations with {_SAMPLES} samples, and EM up to 100."


def _errors(setting: Setting, order: int, states: int, seed: int) -> list[float]:
    random = np.random.default_rng([seed, order, states])
    data = _draw(setting, order, states, random)
    sequences = np.split(data.symbols, data.offsets[1:-1])
    truth = [
        Chain(np.log(data.emissions.T[each]), np.log(data.links)).marginals().labels.argmax(axis=1)
        for each in sequences
    ]
    words = [list(map(str, each)) for each in sequences]
    em = Tagger(learner="em", init="random", iterations=100, templates="word[0]", n_classes=states)
    tags = em.set_params(random_state=seed, n_jobs=1).fit(words).predict(words)
    guesses = [
        random.integers(states, size=len(data.states)),
        np.concatenate(truth),
        np.unique(np.concatenate(tags), return_inverse=True)[1],
        _by_searn(data, states, "naive-bayes", (0,), seed),
        _by_searn(data, states, "logistic", (-1, 0, 1), seed),
    ]
    return [1 - clustering_scores(data.states, guess)["many_to_one"] for guess in guesses]


def _draw(setting: Setting, order: int, states: int, random: np.random.Generator) -> Sample:
    def distributions(*shape: int) -> Doubles:
        draws = random.random(shape) ** setting.sharpness + 1e-12
        return np.asarray(draws / draws.sum(axis=-1, keepdims=True))

    # The history of a first state is `states`, which is no state.
    links = distributions(*[states + 1] * order, states)
    emissions, path = distributions(states, _SYMBOLS), []
    lengths = np.maximum(random.poisson(setting.mean_length, setting.sequences), 1)
    for length in lengths:
        history = [states] * order
        for _ in range(length):
            history.append(int(random.choice(states, p=links[tuple(history[-order:])])))
        path += history[order:]
    symbols = np.array([random.choice(_SYMBOLS, p=emissions[state]) for state in path])
    nearest = (links if order == 1 else links[:states].mean(axis=0))[:states]
    return Sample(offsets_of(lengths), np.array(path), symbols, nearest, emissions)


def _by_searn(
    data: Sample, states: int, classifier: str, window: tuple[int, ...], seed: int
) -> Ints:
    size, first = len(data.symbols), first_items(data.offsets)
    edges = {-1: first, 0: np.zeros(size, np.bool_), 1: np.roll(first, -1)}
    seen = [np.where(edges[at], -1, np.roll(data.symbols, -at)) for at in window]
    keys = hash_text(f"{at} {each[t]}" for t in range(size) for at, each in enumerate(seen))
    task = SequenceLabelling(
        np.arange(size + 1) * len(window),
        keys,
        data.offsets,
        np.zeros(size, np.int64),
        np.ones((1, states), np.bool_),
        np.zeros(len(data.offsets) - 1, np.bool_),
        np.ones((size, states), np.bool_),
        np.ones((states, states), np.bool_),
        order=1,
    )
    trained = Engine(_ITERATIONS, 0.5, _SAMPLES, log_loss=True, seed=seed).train(
        predict_self(task, LabelContext(), data.symbols, data.offsets),
        base_classifiers(classifier, True, seed),
    )
    return predict(task, Policy.of(trained.policy.latest[:1]))
