"""Training a linear chain by any learner."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from partwise.learners.crf import OnlineCrf
from partwise.learners.learner import Learner
from partwise.learners.result import Result
from partwise.stages.tagging.chain_model import ChainModel
from partwise.training.tagging.problem import TrainingData


def train_chain(
    data: TrainingData,
    learner: Learner,
    earlier: ChainModel | None,
    seed: int,
    dev_score: Callable[[ChainModel], float] | None,
) -> tuple[ChainModel, Result, int]:
    """The model, what the learner reported, and its iterations. `earlier` is where to start."""
    labels = len(data.classes)
    if earlier:
        data = data.after(earlier.features.keys)
    weights = np.zeros((labels + len(data.keys), data.width), np.float32)
    squares = np.zeros(len(weights), np.float32)
    if earlier:
        weights[:labels, :labels] = earlier.links[:-1]
        weights[labels : labels + len(earlier.features.keys)] = earlier.features.weights
        if earlier.squares is not None:
            squares[: len(earlier.squares)] = earlier.squares
    if isinstance(learner, OnlineCrf):
        learner = replace(learner, squares=squares)
    result, iterations = learner.train(
        data.problem(data.informative()),
        weights.reshape(-1),
        seed,
        (lambda trial: dev_score(ChainModel.of(data.keys, trial, labels))) if dev_score else None,
    )
    model = replace(ChainModel.of(data.keys, result.weights, labels), squares=squares)
    return model, result, iterations
