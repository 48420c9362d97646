"""The inner loops by which a policy acts, for any task.

Every random draw is a function of a stream and the step's number. So the roll-outs that compare a
state's actions use the same mixture components at the same steps (common random numbers).
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from partwise.runtime.arrays import Bools, Codes, Doubles, Floats, Ints, Keys
from partwise.runtime.errors import PartwiseError
from partwise.runtime.hashing import mix, uniform
from partwise.runtime.jit import as_python, call_exactly, kernel, subroutine
from partwise.runtime.vectors import padded
from partwise.search.policy import PackedPolicy, Policy
from partwise.search.task import FINISHED, Task

CACHED_LOSSES = 4096


class Workspace(NamedTuple):
    """One thread's buffers, for one policy. `guesses` and `log_losses` are a cache: the hash of a
    symbol with its features, and the log loss of predicting that symbol from them.
    """

    action_counts: Ints
    state: Ints
    trial: Ints
    keys: Keys
    rows: Codes
    legal: Bools
    scores: Floats
    costs: Floats
    guesses: Keys
    log_losses: Doubles

    @staticmethod
    def for_task(task: Task, longest: int) -> "Workspace":
        states, features = task.state_size(longest), task.feature_room(longest)
        width = padded(max(task.action_counts()))
        return Workspace(
            np.array(task.action_counts(), np.int64),
            np.zeros(states, np.int64),
            np.zeros(states, np.int64),
            np.zeros(features, np.uint64),
            np.zeros(features, np.int32),
            np.zeros(width, np.bool_),
            np.zeros(width, np.float32),
            np.zeros(width, np.float32),
            np.zeros(CACHED_LOSSES, np.uint64),
            np.zeros(CACHED_LOSSES),
        )


def run(
    function: Callable[..., Any],
    interpreted: bool,
    task: Task,
    examples: Ints,
    policy: Policy,
    *rest: Any,
) -> Any:
    """Call a kernel with a policy. A task or a classifier in Python needs it `interpreted`."""
    if interpreted:
        return as_python(function)(task, examples, policy.interpreted, *rest)
    return call_exactly(function, task, examples, policy.packed, *rest)


@subroutine
def stream_of(seed: int, example: int) -> np.uint64:
    # Called from Python, `mix` gives a plain integer, which may be too large to pass back.
    return np.uint64(mix(np.uint64(mix(seed, 1)), example))


@subroutine
def begin(task: Task, example: int, state: Ints) -> None:
    for cell in range(len(state)):
        state[cell] = 0
    task.start(example, state)


@subroutine
def find_legal(task: Task, example: int, state: Ints, legal: Bools) -> int:
    for action in range(len(legal)):
        legal[action] = True
    task.restrict(example, state, legal)
    count = 0
    for allowed in legal:
        count += allowed
    if count == 0:
        raise PartwiseError("the task left no legal action in a state that is not finished")
    return count


@subroutine
def consult_oracle(task: Task, example: int, state: Ints, costs: Floats) -> bool:
    for action in range(len(costs)):
        costs[action] = 0
    return task.oracle(example, state, costs)


@subroutine
def _keep_cheapest(legal: Bools, costs: Floats) -> int:
    least, count = np.inf, 0
    for action in range(len(legal)):
        if legal[action]:
            least = min(least, costs[action])
    for action in range(len(legal)):
        legal[action] &= costs[action] <= least
        count += legal[action]
    return count


@subroutine
def score_actions(
    policy: PackedPolicy, component: int, kind: int, keys: Keys, work: Workspace
) -> bool:
    """Fill `work.scores`, or return False if there is no such classifier or it learned nothing."""
    model, actions = component * len(work.action_counts) + kind, work.action_counts[kind]
    return component >= 0 and policy.score(
        model, actions, keys, work.rows[: len(keys)], work.scores
    )


@subroutine
def log_normaliser(legal: Bools, scores: Floats) -> float:
    highest, total = -np.inf, 0.0
    for action in range(len(legal)):
        if legal[action]:
            highest = max(highest, scores[action])
    for action in range(len(legal)):
        if legal[action]:
            total += math.exp(np.float32(scores[action] - highest))
    return math.log(total) + highest


@subroutine
def drawn(legal: Bools, scores: Floats, draw: float) -> tuple[int, float]:
    """An action by the softmax of the scores, and its log probability."""
    log_z, chosen = log_normaliser(legal, scores), -1
    for action in range(len(legal)):
        if legal[action] and draw >= 0:
            chosen, draw = action, draw - math.exp(np.float32(scores[action] - log_z))
    return chosen, scores[chosen] - log_z


@subroutine
def choose(
    task: Task,
    example: int,
    state: Ints,
    kind: int,
    policy: PackedPolicy,
    stream: np.uint64,
    step: int,
    obey_oracle: bool,
    work: Workspace,
) -> tuple[int, float]:
    """The policy's action and, if that is stochastic, the action's log probability.

    With `obey_oracle`, it chooses among the oracle's cheapest.
    """
    legal = work.legal[: work.action_counts[kind]]
    choices = find_legal(task, example, state, legal)
    component = -1
    if choices > 1:
        draw = uniform(stream, 2 * step)
        while draw >= policy.thresholds[component + 1]:
            component += 1
        if component < 0 or obey_oracle:
            exact = consult_oracle(task, example, state, work.costs[: len(legal)])
            choices = _keep_cheapest(legal, work.costs)
            if exact and component < 0:
                # Partial labels leave many ties, so the latest classifier breaks them, not a draw.
                component = len(policy.thresholds) - 2
    if choices > 1 and component >= 0:
        keys = work.keys[: task.features(example, state, work.keys)]
        if score_actions(policy, component, kind, keys, work):
            if policy.stochastic:
                return drawn(legal, work.scores, uniform(stream, 2 * step + 1))
            best = -1
            for action in range(len(legal)):
                if legal[action] and (best < 0 or work.scores[action] > work.scores[best]):
                    best = action
            return best, 0.0
    skip = int(uniform(stream, 2 * step + 1) * choices)
    for action in range(len(legal)):
        skip -= legal[action]
        if skip < 0:
            break
    return action, -math.log(choices) if policy.stochastic else 0.0


@kernel
def decode(
    task: Task,
    examples: Ints,
    policy: PackedPolicy,
    seed: int,
    obey_oracle: bool,
    work: Workspace,
    offsets: Ints,
    labels: Ints,
    scores: Floats | None,
) -> None:
    """Follow the policy through each example, and write its output to its span of `labels`.

    Any `scores` get a row for each step, with minus infinity for the illegal actions.
    """
    for example in examples:
        stream, step = stream_of(seed, example), 0
        begin(task, example, work.state)
        while task.decision(example, work.state) != FINISHED:
            kind = task.decision(example, work.state)
            action, _ = choose(
                task, example, work.state, kind, policy, stream, step, obey_oracle, work
            )
            if scores is not None:
                row = scores[offsets[example] + step]
                for other in range(len(row)):
                    row[other] = work.scores[other] if work.legal[other] else -np.inf
            task.apply(example, work.state, action)
            step += 1
        task.output(example, work.state, labels[offsets[example] : offsets[example + 1]])
