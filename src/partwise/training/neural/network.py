"""Giving trained linear stages a network: tuning it, weighing it, and any self-training."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from partwise.data.table import Table
from partwise.neural.head import EncoderHead
from partwise.neural.network import Network
from partwise.neural.vectors import Vectors
from partwise.runtime import progress
from partwise.runtime.arrays import Ints
from partwise.stages.mixing import Mixing
from partwise.training import thresholds
from partwise.training.neural.fitting import NetworkData, Schedule, fitted, head_for, novelty
from partwise.training.neural.self_training import (
    calibrated_to_teacher,
    labelled_by,
    split_raw_text,
)
from partwise.training.neural.weighing import probes_for, weighed
from partwise.training.options import DecisionLog, Options

# Tuning on few sentences forgets some of what the base knew, and an average with it forgets less.
_SHARE_OF_BASE = 0.25


class LinearStages(NamedTuple):
    """`refit` trains similar stages on some of the annotated sentences."""

    stages: Sequence[Any]
    refit: Callable[[Ints], Sequence[Any]]


def with_network(
    linear: LinearStages,
    given: NetworkData,
    raw: Table,
    vectors: Vectors,
    base: Mixing | None,
    options: Options,
    log: DecisionLog,
) -> tuple[list[Any], Mixing]:
    """The stages with their network, which starts from the `base`'s if there is one."""
    size, seed = given.table.size, options.seed
    start = head_for(given, base.network.head if base else None, seed)
    factor = novelty(start, given) if base and size else 1.0
    log.take("encoder", vectors.record.name, "the base has it" if base else "it was asked for")

    def train(sentences: Ints) -> Network:
        data = given.take(sentences)
        schedule = Schedule.for_size(data.table.size, is_new=not base).scaled(factor)
        head = fitted(start, data, schedule, seed) if size else start
        if base and size <= thresholds.WORDS_FOR_SELF_TRAINING:
            head = head.drawn_toward(start, _SHARE_OF_BASE)
        return Network(vectors, head)

    if size:
        progress.say("Weighing the network against the linear models, on held-out sentences.")
    found = weighed(probes_for(given, linear.refit, train, options.n_jobs), given, base, log)
    if size:
        progress.say(f"Training the network on {len(given.table):,} sentences.")
    mixing = Mixing(train(np.arange(len(given.table))), found.weights)
    stages = [mixing.applied(found.calibrated(each)) for each in linear.stages]
    if _uses_raw_text(raw, size, log):
        sample, aside = split_raw_text(raw)
        progress.say(f"Labelling {sample.size:,} words of raw text, and learning from those.")
        guessed = labelled_by(stages, sample, vectors.of(sample, options.n_jobs))
        head = _self_trained(mixing.network.head, guessed, given, factor, seed)
        reason = "the network has learned much of what they know from their labels"
        log.take("shares of the linear models", "halved", reason)
        halved = {name: (a / 2, b + a / 2) for name, (a, b) in mixing.weights.items()}
        mixing = Mixing(Network(vectors, head), halved)
        aside = labelled_by(stages, aside, []).table
        stages = [calibrated_to_teacher(each, mixing.applied(each), aside) for each in stages]
    vectors.forget()
    return stages, mixing


def _uses_raw_text(raw: Table, labelled: int, log: DecisionLog) -> bool:
    least = max(thresholds.RAW_WORDS_FOR_NETWORK[0], labelled)
    size = split_raw_text(raw)[0].size
    reason = f"it needs {least:,} raw words, and takes {size:,}"
    if labelled > (most := thresholds.WORDS_FOR_SELF_TRAINING):
        reason = f"it does not help beyond {most:,} annotated words"
    return bool(raw.size) and log.take("self-training", least <= size and labelled <= most, reason)


def _self_trained(
    head: EncoderHead, guessed: NetworkData, given: NetworkData, factor: float, seed: int
) -> EncoderHead:
    """Three passes over the predicted labels, and then tuning on the annotated sentences."""
    steps = max(3 * guessed.table.size // 400, 40)
    head = fitted(head, guessed, Schedule(steps, 400, 1.5e-3 * factor), seed)
    schedule = Schedule.for_size(given.table.size, is_new=False).scaled(factor)
    schedule = schedule._replace(steps=schedule.steps // 2)
    return fitted(head, given, schedule, seed) if given.table.size else head
