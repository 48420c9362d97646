"""The inner loops of Searn's training: rolling out, and making cost-sensitive examples."""

import math
from typing import Any, NamedTuple, cast

import numpy as np

from partwise.runtime.arrays import Floats, Ints, Keys
from partwise.runtime.hashing import mix, uniform
from partwise.runtime.jit import kernel, subroutine
from partwise.search.acting import (
    CACHED_LOSSES,
    Workspace,
    begin,
    choose,
    consult_oracle,
    drawn,
    find_legal,
    log_normaliser,
    score_actions,
    stream_of,
)
from partwise.search.policy import PackedPolicy
from partwise.search.task import FINISHED, Task

OUT_OF_ROOM = -1
# For `obey_oracle`. Numba would compile `choose` a second time for a literal False.
_IGNORE_ORACLE = cast(bool, np.False_)


class Decisions(NamedTuple):
    """Cost-sensitive examples. Number i has the features `keys[starts[i] : starts[i + 1]]` and the
    costs `costs[i]`, of which the least is 0 and those of illegal actions are infinite. It
    arose in the task's example `sources[i]`.
    """

    sources: Ints
    kinds: Ints
    starts: Ints
    keys: Keys
    costs: Floats


@subroutine
def _oracle_log_loss(
    task: Any, example: int, state: Ints, kind: int, policy: PackedPolicy, work: Workspace
) -> tuple[int, float]:
    """The oracle's action and its log loss under the latest classifier; -1 if there is none.

    Roll-outs guess the same symbols from the same features again and again, and each guess scores
    the whole vocabulary. So those losses are cached.
    """
    legal, right = work.legal[: work.action_counts[kind]], task.symbol(example, state)
    is_symbol = right >= 0
    if not (is_symbol or consult_oracle(task, example, state, work.costs[: len(legal)])):
        return -1, 0.0
    keys = work.keys[: task.features(example, state, work.keys)]
    guess = np.uint64(right + 1)
    for key in keys:
        guess = np.uint64(mix(guess, key))
    place = guess % np.uint64(CACHED_LOSSES)
    if is_symbol and work.guesses[place] == guess:
        return right, work.log_losses[place]
    choices = find_legal(task, example, state, legal)
    for action in range(0 if is_symbol else len(legal)):
        if legal[action] and (right < 0 or work.costs[action] < work.costs[right]):
            right = action
    log_loss = math.log(choices) if policy.stochastic else 0.0
    if score_actions(policy, len(policy.thresholds) - 2, kind, keys, work):
        log_loss = log_normaliser(legal, work.scores) - work.scores[right]
    if is_symbol:
        work.guesses[place], work.log_losses[place] = guess, log_loss
    return right, log_loss


@subroutine
def roll_out(
    task: Task,
    example: int,
    state: Ints,
    policy: PackedPolicy,
    stream: np.uint64,
    step: int,
    log_loss: bool | None,
    work: Workspace,
) -> float:
    """Follow the policy from `state` to the end, and return the loss.

    Unless `log_loss` is None, the task predicts itself, and a decision that has an oracle is not
    left to the policy. The oracle's action is taken, and its negative log probability under the
    latest classifier is added to the loss.

    A stochastic policy adds its own actions' log probabilities. With a prior over actions, the
    expected loss is then the variational bound on the input's negative log likelihood.
    """
    loss = 0.0
    while task.decision(example, state) != FINISHED:
        kind = task.decision(example, state)
        action, cost = -1, 0.0
        if log_loss is not None:
            action, cost = _oracle_log_loss(task, example, state, kind, policy, work)
        if action < 0:
            action, cost = choose(
                task, example, state, kind, policy, stream, step, _IGNORE_ORACLE, work
            )
        task.apply(example, state, action)
        loss += cost
        step += 1
    return loss + task.loss(example, state)


