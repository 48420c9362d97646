"""Calibrating a parser's confidences by a temperature."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from partwise.data.duplicates import texts_of
from partwise.data.table import Table
from partwise.data.trees import NO_HEAD, heads_of
from partwise.runtime.arrays import Array
from partwise.stages.parsing.graph import Analysis, GraphParser
from partwise.stages.parsing.inputs import Roles
from partwise.training import thresholds
from partwise.training.held_out import aside, folds_of, probes, temperature_for
from partwise.training.options import DecisionLog
from partwise.training.parsing.data import Method, ParserData


def held_out_temperature(method: Method, data: ParserData, decisions: DecisionLog) -> float:
    """The last copy of each tree is tested on, since it is like the input that the parser will get.

    The parsers that are trained for this do without raw text, which would cost most of their time.
    """
    copies = data.copies
    originals = data.trees.take(np.arange(0, len(data.trees), copies))
    everything, nothing = np.ones(len(originals), np.bool_), data.raw.take(np.arange(0))
    method, data = replace(method, raw=nothing), data._replace(raw=nothing, dev=None)
    tests = []
    with aside():
        folds = folds_of(texts_of(originals), everything)
        for train, test in probes(
            folds, everything, originals.lengths, thresholds.WORDS_FOR_PARSER_PROBES
        ):
            trees = data.trees.take((copies * train[:, None] + np.arange(copies)).reshape(-1))
            parser, _ = method.train(data._replace(trees=trees))
            assert isinstance(parser, GraphParser)
            tests.append((parser, data.trees.take(copies * test + copies - 1), data.roles))
        temperature, count = temperature_of_trees(tests)
    decisions.take_temperatures([temperature], count)
    return temperature


def temperature_of_trees(tests: Sequence[tuple[GraphParser, Table, Roles]]) -> tuple[float, int]:
    """From parsers with trees that they have not seen; and the number of heads in those."""
    analyses: list[Analysis] = []
    found, golds = [], [np.zeros(0, np.int64)]
    for parser, table, roles in tests:
        analyses += parser.analyses(table, roles, 1)
        heads = parser.parse(table, roles, False, 1)
        found += [heads[start:stop] for start, stop in table.bounds()]
        golds.append(heads_of(table))
    gold = np.concatenate(golds)
    is_right = (np.concatenate([gold[:0], *found]) == gold)[gold != NO_HEAD]

    def confidences(temperature: float) -> Array:
        each = (a.confidences(heads, temperature) for a, heads in zip(analyses, found, strict=True))
        return np.asarray(np.concatenate(list(each))[gold != NO_HEAD])

    return temperature_for(confidences, is_right), len(is_right)
