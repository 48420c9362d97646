"""The inner loops of Searn, for any task: acting, rolling out, and making examples.

Randomness is tied. Every draw is a function of a stream and the step's number, so the roll-outs
that compare a state's actions meet the same mixture components at the same steps.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np

from partwise.runtime.arrays import Bools, Codes, Doubles, Floats, Ints, Keys
from partwise.runtime.errors import PartwiseError
from partwise.runtime.hashing import mix, uniform
from partwise.runtime.jit import as_python, call_exactly, kernel, subroutine
from partwise.runtime.vectors import padded
from partwise.search.policy import PackedPolicy, Policy
from partwise.search.task import FINISHED, Task

OUT_OF_ROOM = -1
# For `obey_oracle`. Numba would compile `_choose` a second time for a literal False.
_FREELY = cast(bool, np.False_)
_REMEMBERED = 4096


class Workspace(NamedTuple):
    """One thread's buffers, for one policy. `guesses` has hashes of some symbols with their
    features, and `surprises` their log losses.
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
    surprises: Doubles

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
            np.zeros(_REMEMBERED, np.uint64),
            np.zeros(_REMEMBERED),
        )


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


def run(
    function: Callable[..., Any],
    interpreted: bool,
    task: Task,
    examples: Ints,
    policy: Policy,
    *rest: Any,
) -> Any:
    """Call one of the kernels below. A task or a classifier in Python needs it `interpreted`."""
    if interpreted:
        return as_python(function)(task, examples, policy.interpreted, *rest)
    return call_exactly(function, task, examples, policy.packed, *rest)


@subroutine
def _stream(seed: int, example: int) -> np.uint64:
    # Called from Python, `mix` gives a plain integer, which may be too large to pass back.
    return np.uint64(mix(np.uint64(mix(seed, 1)), example))


@subroutine
def _begin(task: Task, example: int, state: Ints) -> None:
    for cell in range(len(state)):
        state[cell] = 0
    task.start(example, state)


@subroutine
def _find_legal(task: Task, example: int, state: Ints, legal: Bools) -> int:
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
def _consult_oracle(task: Task, example: int, state: Ints, costs: Floats) -> bool:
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
def _score(policy: PackedPolicy, component: int, kind: int, keys: Keys, work: Workspace) -> bool:
    """Fill `work.scores`, or return False if there is no such classifier or it learned nothing."""
    model, actions = component * len(work.action_counts) + kind, work.action_counts[kind]
    return component >= 0 and policy.score(
        model, actions, keys, work.rows[: len(keys)], work.scores
    )


@subroutine
def _log_z(legal: Bools, scores: Floats) -> float:
    highest, total = -np.inf, 0.0
    for action in range(len(legal)):
        if legal[action]:
            highest = max(highest, scores[action])
    for action in range(len(legal)):
        if legal[action]:
            total += math.exp(np.float32(scores[action] - highest))
    return math.log(total) + highest


@subroutine
def _drawn(legal: Bools, scores: Floats, draw: float) -> tuple[int, float]:
    """An action by the softmax of the scores, and its log probability."""
    log_z, chosen = _log_z(legal, scores), -1
    for action in range(len(legal)):
        if legal[action] and draw >= 0:
            chosen, draw = action, draw - math.exp(np.float32(scores[action] - log_z))
    return chosen, scores[chosen] - log_z