@subroutine
def _find_costs(
    task: Task,
    example: int,
    kind: int,
    policy: PackedPolicy,
    stream: np.uint64,
    step: int,
    samples: int | None,
    log_loss: bool | None,
    work: Workspace,
    costs: Floats,
) -> bool:
    """Write the regret of each action in `work.state`. Returns whether any is positive."""
    legal = work.legal[: work.action_counts[kind]]
    if find_legal(task, example, work.state, legal) == 1:
        return False
    exact = consult_oracle(task, example, work.state, work.costs[: len(legal)])
    for action in range(len(costs)):
        costs[action] = work.costs[action] if action < len(legal) and legal[action] else np.inf
    if samples is not None:  # Numba drops this branch for None, and a third of the compile time.
        for action in range(0 if exact else len(legal)):
            if costs[action] < np.inf:
                total = 0.0
                for sample in range(samples):
                    for cell in range(len(work.state)):
                        work.trial[cell] = work.state[cell]
                    task.apply(example, work.trial, action)
                    tied = np.uint64(mix(stream, sample)) if sample else stream
                    total += roll_out(
                        task, example, work.trial, policy, tied, step + 1, log_loss, work
                    )
                costs[action] = total / samples
    least, most = np.inf, -np.inf
    for cost in costs:
        if cost < np.inf:
            least, most = min(least, cost), max(most, cost)
    for action in range(len(legal)):
        costs[action] -= least
    return most > least


@subroutine
def _roll_in_action(
    task: Task,
    example: int,
    kind: int,
    costs: Floats,
    stream: np.uint64,
    step: int,
    work: Workspace,
) -> int:
    """The oracle's action, or one drawn by softmax(−cost), as the next classifier will draw it.

    If the roll-in followed the previous classifier, those that predict the input would lag an
    iteration behind, and odd and even iterations would settle on different labels.
    """
    legal = work.legal[: work.action_counts[kind]]
    exact = consult_oracle(task, example, work.state, work.costs[: len(legal)])
    for action in range(len(legal)):
        legal[action] = costs[action] == 0 if exact else costs[action] < np.inf
        work.scores[action] = -costs[action]
    return drawn(legal, work.scores, uniform(stream, -1 - step))[0]


@kernel
def collect(
    task: Task,
    examples: Ints,
    policy: PackedPolicy,
    seed: int,
    samples: int | None,
    log_loss: bool | None,
    work: Workspace,
    found: Decisions,
) -> int:
    """Roll in with the policy, and record each state where the choice of action matters.

    Returns the number of those, or `OUT_OF_ROOM`. An example of T steps costs O(T) with an oracle
    and O(T² × actions × samples) without.
    """
    count = 0
    for example in examples:
        stream, step = stream_of(seed, example), 0
        begin(task, example, work.state)
        while task.decision(example, work.state) != FINISHED:
            kind = task.decision(example, work.state)
            if count == len(found.kinds) or len(found.keys) - found.starts[count] < len(work.keys):
                return OUT_OF_ROOM
            costs = found.costs[count]
            matters = _find_costs(
                task, example, kind, policy, stream, step, samples, log_loss, work, costs
            )
            if matters:
                start = found.starts[count]
                found.starts[count + 1] = start + task.features(
                    example, work.state, found.keys[start:]
                )
                found.sources[count], found.kinds[count] = example, kind
                count += 1
            if matters and policy.stochastic:
                action = _roll_in_action(task, example, kind, costs, stream, step, work)
            else:
                action, _ = choose(
                    task, example, work.state, kind, policy, stream, step, _IGNORE_ORACLE, work
                )
            task.apply(example, work.state, action)
            step += 1
    return count


@kernel
def total_loss(
    task: Task,
    examples: Ints,
    policy: PackedPolicy,
    seed: int,
    log_loss: bool | None,
    work: Workspace,
) -> float:
    """The sum over one roll-out of each example, from its start."""
    total = 0.0
    for example in examples:
        begin(task, example, work.state)
        stream, step = stream_of(seed, example), np.int64(0)
        total += roll_out(task, example, work.state, policy, stream, step, log_loss, work)  # type: ignore[arg-type]
    return total
