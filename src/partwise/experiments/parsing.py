"""Table 2 and Figure 3 of Daumé (2009): parsing short sentences from few or no trees."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np

from partwise.data.table import Table
from partwise.experiments.rows import Line, Row, figures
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
_CURVE_WIDTHS = (36, 11, 14, 10)
_TREES = (5, 10, 50, 250, 1000)


def _as_planned(method: Method, data: ParserData) -> tuple[Attacher, int]:
    return method.train(data)


class System(NamedTuple):
    """`published` is the test accuracy, and `iterations` the published count."""

    name: str
    options: dict[str, Any]
    published: str = ""
    iterations: str = ""
    supervised: bool = False
    train: Callable[[Method, ParserData], tuple[Attacher, int]] = _as_planned


def _untrained(_: Method, data: ParserData) -> tuple[Attacher, int]:
    tags = data.raw.columns[data.roles["tag"]]
    model = Valence.untrained(tags)
    weights = first_weights(model, "random", data.raw, model.codes(tags), data.seed)
    return valence_parser(model, weights), 0


def _as_published(method: Method, data: ParserData) -> tuple[Attacher, int]:
    return replace(cast(SearnMethod, method), without_trees=as_published).train(data)


def _contrastive(name: str, published: str, iterations: str) -> tuple[System, System]:
    """The paper's figures are means over single random starts."""
    options = {"learner": "contrastive", "neighborhood": name.lower()}
    return (
        System(f"{name}, a random start", options | {"init": "random"}, published, iterations),
        System(f"{name}, the best of 3 starts", options, published),
    )


_SEARN = {"learner": "searn", "features": "paper"}
_ONE_START = {"learner": "searn", "restarts": 1}
_PUBLISHED_SEARN = System(
    "Searn, the paper's context and loss", _ONE_START, "45.4 ± 2.2", "27.6", train=_as_published
)
_VALENCE_SEARN = System("Searn, valence and log loss", _ONE_START, "45.4 ± 2.2", "27.6")
SYSTEMS = (
    System("left-branching", {"learner": "left-branching"}),
    System("right-branching", {"learner": "right-branching"}),
    System("random, valence model", {}, "23.5 ± 1.3", train=_untrained),
    System("random, Searn's initial policy", {"learner": "random"}, "21.0 ± 0.6"),
    System("EM, random start", {"learner": "em", "init": "random"}, "23.6 ± 4.3", "63.3"),
    System("EM, harmonic start", {"learner": "em", "init": "harmonic"}, "35.2 ± 6.0", "64.1"),
    System("Viterbi EM, harmonic start", {"learner": "em", "viterbi": True}),
    _PUBLISHED_SEARN,
    _VALENCE_SEARN,
    System("Searn, the best of 8 such starts", {"learner": "searn"}, "45.4 ± 2.2"),
    System("Searn, one start with β = 1 (Viterbi)", _ONE_START | {"beta": 1.0}),
    System("supervised valence model", {"learner": "em"}, "78.6 ± 0.8", "350.5", True),
    System("supervised Searn", _SEARN, "81.6 ± 0.4", "24.4", True),
    *_contrastive("Length", "33.7 ± 5.9", "173.1"),
    *_contrastive("Trans1", "49.0 ± 1.5", "173.4"),
    *_contrastive("DelOrTrans1", "47.1 ± 5.9", "132.2"),
)
# The system of each curve, and whether it gets trees and raw text.
_CURVES = {
    "supervised": (System("", _SEARN), True, False),
    "semi-supervised": (System("", {"learner": "searn"}), True, True),
    "unsupervised": (_VALENCE_SEARN, False, True),
    "unsupervised, the paper's context": (_PUBLISHED_SEARN, False, True),
}


def table2(split: Split, runs: Runs) -> Iterator[Line]:
    yield _heading(split, runs)
    yield row(("", "train", "test", "iterations", "paper: test", "iterations"), _WIDTHS)
    nothing = split.trees.take(np.arange(0))

    def run(system: System, seed: int) -> tuple[float, float, int]:
        given = (split.trees, nothing) if system.supervised else (nothing, split.raw)
        fitted = _fit(system, split, *given, seed)
        train, test = (_accuracy(fitted, split, gold) for gold in (split.trees, split.test))
        return train, test, fitted[1]

    for system in SYSTEMS:
        seeded = system.options.get("learner") in (None, "random", "searn", "contrastive")
        seeded |= system.options.get("init") == "random"
        repeats = runs if seeded else runs._replace(times=1)
        train, test, iterations = zip(*repeats.of(partial(run, system)), strict=True)
        ours = (spread(train), spread(test), f"{np.mean(iterations):.1f}" * any(iterations))
        data = {"system": system.name, "train": figures(train), "test": figures(test)}
        published = float(system.published.split()[0]) if system.published else None
        yield Row(
            row((system.name, *ours, system.published, system.iterations), _WIDTHS),
            data | {"iterations": float(np.mean(iterations)), "published": published},
        )
    yield "\nLength, Trans1 and DelOrTrans1 are the neighbourhoods of contrastive estimation."
    if runs.times > 1:
        yield "A figure without ± comes from a system that draws nothing at random."


def figure3(split: Split, runs: Runs) -> Iterator[Line]:
    """A point's size is its number of trees, or on an unsupervised curve, of sentences."""
    yield _heading(split, runs)
    yield row(("", "sentences", "test", "iterations"), _CURVE_WIDTHS)
    nothing = split.trees.take(np.arange(0))

    def run(curve: str, size: int, seed: int) -> tuple[float, int]:
        system, has_trees, has_raw = _CURVES[curve]
        pool = split.trees if has_trees else split.raw
        drawn = pool.take(np.random.default_rng(seed).permutation(len(pool))[:size])
        given = (drawn, split.raw if has_raw else nothing) if has_trees else (nothing, drawn)
        fitted = _fit(system, split, *given, seed)
        return _accuracy(fitted, split, split.test), fitted[1]

    for curve, (_, has_trees, _) in _CURVES.items():
        most = len(split.trees if has_trees else split.raw)
        for size in (*(size for size in _TREES if 1.2 * size < most), most):
            test, iterations = zip(*runs.of(partial(run, curve, size)), strict=True)
            yield Row(
                row((curve, size, spread(test), max(iterations)), _CURVE_WIDTHS),
                {
                    "curve": curve,
                    "size": size,
                    "test": figures(test),
                    "iterations": max(iterations),
                },
            )
    yield (
        "\nPublished: semi-supervised is over 70 with 5 trees, and supervised catches up at about "
        "250.\nWith all of WSJ10, supervised is 81.6 and unsupervised 45.4."
    )


def _heading(split: Split, runs: Runs) -> str:
    return f"{split}\nHeads right, in percent, over {runs.times} run(s). No prior is used.\n"


def _fit(system: System, split: Split, trees: Table, raw: Table, seed: int) -> tuple[Attacher, int]:
    data = ParserData(trees, raw, split.roles, seed=seed)
    return system.train(
        plan_method(ParserOptions(**system.options), data, None, DecisionLog()), data
    )


def _accuracy(fitted: tuple[Attacher, int], split: Split, gold: Table) -> float:
    return 100 * heads_right(fitted[0], gold, split.roles, 1)
