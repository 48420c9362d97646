"""A trained policy applied to a task's examples."""

import numpy as np

from partwise.runtime import progress
from partwise.runtime.arrays import Floats, Ints, offsets_of, runs
from partwise.search.acting import Workspace, decode, run
from partwise.search.policy import Policy
from partwise.search.rollouts import total_loss
from partwise.search.task import Task

_DECODING_BATCH, _DRAWS = 8000, 4


def predict(
    task: Task,
    policy: Policy,
    obey_oracle: bool = False,
    seed: int = 0,
    n_jobs: int | None = 1,
    *,
    interpreted: bool = False,
    scores: Floats | None = None,
) -> Ints:
    """The outputs of all the task's examples, end to end.

    With `obey_oracle`, whatever labels the task holds constrain the policy's choices. A task that
    has an output for each step can have its actions' `scores` filled in too.
    """
    lengths = task.lengths()
    offsets = offsets_of(lengths)
    labels = np.zeros(offsets[-1], np.int64)

    def of_batch(some: slice) -> None:
        examples = np.arange(some.start, some.stop - 1)
        work = Workspace.for_task(task, int(lengths[examples].max()))
        rest = (seed, obey_oracle, work, offsets, labels, scores)
        run(decode, interpreted, task, examples, policy, *rest)

    list(progress.mapped("Predicting", of_batch, list(runs(offsets, _DECODING_BATCH)), n_jobs))
    return labels


def log_loss_of(task: Task, policy: Policy, examples: Ints, interpreted: bool = False) -> float:
    """The objective of a task that predicts itself, summed over the examples.

    It is the mean of a few roll-outs, whose seeds are fixed so all policies get the same draws.
    """
    work = Workspace.for_task(task, int(task.lengths()[examples].max()))
    seeds = range(_DRAWS)
    totals = [run(total_loss, interpreted, task, examples, policy, s, True, work) for s in seeds]
    return float(np.mean(totals))