@subroutine
def _choose(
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
    choices = _find_legal(task, example, state, legal)
    component = -1
    if choices > 1:
        draw = uniform(stream, 2 * step)
        while draw >= policy.thresholds[component + 1]:
            component += 1
        if component < 0 or obey_oracle:
            exact = _consult_oracle(task, example, state, work.costs[: len(legal)])
            choices = _keep_cheapest(legal, work.costs)
            if exact and component < 0:
                # Partial labels leave many ties, so the latest classifier breaks them, not a draw.
                component = len(policy.thresholds) - 2
    if choices > 1 and component >= 0:
        keys = work.keys[: task.features(example, state, work.keys)]
        if _score(policy, component, kind, keys, work):
            if policy.stochastic:
                return _drawn(legal, work.scores, uniform(stream, 2 * step + 1))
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


@subroutine
def _surprise(
    task: Any, example: int, state: Ints, kind: int, policy: PackedPolicy, work: Workspace
) -> tuple[int, float]:
    """The oracle's action and its log loss under the latest classifier; -1 if there is none.

    Roll-outs guess the same symbols from the same features again and again, and each guess scores
    the whole vocabulary. So those losses are remembered.
    """
    legal, right = work.legal[: work.action_counts[kind]], task.symbol(example, state)
    is_symbol = right >= 0
    if not (is_symbol or _consult_oracle(task, example, state, work.costs[: len(legal)])):
        return -1, 0.0
    keys = work.keys[: task.features(example, state, work.keys)]
    guess = np.uint64(right + 1)
    for key in keys:
        guess = np.uint64(mix(guess, key))
    place = guess % np.uint64(_REMEMBERED)
    if is_symbol and work.guesses[place] == guess:
        return right, work.surprises[place]
    choices = _find_legal(task, example, state, legal)
    for action in range(0 if is_symbol else len(legal)):
        if legal[action] and (right < 0 or work.costs[action] < work.costs[right]):
            right = action
    surprise = math.log(choices) if policy.stochastic else 0.0
    if _score(policy, len(policy.thresholds) - 2, kind, keys, work):
        surprise = _log_z(legal, work.scores) - work.scores[right]
    if is_symbol:
        work.guesses[place], work.surprises[place] = guess, surprise
    return right, surprise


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
            action, cost = _surprise(task, example, state, kind, policy, work)
        if action < 0:
            action, cost = _choose(task, example, state, kind, policy, stream, step, _FREELY, work)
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
    if _find_legal(task, example, work.state, legal) == 1:
        return False
    exact = _consult_oracle(task, example, work.state, work.costs[: len(legal)])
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
def _improved(
    task: Task,
    example: int,
    kind: int,
    costs: Floats,
    stream: np.uint64,
    step: int,
    work: Workspace,
) -> int:
    """The oracle's action, or one drawn by softmax(−cost), as the next classifier will draw it.

    Rolling in with the last one, the classifiers of the input would lag an iteration behind, and
    odd and even iterations would settle on different labels.
    """
    legal = work.legal[: work.action_counts[kind]]
    exact = _consult_oracle(task, example, work.state, work.costs[: len(legal)])
    for action in range(len(legal)):
        legal[action] = costs[action] == 0 if exact else costs[action] < np.inf
        work.scores[action] = -costs[action]
    return _drawn(legal, work.scores, uniform(stream, -1 - step))[0]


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
        stream, step = _stream(seed, example), 0
        _begin(task, example, work.state)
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
                action = _improved(task, example, kind, costs, stream, step, work)
            else:
                action, _ = _choose(
                    task, example, work.state, kind, policy, stream, step, _FREELY, work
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
        _begin(task, example, work.state)
        stream, step = _stream(seed, example), np.int64(0)
        total += roll_out(task, example, work.state, policy, stream, step, log_loss, work)  # type: ignore[arg-type]
    return total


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
        stream, step = _stream(seed, example), 0
        _begin(task, example, work.state)
        while task.decision(example, work.state) != FINISHED:
            kind = task.decision(example, work.state)
            action, _ = _choose(
                task, example, work.state, kind, policy, stream, step, obey_oracle, work
            )
            if scores is not None:
                row = scores[offsets[example] + step]
                for other in range(len(row)):
                    row[other] = work.scores[other] if work.legal[other] else -np.inf
            task.apply(example, work.state, action)
            step += 1
        task.output(example, work.state, labels[offsets[example] : offsets[example + 1]])
