"""How far to trust the linear models and the network, by sentences that neither has seen."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from partwise.data.duplicates import texts_of
from partwise.data.table import Table
from partwise.data.trees import NO_HEAD, heads_of
from partwise.neural.network import Network
from partwise.runtime import progress
from partwise.runtime.arrays import Array, Bools, Ints
from partwise.runtime.threads import ordered_map
from partwise.stages.mixing import HEADS, LABELS, RELATIONS, Mixing, takes_scores
from partwise.stages.parsing.stage import ParserStage
from partwise.stages.stage import Want
from partwise.stages.tagging.inputs import Sequences
from partwise.stages.tagging.stage import TaggerStage
from partwise.training import thresholds
from partwise.training.held_out import aside, folds_of, probes
from partwise.training.neural.fitting import NetworkData
from partwise.training.options import DecisionLog
from partwise.training.parsing.calibration import temperature_of_trees
from partwise.training.tagging.held_out import HeldOut, tested

# The network's shares of a score that are tried. Either model may also stand alone.
_SHARES = np.array([0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 0.9, 1])
# A few words cannot tell the shares apart, so one that is far from the expected share must get up
# to so many more of them right. An encoder that knows a language well enough for its tags does for
# its trees, so what is expected for those is a multiple of the share for tags.
_EXPECTED_SHARE, _FAR, _WORDS_TO_DEPART = 0.9, 0.45, 12

Weights = dict[str, tuple[float, float]]


class Probe(NamedTuple):
    """Linear stages and a network, and some sentences on which neither was trained."""

    stages: Sequence[Any]
    network: Network
    test: NetworkData

    def stage(self, kind: str, weights: Weights) -> Any:
        stage = next((each for each in self.stages if each.name == kind), None)
        return Mixing(self.network, weights).applied(stage)


class Weighed(NamedTuple):
    """The weights for a `Mixing`, and the temperatures of the sums."""

    weights: Weights
    of_labels: Sequence[float] = ()
    of_heads: float | None = None

    def calibrated(self, stage: Any) -> Any:
        if self.of_labels and takes_scores(stage):
            return replace(stage, temperatures=self.of_labels, span_temperature=None)
        if self.of_heads and isinstance(stage, ParserStage):
            attacher: Any = stage.attacher
            return replace(stage, attacher=replace(attacher, temperature=self.of_heads))
        return stage


def probes_for(
    data: NetworkData,
    refit: Callable[[Ints], Sequence[Any]],
    train: Callable[[Ints], Network],
    n_jobs: int | None,
) -> list[Probe]:
    everything = np.ones(len(data.table), np.bool_)
    folds, most = folds_of(texts_of(data.table), everything), thresholds.WORDS_FOR_TAGGER_PROBES
    splits = list(probes(folds, everything, data.table.lengths, most))
    found = []
    with progress.bar("Testing on held-out sentences", len(splits)) as advance, aside():
        networks = ordered_map(lambda split: train(split[0]), splits, n_jobs)
        for (sentences, test), network in zip(splits, networks, strict=True):
            found.append(Probe(refit(sentences), network, data.take(test)))
            advance(1)
    return found


def weighed(
    found: Sequence[Probe], given: NetworkData, base: Mixing | None, log: DecisionLog
) -> Weighed:
    """Each stage is judged on what the ones before it predict. What cannot be judged keeps the
    base's weights, or gets equal ones.
    """
    names = [LABELS] * bool(given.labels) + [HEADS, RELATIONS] * given.has_trees
    weights = dict.fromkeys(names, _pair(0.5)) | dict(base.weights if base else {})
    of_labels, of_heads, logged = [], None, len(log)

    def choose(name: str, judge: Callable[[Weights], Bools]) -> None:
        are_right = [judge(weights | {name: _pair(share)}) for share in _SHARES]
        if count := len(are_right[0]):
            accuracies, of_tags = np.mean(are_right, axis=1), weights.get(LABELS, _pair(1))[1]
            expected = _EXPECTED_SHARE * (1 if name == LABELS else of_tags)
            if base and base.weights.get(name, _pair(1))[0]:  # It has weighed the two already.
                expected = base.weights[name][1]
            best = _best(count * accuracies, expected)
            weights[name] = _pair(_SHARES[best])
            reason = (
                f"on {count:,} held-out {name} the sum gets {accuracies[best]:.1%} right, the "
                f"linear model alone {accuracies[0]:.1%}, the network alone {accuracies[-1]:.1%}"
            )
            log.take(f"share in {name}", f"{_SHARES[best]:.0%}", reason)

    with aside():
        if given.labels and found:
            choose(LABELS, lambda trial: _labels(found, trial).are_right)
            of_labels = _labels(found, weights).temperatures()
        trees = [
            (probe, _tagged(probe, weights))
            for probe in found
            if HEADS in names and probe.stage("parser", {}) and probe.test.table.has("head")
        ]
        if trees:
            choose(HEADS, lambda trial: np.concatenate([_heads(*each, trial) for each in trees]))
            parsed = [(*each, _parsed(*each, weights)) for each in trees]
            choose(RELATIONS, lambda trial: np.concatenate([_relations(*p, trial) for p in parsed]))
            parsers = [(probe.stage("parser", weights), table) for probe, table in trees]
            tests = [(parser.attacher, table, parser.roles) for parser, table in parsers]
            of_heads, _ = temperature_of_trees(tests)
    for name, share, reason in log[logged:]:
        progress.say(f"The network's {name} is {share}: {reason}.")
    return Weighed(weights, of_labels, of_heads)


def _pair(share: float) -> tuple[float, float]:
    return round(1 - float(share), 2), float(share)


def _best(right: Array, expected: float) -> int:
    """The count of right words is noisy, so each share is judged together with its neighbours."""
    smoothed = np.convolve(np.pad(right, 1, "reflect", reflect_type="odd"), [1, 2, 1], "valid") / 4
    nearness = np.exp(-(((_SHARES - expected) / _FAR) ** 2))
    return int(np.argmax(smoothed + _WORDS_TO_DEPART * nearness))


def _labels(found: Sequence[Probe], weights: Weights) -> HeldOut:
    folds = []
    for probe in found:
        stage: TaggerStage = probe.stage("tagger", weights)
        labels = [probe.test.labels.get(name) for name in stage.label_columns]
        folds.append(tested(stage, Sequences.of_table(probe.test.table), labels))
    return HeldOut(list(zip(*folds, strict=True)))


def _tagged(probe: Probe, weights: Weights) -> Table:
    table, tagger = probe.test.table, probe.stage("tagger", weights)
    if not tagger:
        return table
    return table.with_columns(tagger.predict(table, Want(checks_input=False), 1).columns)


def _parsed(probe: Probe, table: Table, weights: Weights) -> Ints:
    parser: ParserStage = probe.stage("parser", weights)
    return parser.attacher.parse(table, parser.roles, False, 1)


def _heads(probe: Probe, table: Table, weights: Weights) -> Bools:
    gold = heads_of(table)
    return np.asarray((_parsed(probe, table, weights) == gold)[gold != NO_HEAD])


def _relations(probe: Probe, table: Table, heads: Ints, weights: Weights) -> Bools:
    """Only those of the words whose head is right count."""
    parser, gold = probe.stage("parser", weights), table.columns["deprel"]
    found = parser.labeller.label(table, parser.roles, heads, np.zeros(table.size, np.bool_), 1)
    return np.asarray(found.equal(gold)[gold.known() & (heads == heads_of(table))])
