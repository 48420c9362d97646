"""Which learner a tagger gets, and what it is trained on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from partwise.data.labels import Label, TokenLabels
from partwise.estimators.tagging.chain_model import ChainModel, train_chain
from partwise.estimators.tagging.decoding import BATCH, Model
from partwise.estimators.tagging.greedy import train_greedy
from partwise.estimators.tagging.hmm import train_hmm
from partwise.estimators.tagging.inputs import Reading, Sequences
from partwise.estimators.tagging.problem import Indexer, TrainingData
from partwise.learners.crf import BatchCrf, OnlineCrf
from partwise.learners.cutting_plane import CuttingPlane
from partwise.learners.learner import Learner, Result
from partwise.learners.m3n import M3N
from partwise.learners.mira import Mira
from partwise.learners.perceptron import Perceptron
from partwise.runtime.arrays import Doubles, offsets_of, runs
from partwise.runtime.errors import PartwiseError
from partwise.search.engine import Searn

MOST_LABELS = 2000


@dataclass(frozen=True)
class Generative:
    iterations: int = 30


Trainer = Learner | Searn | Generative

LEARNERS: dict[str, Trainer] = {
    "crf": OnlineCrf(rate=0.4, cost=3.0),
    "perceptron": Perceptron(),
    "mira": Mira(),
    "ssvm": CuttingPlane(),
    "m3n": M3N(),
    "searn": Searn(iterations=6, beta=1.0, samples=None),
    "em": Generative(),
}
LBFGS = BatchCrf()


def default(name: str, tokens: int) -> Trainer:
    """AdaGrad needs about as many steps on a small corpus as on a large one."""
    if name != "crf":
        return LEARNERS[name]
    return replace(LEARNERS[name], iterations=min(max(900_000 // (tokens + 1), 4), 20))


def training_data(
    inputs: Sequence[Sequences],
    reading: Reading,
    labels: TokenLabels,
    classes: Sequence[Label],
    sample_weight: Doubles,
    keep_zeros: bool = False,
) -> TrainingData:
    """`labels` and `sample_weight` belong to the first input. The others are raw text."""
    if len(classes) > MOST_LABELS:
        raise PartwiseError(
            f"{inputs[0].name}: there are {len(classes):,} different labels, and a tagger takes "
            f"at most {MOST_LABELS:,}; check that the label column is the right one"
        )
    indexer = Indexer()
    for given in inputs:
        extract = reading.extractor(given, keep_zeros)
        for run in runs(given.offsets, 5 * BATCH):
            indexer.add(extract(run))
    offsets = offsets_of(np.concatenate([np.diff(given.offsets) for given in inputs]))
    return TrainingData(
        classes,
        labels.followed_by_unknown(int(offsets[-1]) - inputs[0].size),
        offsets,
        np.append(sample_weight, np.ones(len(offsets) - 1 - len(sample_weight))),
        *indexer.finish(),
    )


def train(
    trainer: Trainer,
    data: TrainingData,
    earlier: ChainModel | None,
    seed: int,
    dev_score: Callable[[Model], float] | None,
) -> tuple[Model, Result | None, int]:
    if isinstance(trainer, Searn):
        model, iterations = train_greedy(data, replace(trainer, seed=seed), dev_score)
        return model, None, iterations
    if isinstance(trainer, Generative):
        return train_hmm(data, trainer.iterations, seed, dev_score)
    return train_chain(data, trainer, earlier, seed, dev_score)


def checked_weights(sample_weight: Any, sentences: int) -> Doubles:
    try:
        weights = np.asarray(np.ones(sentences) if sample_weight is None else sample_weight, float)
    except (TypeError, ValueError) as error:
        raise PartwiseError("sample_weight must have one number for each sentence") from error
    if weights.shape != (sentences,):
        raise PartwiseError(
            f"sample_weight must have one number for each of the {sentences:,} sentences; "
            f"got shape {weights.shape}"
        )
    if (faulty := ~((weights >= 0) & (weights <= 1e6))).any():
        at = int(faulty.argmax())
        raise PartwiseError(f"sample_weight[{at}] is {weights[at]}; a weight is from 0 to 1e6")
    return weights
