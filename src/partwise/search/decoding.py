"""A trained policy applied to a task's examples."""

import numpy as np

from partwise.runtime import progress
from partwise.runtime.arrays import Ints, batches, offsets_of
from partwise.runtime.jit import call_exactly
from partwise.runtime.threads import ordered_map
from partwise.search.policy import Policy
from partwise.search.rollouts import Workspace, decode
from partwise.search.task import Separate, Task

_DECODING_BATCH = 8000


def predict(
    task: Task | Separate,
    policy: Policy,
    obey_oracle: bool = False,
    seed: int = 0,
    n_jobs: int | None = 1,
) -> Ints:
    """The outputs of all the task's examples, end to end.

    With `obey_oracle`, whatever labels the task holds constrain the policy's choices.
    """
    lengths = task.lengths()
    offsets = offsets_of(lengths)
    labels = np.zeros(offsets[-1], np.int64)

    def run(examples: Ints) -> int:
        work = Workspace.for_task(task, int(lengths[examples].max()))
        rest = (seed, obey_oracle, work, offsets, labels)
        if isinstance(task, Separate):
            call = task.bound(decode, policy, *rest)
            for one in examples[:, None]:
                call(one, *rest)
        else:
            call_exactly(decode, task, examples, policy.packed, *rest)
        return len(examples)

    work = batches(np.arange(len(lengths)), lengths, _DECODING_BATCH)
    with progress.bar("Predicting", len(lengths)) as advance:
        for done in ordered_map(run, work, n_jobs):
            advance(done)
    return labels
