"""Training without labels from several starts, and choosing one by its held-out objective."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

import numpy as np

from partwise.data.duplicates import first_alike
from partwise.runtime import progress
from partwise.runtime.arrays import Bools
from partwise.runtime.threads import ordered_map
from partwise.training.held_out import aside

Model = TypeVar("Model")

_HELD_OUT = 0.1


def best_start(
    train: Callable[[int, int], tuple[Model, float]], count: int, seed: int, n_jobs: int | None
) -> tuple[Model, list[float]]:
    """The model with the lowest objective, and every start's objective.

    `train` gets each start's number and a seed for it. Starts on one thread keep checkpoints.
    """

    def quietly(start: tuple[int, int]) -> tuple[Model, float]:
        with progress.hidden() if n_jobs == 1 else aside():
            return train(*start)

    seeds, objectives = np.random.default_rng(seed).integers(2**62, size=count).tolist(), []
    for model, objective in ordered_map(quietly, enumerate(seeds), n_jobs if count > 1 else 1):
        objectives.append(objective)
        progress.say(f"  start {len(objectives)} of {count}: {objective:.4f} on held-out input")
        if len(objectives) == 1 or objective < min(objectives[:-1]):
            best = model
    return best, objectives


def held_out_input(inputs: Iterable[Hashable], seed: int) -> Bools:
    """A tenth of the different inputs, with all their copies. None, if there are fewer than two."""
    firsts = first_alike(inputs)
    distinct = np.random.default_rng(seed).permutation(np.unique(firsts))
    return np.isin(
        firsts, distinct[: min(int(np.ceil(_HELD_OUT * len(distinct))), len(distinct) - 1)]
    )
