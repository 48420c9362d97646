"""Base classifiers and example groups that several callers of the engine share."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from partwise.runtime.arrays import Ints
from partwise.runtime.errors import check_choice
from partwise.search.classifier import Classifier
from partwise.search.engine import Group
from partwise.search.logistic import LogisticRegression
from partwise.search.naive_bayes import NaiveBayes
from partwise.search.online_logistic import OnlineLogisticRegression
from partwise.search.scikit import ScikitClassifier, has_coefficients

CLASSIFIERS = ("logistic", "naive-bayes")


def base_classifiers(choice: Any, predicts_self: bool, seed: int) -> list[Classifier]:
    """A classifier for the task's decisions and, with `predicts_self`, one for its input."""
    if isinstance(choice, str):
        check_choice("classifier", choice, CLASSIFIERS)
    if choice == "naive-bayes":
        return [NaiveBayes(temperature=1.0), NaiveBayes()] if predicts_self else [NaiveBayes()]
    guesser = [LogisticRegression(temperature=0.0)] * predicts_self
    if choice != "logistic":
        return [ScikitClassifier(choice, seed), *guesser]
    if predicts_self:
        return [LogisticRegression(), *guesser]
    return [OnlineLogisticRegression(rate=0.2, margin=3.0, tolerance=0.02)]


def generative_classifiers(choice: Any, seed: int) -> list[Classifier]:
    """For a stochastic policy: one for its actions, for the input, and for the actions' prior.

    Their scores are used as probabilities, so they are only lightly regularized.
    """
    light = partial(LogisticRegression, l2=0.1)
    chooser = light() if choice == "logistic" else base_classifiers(choice, True, seed)[0]
    return [chooser, light(temperature=0.0), light(temperature=0.0)]


def is_linear(choice: Any) -> bool:
    return isinstance(choice, str) or has_coefficients(choice)


def groups_for(labelled: Ints, count: int, raw_weights: Sequence[float]) -> list[Group] | None:
    """Semi-supervised groups: labelled examples train first, then raw ones at `raw_weights`."""
    if not len(labelled):
        return None
    raw = np.setdiff1d(np.arange(count), labelled)
    return [Group(labelled, (1.0, 1.0)), Group(raw, raw_weights, guided=False)]
