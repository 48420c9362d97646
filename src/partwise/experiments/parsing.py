"""Table 2 and Figure 3 of Daumé (2009): parsing short sentences from few or no trees."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np

from partwise.data.table import Table
from partwise.experiments.short_sentences import Split
from partwise.stages.parsing.inputs import Attacher
from partwise.stages.parsing.valence import Valence
from partwise.tools.runs import Runs, row, spread
from partwise.training.options import DecisionLog
from partwise.training.parsing.data import Method, ParserData, heads_right
from partwise.training.parsing.options import ParserOptions
from partwise.training.parsing.plan import plan_method
from partwise.training.parsing.transitions import SearnMethod, as_published
from partwise.training.parsing.valence import first_weights, valence_parser

_WIDTHS = (40, 14, 14, 12, 14, 10)
_TREES = (5, 10, 50, 250, 1000)


class System(NamedTuple):
    """`published` is the test accuracy, and `iterations` the published count."""

    name: str
    options: dict[str, Any]
    published: str = ""
    iterations: str = ""
    supervised: bool = False
    train: Callable[[Method, ParserData], tuple[Attacher, int]] = lambda method, data: method.train(
        data
    )


def _untrained(_: Method, data: ParserData) -> tuple[Attacher, int]:
    tags = data.raw.columns[data.roles["tag"]]
    model = Valence.untrained(tags)
    weights = first_weights(model, "random", data.raw, model.codes(tags), data.seed)
    return valence_parser(model, weights), 0


def _as_published(method: Method, data: ParserData) -> tuple[Attacher, int]:
    return replace(cast(SearnMethod, method), without_trees=as_published).train(data)


def _contrastive(neighborhood: str) -> dict[str, Any]:
    return {"learner": "contrastive", "neighborhood": neighborhood}


_SEARN = {"learner": "searn", "features": "paper"}
SYSTEMS = (
    System("left-branching", {"learner": "left-branching"}),
    System("right-branching", {"learner": "right-branching"}),
    System("random, valence model", {}, "23.5 ± 1.3", train=_untrained),
    System("random, Searn's initial policy", {"learner": "random"}, "21.0 ± 0.6"),
    System("EM, random start", {"learner": "em", "init": "random"}, "23.6 ± 4.3", "63.3"),
    System("EM, harmonic start", {"learner": "em", "init": "harmonic"}, "35.2 ± 6.0", "64.1"),
    System("Viterbi EM, harmonic start", {"learner": "em", "viterbi": True}),
    System("contrastive, Length", _contrastive("length"), "33.7 ± 5.9", "173.1"),
    System("contrastive, DelOrTrans1", _contrastive("delortrans1"), "47.1 ± 5.9", "132.2"),
    System("contrastive, Trans1", _contrastive("trans1"), "49.0 ± 1.5", "173.4"),
    System(
        "Searn, the paper's context and loss", _SEARN, "45.4 ± 2.2", "27.6", train=_as_published
    ),
    System("Searn, valence and log loss", {"learner": "searn"}, "45.4 ± 2.2", "27.6"),
    System("Searn, the same with β = 1 (Viterbi)", {"learner": "searn", "beta": 1.0}),
    System("supervised valence model", {"learner": "em"}, "78.6 ± 0.8", "350.5", True),
    System("supervised Searn", _SEARN, "81.6 ± 0.4", "24.4", True),
)


def table2(split: Split, runs: Runs) -> Iterator[str]:
    yield f"{split}\nHeads right, in percent, over {runs.times} run(s). No prior is used.\n"
    yield row(("", "train", "test", "iterations", "paper: test", "iterations"), _WIDTHS)
    nothing = split.trees.take(np.arange(0))

    def run(system: System, seed: int) -> tuple[float, float, int]:
        given = (split.trees, nothing) if system.supervised else (nothing, split.raw)
        fitted = _fit(system, split, *given, seed)
        train, test = (_accuracy(fitted, split, gold) for gold in (split.trees, split.test))
        return train, test, fitted[1]

    for system in SYSTEMS:
        seeded = system.options.get("learner") in (None, "random", "searn")
        seeded |= system.options.get("init") == "random"
        repeats = runs if seeded else runs._replace(times=1)
        train, test, iterations = zip(*repeats.of(partial(run, system)), strict=True)
        ours = (spread(train), spread(test), f"{np.mean(iterations):.1f}" * any(iterations))
        yield row((system.name, *ours, system.published, system.iterations), _WIDTHS)
    if runs.times > 1:
        yield "\nA figure without ± comes from a system that draws nothing at random."


class Figure3Point(NamedTuple):
    """The accuracies of runs with `size` trees, or for the unsupervised curve, sentences."""

    curve: str
    size: int
    accuracies: list[float]
    iterations: int


def figure3(split: Split, runs: Runs) -> Iterator[Figure3Point]:
    system, nothing = System("", {"learner": "searn"}), split.trees.take(np.arange(0))

    def run(curve: str, size: int, seed: int) -> tuple[float, int]:
        pool = split.raw if curve == "unsupervised" else split.trees
        drawn = pool.take(np.random.default_rng(seed).permutation(len(pool))[:size])
        if curve == "supervised":
            fitted = _fit(System("", _SEARN), split, drawn, nothing, seed)
        else:
            given = (nothing, drawn) if curve == "unsupervised" else (drawn, split.raw)
            fitted = _fit(system, split, *given, seed)
        return _accuracy(fitted, split, split.test), fitted[1]

    for curve in ("supervised", "semi-supervised", "unsupervised"):
        most = len(split.raw if curve == "unsupervised" else split.trees)
        for size in (*(size for size in _TREES if 1.2 * size < most), most):
            accuracies, iterations = zip(*runs.of(partial(run, curve, size)), strict=True)
            yield Figure3Point(curve, size, list(accuracies), max(iterations))


def _fit(system: System, split: Split, trees: Table, raw: Table, seed: int) -> tuple[Attacher, int]:
    data = ParserData(trees, raw, split.roles, seed=seed)
    return system.train(
        plan_method(ParserOptions(**system.options), data, None, DecisionLog()), data
    )


def _accuracy(fitted: tuple[Attacher, int], split: Split, gold: Table) -> float:
    return 100 * heads_right(fitted[0], gold, split.roles, 1)
