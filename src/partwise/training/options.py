"""An estimator's parameters as checked values, and the decisions that a plan takes from them."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, NamedTuple, Self, TypeVar, cast

from partwise.data.corpus import Sentence
from partwise.learners.cutting_plane import CuttingPlane
from partwise.learners.learner import Learner
from partwise.learners.m3n import M3N
from partwise.learners.mira import Mira
from partwise.learners.perceptron import Perceptron
from partwise.runtime import progress
from partwise.runtime.errors import check_choice, check_count, check_jobs, check_number, warn
from partwise.runtime.seeds import seed_of
from partwise.runtime.shards import running
from partwise.stages.record import Decision

Value = TypeVar("Value")

# The learners that need only a structure's argmax, and no marginals.
MARGIN_LEARNERS: dict[str, Learner] = {
    learner.name: learner for learner in (Perceptron(), Mira(), CuttingPlane(), M3N())
}


class DecisionLog(list[Decision]):
    def take(self, name: str, value: Value, reason: str) -> Value:
        text = ("yes" if value else "no") if isinstance(value, bool) else str(value)
        self.append(Decision(name, text, reason))
        return value

    def choose(self, name: str, asked: Value | None, default: Value, reason: str) -> Value:
        """The user's choice if there is one, and otherwise the default, for this reason."""
        if asked is None or asked == "auto":
            return self.take(name, default, reason)
        return self.take(name, asked, "it was asked for")

    def take_temperatures(self, temperatures: Iterable[float], held_out: int) -> None:
        reason = f"it makes the mean confidence the accuracy, on {held_out:,} held-out words"
        value = ", ".join(f"{each:.2f}" for each in temperatures)
        self.take("temperature", value, reason if held_out else "no sentence can be held out")


@dataclass(frozen=True)
class Options:
    """The parameters that mean the same to every estimator that has them. They are checked when
    made.
    """

    learners: ClassVar[Collection[str]] = ()

    learner: str = "auto"
    iterations: int | None = None
    C: float | None = None
    k: int | None = None
    beta: float | None = None
    samples: int | None = None
    restarts: int | None = None
    shards: int | None = None
    scheduler: Any = None
    seed: int = 0
    n_jobs: int | None = 1
    verbose: bool = False

    @classmethod
    def of(cls, parameters: Mapping[str, Any]) -> Self:
        known = {
            each.name: parameters[each.name] for each in fields(cls) if each.name in parameters
        }
        return cls(**known, seed=seed_of(parameters["random_state"]))

    def __post_init__(self) -> None:
        check_choice("learner", self.learner, ("auto", *self.learners))
        for name, value in self.given("iterations", "k", "samples", "restarts", "shards").items():
            check_count(name, value)
        for name, value in self.given("C", "beta").items():
            check_number(name, value, 0, 1e6 if name == "C" else 1)
        check_jobs(self.n_jobs)

    def given(self, *names: str) -> dict[str, Any]:
        """Those of the options that the user has set."""
        return {name: value for name in names if (value := getattr(self, name)) is not None}

    def configured(self, name: str, learner: Value, *more: str) -> Value:
        """A learner with the options that were given. One that it lacks gets a warning."""
        given = self.given("iterations", "C", "k", *more)
        takes = {each.name for each in fields(cast(Any, learner))}
        warn_of_unread([option for option in given if option.lower() not in takes], name)
        changes = {k.lower(): value for k, value in given.items() if k.lower() in takes}
        return cast(Value, replace(cast(Any, learner), **changes))

    @contextmanager
    def running(self) -> Iterator[None]:
        """Progress, threads, and any cluster and shards, as the options ask."""
        with progress.shown(self.verbose), running(self.n_jobs, self.scheduler, self.shards):
            yield


@dataclass(frozen=True)
class KernelOptions(Options):
    kernel: str = "linear"
    gamma: float | None = None
    degree: int | None = None
    n_landmarks: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("kernel", self.kernel, ("linear", "poly", "rbf"))


class LearnerPlan(NamedTuple):
    """The plan of a stage for which only the learner is chosen. "auto" is the first of them."""

    name: str
    learner: Learner
    decisions: DecisionLog

    @staticmethod
    def of(options: Options, learners: Mapping[str, Learner]) -> "LearnerPlan":
        decisions = DecisionLog()
        name = decisions.choose(
            "learner", options.learner, next(iter(learners)), "it is the default"
        )
        return LearnerPlan(name, options.configured(name, learners[name]), decisions)


def warn_of_unread(options: Iterable[str], learner: str) -> None:
    for option in options:
        warn(f"{option} has no effect on the learner {learner}")


def dev_pair(dev: Any) -> tuple[Any, Any]:
    """Dev data as `(X, y)`, with None for the `y` of data that holds its own labels."""
    is_pair = isinstance(dev, tuple) and len(dev) == 2
    return dev if is_pair and not isinstance(dev[0], Mapping | str | Sentence) else (dev, None)
