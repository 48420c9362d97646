"""CRFsuite's parameters, checked and turned into one of partwise's learners."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from partwise.learners.crf import BatchCrf
from partwise.learners.learner import Learner
from partwise.learners.mira import Mira
from partwise.learners.perceptron import Perceptron
from partwise.runtime.errors import PartwiseError, check_choice, check_count, check_number, warn

_LONG_NAMES = {"averaged-perceptron": "ap", "passive-aggressive": "pa"}
_LINE_SEARCH = ("linesearch", "max_linesearch")
_CALIBRATION = tuple(
    f"calibration_{name}" for name in ("eta", "rate", "samples", "candidates", "max_trials")
)
# The parameters that CRFsuite takes with each algorithm. It refuses those of another.
_TAKES = {
    "lbfgs": ("c1", "c2", "num_memories", "epsilon", "period", "delta", *_LINE_SEARCH),
    "l2sgd": ("c2", "period", "delta", *_CALIBRATION),
    "ap": ("epsilon",),
    "pa": ("epsilon", "pa_type", "c", "error_sensitive", "averaging"),
    "arow": ("epsilon", "variance", "gamma"),
}
_NO_EFFECT = {
    **dict.fromkeys(_LINE_SEARCH, "the line search always halves its step until the loss falls"),
    **dict.fromkeys(_CALIBRATION, "l2sgd is solved by L-BFGS, which has no learning rate"),
    **dict.fromkeys(("variance", "gamma"), "partwise has no AROW"),
}
_LARGEST, _UNLIMITED = 1e6, 2**31 - 1


class CrfSettings(NamedTuple):
    """The learner, and the rules for which weights it may change."""

    algorithm: str
    learner: Learner
    min_freq: float
    all_states: bool
    all_transitions: bool

    @staticmethod
    def of(parameters: Mapping[str, Any]) -> "CrfSettings":
        given = {name: value for name, value in parameters.items() if value is not None}
        algorithm = str(given.get("algorithm", "lbfgs")).lower()
        check_choice("algorithm", algorithm := _LONG_NAMES.get(algorithm, algorithm), _TAKES)
        _check(given, algorithm)
        _warn_of_differences(given, algorithm)
        return CrfSettings(
            algorithm,
            _learner(given, algorithm),
            float(given.get("min_freq", 0)),
            bool(given.get("all_possible_states")),
            bool(given.get("all_possible_transitions")),
        )


def _check(given: Mapping[str, Any], algorithm: str) -> None:
    if "trainer_cls" in given:
        raise PartwiseError(
            "trainer_cls needs python-crfsuite, which partwise does not call; remove it, and read "
            "training_log_ or set verbose=True to follow the training"
        )
    for name, value in given.items():
        takers = [each for each, names in _TAKES.items() if name in names]
        if takers and algorithm not in takers:
            raise PartwiseError(
                f"the algorithm {algorithm} has no parameter {name}; remove it, or choose "
                f"{' or '.join(takers)}"
            )
        if name in ("c1", "c2", "c", "epsilon", "delta"):
            check_number(name, value, 0, _LARGEST, inclusive=name != "c")
        elif name in ("num_memories", "period", "max_iterations"):
            check_count(name, value, int(name != "max_iterations" or algorithm != "lbfgs"))
    check_number("min_freq", given.get("min_freq", 0), -np.inf, np.inf, inclusive=True)
    check_choice("pa_type", given.get("pa_type", 1), (0, 1, 2))


def _warn_of_differences(given: Mapping[str, Any], algorithm: str) -> None:
    reasons = {name: reason for name, reason in _NO_EFFECT.items() if name in given}
    if algorithm == "arow":
        warn("partwise has no AROW, and trains by pa in its place; set algorithm='pa' to accept")
    if "epsilon" in given and algorithm != "lbfgs":
        reasons["epsilon"] = "this algorithm always makes max_iterations passes"
    if given.get("pa_type") == 2:
        reasons["pa_type=2"] = "steps are capped by c, as with pa_type=1"
    if given.get("pa_type") == 0 and "c" in given:
        reasons["c"] = "pa_type=0 does not cap its steps"
    if not given.get("error_sensitive", True):
        reasons["error_sensitive=False"] = "the margin is always the number of wrong labels"
    if not given.get("averaging", True):
        reasons["averaging=False"] = "the weights are always averaged"
    if given.get("keep_tempfiles"):
        reasons["keep_tempfiles"] = "the model is held in memory, and model_filename saves it"
    for name, reason in reasons.items():
        warn(f"{name} has no effect, since {reason}; remove it")


def _learner(given: Mapping[str, Any], algorithm: str) -> Learner:
    """The learner, with CRFsuite's defaults. lbfgs and l2sgd share an objective and its optimum."""
    iterations = int(given.get("max_iterations", 0))
    if algorithm == "ap":
        return Perceptron(iterations or 100)
    if algorithm in ("pa", "arow"):
        cap = _LARGEST if given.get("pa_type") == 0 else float(given.get("c", 1))
        return Mira(iterations or 100, c=cap)
    return BatchCrf(
        iterations or _UNLIMITED,
        l1=float(given.get("c1", 0)),
        l2=float(given.get("c2", 1)),
        tolerance=float(given.get("delta", 1e-5)),
        period=int(given.get("period", 10)),
        epsilon=float(given.get("epsilon", 1e-5)),
        history_size=int(given.get("num_memories", 6)),
    )
