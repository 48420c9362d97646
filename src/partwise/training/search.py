"""Training Searn on a task that a user's code defines: from labels, a loss, or its input alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

import numpy as np
from scipy.special import softmax

from partwise.linear.model import LinearModel
from partwise.runtime import progress
from partwise.runtime.arrays import Array, Ints
from partwise.runtime.errors import PartwiseError, warn
from partwise.search.action_prior import with_action_prior
from partwise.search.classifier import Classifier
from partwise.search.custom.examples import ACTING, CustomExamples, predicting_self, vocabulary_of
from partwise.search.custom.task import CustomTask
from partwise.search.decoding import log_loss_of
from partwise.search.engine import Engine, Group, TrainedPolicy
from partwise.search.policy import Policy
from partwise.search.recipes import base_classifiers, generative_classifiers, groups_for, is_linear
from partwise.stages.record import Record, Trained
from partwise.stages.search import NOT_LINEAR, InputModel, SearchStage
from partwise.training import thresholds
from partwise.training.held_out import aside, folds_of, probes, temperature_for
from partwise.training.options import DecisionLog, Options
from partwise.training.restarts import best_start, held_out_input
from partwise.training.sampling import first_up_to

_ITERATIONS, _RAW_WEIGHTS = (10, 60), (0.1, 0.1)
# Without labels, the objective stays nearly flat for the first iterations, as EM's does.
_STARTS, _MOST_ITERATIONS, _PATIENCE, _LAST_ITERATIONS = 4, 120, 40, 5


@dataclass(frozen=True)
class SearchOptions(Options):
    classifier: Any = "logistic"

    def __post_init__(self) -> None:
        super().__post_init__()
        base_classifiers(self.classifier, False, self.seed)


def train_search(
    options: SearchOptions, given: Sequence[Any], unlabeled: Sequence[Any], dev: Sequence[Any]
) -> tuple[Trained, bool]:
    """The trained stage, and whether its task ran compiled."""
    if not (both := [*given, *unlabeled]):
        raise PartwiseError("there are no examples to train on")
    predicts_self = bool(unlabeled) or hasattr(both[0], "observed") or hasattr(both[0], "clues")
    if unlabeled and not hasattr(unlabeled[0], "observed"):
        raise PartwiseError("to learn from unlabeled examples, give the task observed and clues")
    wanted = [*ACTING, *["reference", "loss"] * bool(given), *["clues"] * predicts_self]
    obstacle = None if is_linear(options.classifier) else NOT_LINEAR
    names = ("example", len(given)), ("unlabeled example", len(unlabeled))
    examples = CustomExamples(both, wanted, 0, obstacle, names)
    labelled = examples.with_references(np.arange(len(given)))
    run = _CustomRun(options, examples, np.arange(len(given)), dev, obstacle, DecisionLog())
    fitted: dict[str, Any] = {"learner": "searn", "objective": None, "objectives": None}
    if predicts_self and not len(labelled):
        stage, iterations, objectives = run.without_labels()
        fitted |= {"objective": min(objectives), "objectives": objectives}
    else:
        if options.restarts is not None:
            warn("restarts has no effect where there are labels or a loss")
        has_raw = predicts_self and len(labelled) < np.count_nonzero(examples.steps)
        stage, iterations = run.with_labels(labelled if has_raw else None)
    if not len(stage.model.keys):
        raise PartwiseError(
            "no action was ever better than another, so nothing was learned; give the task a "
            "reference, a loss, or observed and clues with at least 2 iterations"
        )
    data = {"examples": len(both), "examples with a reference": len(labelled)}
    record = Record(fitted | {"n_iter": iterations}, data, {}, run.decisions)
    return Trained(stage, record), not examples.is_interpreted


@dataclass(frozen=True)
class _CustomRun:
    """The reference and the loss count in the `supervised` examples."""

    options: SearchOptions
    examples: CustomExamples
    supervised: Ints
    dev: Sequence[Any]
    obstacle: str | None
    decisions: DecisionLog

    def with_labels(self, labelled: Ints | None) -> tuple[SearchStage, int]:
        """`labelled` numbers the labelled examples if there are raw ones too. Training then uses
        predict-self.
        """
        options, examples, predicts_self = self.options, self.examples, labelled is not None
        rolls_out = predicts_self or examples.has_loss
        least, most = _ITERATIONS
        passes = min(max(thresholds.STEPS_FOR_SEARN // (examples.steps.sum() + 1), least), most)
        iterations = self.decisions.choose(
            "iterations",
            options.iterations,
            least if rolls_out else int(passes),
            "small data gets more, unless each takes roll-outs",
        )
        searn = self._engine(iterations, 0.5 if rolls_out else 1.0, rolls_out)
        classifiers = partial(base_classifiers, options.classifier, predicts_self, options.seed)
        progress.say(f"Training by Searn on {len(examples.steps):,} examples.")
        with examples.task(self.supervised) as task:
            whole, groups = cast(Any, task), None
            if labelled is not None:
                whole = predicting_self(task, examples.symbols, vocabulary_of(examples.symbols))
                groups = groups_for(labelled, len(examples.steps), _RAW_WEIGHTS)
            trained = replace(searn, log_loss=predicts_self).train(
                whole, classifiers(), groups, self._dev_score(task)
            )
        temperature = self._temperature(
            replace(searn, iterations=trained.iterations),
            classifiers,
            self.supervised if labelled is None else labelled,
        )
        return replace(self._stage(trained.policy), temperature=temperature), trained.iterations

    def without_labels(self) -> tuple[SearchStage, int, list[float]]:
        """Each start trains on a sample, and the best then goes on with all the examples."""
        options, examples, symbols = self.options, self.examples, self.examples.symbols
        vocabulary, numbers = vocabulary_of(symbols), np.arange(len(symbols))
        is_held_out = held_out_input((each.tobytes() for each in symbols), options.seed)
        some, tested = (
            self._sample(numbers[chosen] if chosen.any() else numbers, steps)
            for chosen, steps in zip(
                (~is_held_out, is_held_out), thresholds.STEPS_FOR_RESTARTS, strict=True
            )
        )
        size = max(sum(len(symbols[each]) for each in tested), 1)
        searn = self._engine(options.iterations or _MOST_ITERATIONS, 1.0, True)
        searn = replace(searn, log_loss=True, stochastic=True, patience=_PATIENCE)

        def start(_: int, seed: int) -> tuple[tuple[TrainedPolicy, Sequence[Classifier]], float]:
            classifiers = generative_classifiers(options.classifier, seed)
            with examples.task(self.supervised) as task:
                whole = with_action_prior(predicting_self(task, symbols, vocabulary))

                def score(policy: Policy) -> float:
                    latest = Policy.of(policy.latest, True)
                    return -log_loss_of(whole, latest, tested, examples.is_interpreted) / size

                groups = [Group(some, [1.0] * len(classifiers))]
                trained = replace(searn, seed=seed).train(whole, classifiers, groups, score)
                return (trained, classifiers), -score(trained.policy)

        count = self.decisions.choose("restarts", options.restarts, _STARTS, "there are no labels")
        progress.say(f"Training by Searn without labels, on {len(some):,} examples.")
        (first, classifiers), objectives = best_start(start, count, options.seed, options.n_jobs)
        progress.say(f"Training the best start further, on all {len(numbers):,} examples.")
        with examples.task(self.supervised) as task:
            whole = with_action_prior(predicting_self(task, symbols, vocabulary))
            last = replace(searn, iterations=min(searn.iterations, _LAST_ITERATIONS)).train(
                whole, classifiers, None, self._dev_score(task, vocabulary), start=first.policy
            )
        return self._stage(last.policy, vocabulary), first.iterations + last.iterations, objectives

    def _engine(self, iterations: int, beta: float, rolls_out: bool) -> Engine:
        options = self.options
        return Engine(
            iterations,
            options.beta or beta,
            int(options.samples or 1) if rolls_out else None,
            seed=options.seed,
            interpreted=self.examples.is_interpreted,
            report="{:.4f} on dev",
        )

    def _stage(self, policy: Policy, vocabulary: Array | None = None) -> SearchStage:
        """With the last classifier that learned anything."""
        learned = [each for each in policy.components if len(each[0].keys)] or [policy.latest]
        models = cast(Sequence[LinearModel], learned[-1])
        input_model = None if vocabulary is None else InputModel(vocabulary, *models[1:])
        return SearchStage(models[0], self.examples.actions, 1.0, input_model)

    def _dev_score(
        self, task: CustomTask, vocabulary: Array | None = None
    ) -> Callable[[Policy], float] | None:
        """Without labels, actions have no meaning that a reference could judge."""
        if not self.dev:
            return None
        names, actions = [("dev example", len(self.dev))], self.examples.actions
        wanted = [*ACTING, *["clues"] * (vocabulary is not None)]
        dev = CustomExamples(self.dev, wanted, actions, self.obstacle, names)

        def score(policy: Policy) -> float:
            task.current[0] = -1  # No training example is to blame for an error here.
            stage = self._stage(policy, vocabulary)
            return stage.score(dev, "dev") if vocabulary is None else -stage.objective(dev)

        return score

    def _sample(self, numbers: Ints, most_steps: int) -> Ints:
        order = np.random.default_rng(self.options.seed).permutation(numbers)
        return np.sort(first_up_to(order, self.examples.steps, most_steps))

    def _temperature(
        self, searn: Engine, classifiers: Callable[[], Sequence[Classifier]], labelled: Ints
    ) -> float:
        """The temperature at which mean confidence equals accuracy on held-out examples, for a
        policy that is trained on a sample.
        """
        steps, rows, is_right = self.examples.steps, [], []
        usable = np.isin(np.arange(len(steps)), labelled) & (steps > 0)
        tested = min(thresholds.WORDS_TO_HOLD_OUT, steps[usable].sum() // 10 + 1)
        folds = folds_of(range(len(steps)), usable)
        with aside(), self.examples.task(self.supervised) as task:
            for train, test in probes(
                folds, usable, steps, thresholds.WORDS_FOR_TAGGER_PROBES, tested
            ):
                probe = searn.train(task, classifiers()[:1], [Group(train, [1.0])])
                model = self._stage(probe.policy).model
                found = searn.cost_sensitive_examples(task, steps, Policy.of([model]), 0, test)
                score, costs = model.scorer(), found.costs[:, : task.most_actions]
                for keys, own in zip(np.split(found.keys, found.starts[1:-1]), costs, strict=False):
                    rows.append(np.where(own < np.inf, score(keys)[: len(own)], -np.inf))
                    is_right.append(own[rows[-1].argmax()] == 0)
        scores = np.array(rows, np.float64)
        temperature = temperature_for(
            lambda each: softmax(scores / each, axis=1).max(axis=1), np.array(is_right)
        )
        reason = f"it makes the mean confidence the accuracy, on {len(rows):,} held-out steps"
        self.decisions.take("temperature", f"{temperature:.2f}", reason)
        return temperature
