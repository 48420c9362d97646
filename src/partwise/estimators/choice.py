"""From a learner's name and an estimator's options to that learner."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any, TypeVar

from partwise.learners.cutting_plane import CuttingPlane
from partwise.learners.learner import Learner
from partwise.learners.m3n import M3N
from partwise.learners.mira import Mira
from partwise.learners.perceptron import Perceptron
from partwise.runtime.errors import warn

Settings = TypeVar("Settings")

# The learners that need nothing of a structure but its best.
MARGIN_LEARNERS: dict[str, Learner] = {
    learner.name: learner for learner in (Perceptron(), Mira(), CuttingPlane(), M3N())
}


def configured(name: str, default: Settings, options: Mapping[str, Any]) -> Settings:
    """A learner with the options that were given. One that it lacks gets a warning."""
    learner: Any = default
    given = {option: value for option, value in options.items() if value is not None}
    own = {field.name for field in fields(learner)}
    for option in given:
        if option.lower() not in own:
            warn(f"{option} has no effect on the learner {name}")
    return replace(learner, **{k.lower(): v for k, v in given.items() if k.lower() in own})  # type: ignore[no-any-return]
