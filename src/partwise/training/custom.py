"""Training the margin learners on a structure that a user's code defines."""

from typing import Any

import numpy as np

from partwise.features.dicts import dict_names
from partwise.features.naming import strongest
from partwise.learners.problem import Example, Problem
from partwise.linear.index import FeatureIndex
from partwise.linear.model import LinearModel
from partwise.linear.sites import Sites
from partwise.runtime import progress
from partwise.runtime.arrays import Floats
from partwise.runtime.hashing import hash_text
from partwise.stages.custom import CustomStage, custom_examples
from partwise.stages.record import Record, Trained
from partwise.training.options import MARGIN_LEARNERS, LearnerPlan, Options, dev_pair

_LEARNERS = {"mira": MARGIN_LEARNERS["mira"], **MARGIN_LEARNERS}
# The examples among whose features the strongest are named.
_SAMPLE = 20


class CustomOptions(Options):
    learners = _LEARNERS


def train_custom(options: CustomOptions, structure: Any, X: Any, y: Any, dev: Any) -> Trained:
    plan, index, examples = LearnerPlan.of(options, _LEARNERS), FeatureIndex(), []
    for space, (starts, keys, values), labels in (given := custom_examples(structure, X, y, "X")):
        examples.append(Example(space, Sites(1, 0, starts, index.add(keys), values), labels))

    def stage(weights: Floats) -> CustomStage:
        return CustomStage(LinearModel.of(index.keys, weights[:, None]))

    held_out = [] if dev is None else custom_examples(structure, *dev_pair(dev), "dev")
    progress.say(f"Training by {plan.name}, with {index.size:,} features.")
    result, iterations = plan.learner.train(
        Problem(examples),
        np.zeros(index.size, np.float32),
        options.seed,
        (lambda weights: stage(weights).f1(held_out)) if held_out else None,
    )
    names, owners = dict_names(structure.parts(space.x).values() for space, *_ in given[:_SAMPLE])
    trained, fitted = stage(result.weights), {"learner": plan.name, "n_iter": iterations}
    named = strongest(trained.model, ["parts"], hash_text(names), names.__getitem__, owners)
    return Trained(trained, Record(fitted, {"examples": len(examples)}, named, plan.decisions))
