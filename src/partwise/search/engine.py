"""Searn (Daumé, Langford and Marcu 2009), for any task and any base classifier."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from partwise.runtime import progress
from partwise.runtime.arrays import Doubles, Ints, batches
from partwise.runtime.checkpoints import Memory, checkpointed
from partwise.runtime.stopping import Patience
from partwise.runtime.threads import ordered_map
from partwise.search.acting import Workspace, run
from partwise.search.classifier import Classifier, Examples
from partwise.search.policy import Policy
from partwise.search.rollouts import OUT_OF_ROOM, Decisions, collect
from partwise.search.task import Task

# In tokens or steps. Small enough that a kernel returns, and Ctrl-C works, many times a second.
_TRAINING_BATCH = 1000
_USUAL_FEATURES = 256


class Group(NamedTuple):
    """Some of a task's examples, and how to train on them.

    `weights` has an example weight for each kind of decision. A group that is not `guided` never
    uses the reference policy: it is skipped in the first iteration, then follows learned ones only.
    `sample_weight` has a further factor for each of the task's examples.
    """

    examples: Ints
    weights: Sequence[float]
    guided: bool = True
    sample_weight: Doubles | None = None


class TrainedPolicy(NamedTuple):
    """The learned mixture, without the initial policy."""

    policy: Policy
    iterations: int


@dataclass(frozen=True)
class Engine:
    """Each iteration rolls in with the current policy, finds the cost of every action, fits one
    classifier for each kind of decision, and gives those a share `beta` of the policy.

    Costs without an oracle are the mean of `samples` roll-outs; `roll_out` explains `log_loss`
    and `stochastic`. A task that always has an oracle compiles faster with `samples=None`.
    With a `report`, the format of a dev score, each iteration gets a line of progress.
    """

    iterations: int = 10
    beta: float = 0.1
    samples: int | None = 1
    log_loss: bool = False
    patience: int = 3
    seed: int = 0
    n_jobs: int | None = 1
    stochastic: bool = False
    interpreted: bool = False
    report: str = ""

    def train(
        self,
        task: Task,
        classifiers: Sequence[Classifier],
        groups: Sequence[Group] | None = None,
        dev_score: Callable[[Policy], float] | None = None,
        description: str = "Training",
        start: Policy | None = None,
    ) -> TrainedPolicy:
        """With `dev_score`, stop after `patience` iterations without a gain, and keep the best."""
        if groups is None:
            groups = [Group(np.arange(len(task.lengths())), [1.0] * len(classifiers))]
        start = start or Policy(stochastic=self.stochastic)
        loop = partial(self._loop, task, classifiers, groups, dev_score, description, start)
        return checkpointed(loop)

    def _loop(
        self,
        task: Task,
        classifiers: Sequence[Classifier],
        groups: Sequence[Group],
        dev_score: Callable[[Policy], float] | None,
        description: str,
        start: Policy,
        memory: Memory,
    ) -> TrainedPolicy:
        lengths, random = task.lengths(), memory.generator(self.seed)
        classifiers = memory.setdefault("classifiers", classifiers)
        patience = memory.kept("patience", lambda: Patience(self.patience, self.report))
        policy, best, kept = memory.get("policies", (start, Policy(), 0))
        with progress.bar(description, self.iterations) as advance:
            advance(done := memory.get("passes", 0))
            for number in islice(memory.passes(), self.iterations - done):
                active = [group for group in groups if group.guided or policy.components]
                total = sum(lengths[group.examples].sum() for group in active)
                for group, batch, found in self._explore(task, policy, active, random):
                    for kind, classifier in enumerate(classifiers):
                        if (found.kinds == kind).any():
                            width = task.action_counts()[kind]
                            classifier.observe(_of_kind(found, kind, width, group))
                    advance(lengths[batch].sum() / max(total, 1))
                counts = task.action_counts()
                learned = [c.finish(count) for c, count in zip(classifiers, counts, strict=True)]
                policy = policy.mixed_with(learned, self.beta)
                if self.report and not dev_score:
                    progress.say(f"  iteration {number + 1} of {self.iterations}")
                if not dev_score or patience.is_best(dev_score(policy.without_reference())):
                    best, kept = policy.without_reference(), number + 1
                elif patience.is_over:
                    break
                memory["policies"] = policy, best, kept
        return TrainedPolicy(best, kept)

    def _explore(
        self,
        task: Task,
        policy: Policy,
        groups: Sequence[Group],
        random: np.random.Generator,
    ) -> Iterator[tuple[Group, Ints, Decisions]]:
        lengths, seed = task.lengths(), int(random.integers(2**62))
        for group in groups:
            acting = policy if group.guided else policy.without_reference()
            work = list(batches(random.permutation(group.examples), lengths, _TRAINING_BATCH))
            explore = partial(self.cost_sensitive_examples, task, lengths, acting, seed)
            for batch, found in zip(work, ordered_map(explore, work, self.n_jobs), strict=True):
                yield group, batch, found

    def cost_sensitive_examples(
        self, task: Task, lengths: Ints, policy: Policy, seed: int, examples: Ints
    ) -> Decisions:
        work = Workspace.for_task(task, int(lengths[examples].max()))
        room = 3 * int(lengths[examples].sum()) + 1
        usual = min(len(work.keys), _USUAL_FEATURES)
        while True:
            found = Decisions(
                np.empty(room, np.int64),
                np.empty(room, np.int64),
                np.zeros(room + 1, np.int64),
                np.empty(room * usual + len(work.keys), np.uint64),
                np.empty((room, len(work.costs)), np.float32),
            )
            rest = (seed, self.samples, self.log_loss or None, work, found)
            count = run(collect, self.interpreted, task, examples, policy, *rest)
            if count != OUT_OF_ROOM:
                sources, kinds, starts, keys, costs = found
                starts, keys = starts[: count + 1], keys[: starts[count]]
                return Decisions(sources[:count], kinds[:count], starts, keys, costs[:count])
            room *= 2


def _of_kind(found: Decisions, kind: int, actions: int, group: Group) -> Examples:
    costs, chosen = np.ascontiguousarray(found.costs[:, :actions]), found.kinds == kind
    weights = np.full(len(costs), group.weights[kind])
    if group.sample_weight is not None:
        weights *= group.sample_weight[found.sources]
    examples = Examples(found.starts, found.keys, costs, weights)
    return examples if chosen.all() else examples.take(np.flatnonzero(chosen))
