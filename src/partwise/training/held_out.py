"""Splits of the training data, and what the predictions for its held-out parts tell."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import numpy as np

from partwise.data.duplicates import first_alike
from partwise.runtime import checkpoints, progress, shards
from partwise.runtime.arrays import Array, Bools, Ints
from partwise.runtime.threads import meanwhile
from partwise.training import thresholds
from partwise.training.sampling import first_up_to

Result = TypeVar("Result")

FOLDS, _STRETCHES = 5, 20
_COLDEST, HOTTEST = 0.25, 100.0
_FIRST_GUESS, _USUAL_SLOPE, _TOLERANCE, _MOST_STEPS = 2.0, 2.0, 0.01, 20


def folds_of(texts: Iterable[Hashable], is_labelled: Bools) -> Ints:
    """Each sentence's fold. A fold is a few stretches of the corpus, so that it is as new as
    another text would be. A repeated sentence goes with its first occurrence.
    """
    firsts = first_alike(texts)
    counts = is_labelled & (firsts == np.arange(len(firsts)))
    count = max(int(counts.sum()), 1)
    stretches = np.maximum(np.cumsum(counts) - 1, 0) * min(_STRETCHES, count) // count
    return np.asarray(stretches[firsts] % FOLDS)


def probes(
    folds: Ints,
    is_labelled: Bools,
    lengths: Ints,
    most_words: int,
    wanted: int = thresholds.WORDS_TO_HOLD_OUT,
) -> Iterator[tuple[Ints, Ints]]:
    """Sentences to train on and to test on, for as many folds as give enough words to test.

    Both are limited, so that large data pays little for this.
    """
    order = np.random.default_rng(0).permutation(np.flatnonzero(is_labelled))
    most_tested = 2 * wanted
    for fold in range(FOLDS):
        train, test = order[folds[order] != fold], order[folds[order] == fold]
        if len(train) and len(test) and wanted > 0:
            test = np.sort(first_up_to(test, lengths, most_tested))
            wanted -= int(lengths[test].sum())
            yield np.sort(first_up_to(train, lengths, most_words)), test


@contextmanager
def aside() -> Iterator[None]:
    """For training a model that is not kept: no checkpoints, shards or messages."""
    with checkpoints.suspended(), shards.running(1), progress.hidden():
        yield


def meanwhile_aside(function: Callable[[], Result], n_jobs: int | None) -> Callable[[], Result]:
    """Like `meanwhile`, without checkpoints or progress bars, which serve one run at a time."""

    def quietly() -> Result:
        with aside():
            return function()

    return meanwhile(quietly, n_jobs)


def temperature_for(confidences: Callable[[float], Array], is_right: Bools) -> float:
    """The temperature at which the mean confidence is the accuracy.

    The accuracy is smoothed by one more wrong prediction, so that a small sample never gives 100%.
    """
    if not len(is_right):
        return 1.0
    accuracy = is_right.sum() / (len(is_right) + 1)

    def excess(log_temperature: float) -> float:
        """Mean confidence minus accuracy, in log odds. It is almost linear in the argument."""
        mean = np.clip(confidences(math.exp(log_temperature)).mean(dtype=float), 1e-9, 1 - 1e-9)
        return math.log(mean / (1 - mean)) - math.log(max(accuracy, 1e-9) / (1 - accuracy))

    # The secant method, which falls back on bisection wherever it would leave the bracket.
    low, high, tried = math.log(_COLDEST), math.log(HOTTEST), list[tuple[float, float]]()
    guess = math.log(_FIRST_GUESS)
    for _ in range(_MOST_STEPS):
        tried.append((guess, found := excess(guess)))
        low, high = (guess, high) if found > 0 else (low, guess)
        before, earlier = tried[-2] if len(tried) > 1 else (guess + 1, found - _USUAL_SLOPE)
        slope = (earlier - found) / (before - guess)
        step = guess - found / slope if slope < 0 else math.inf
        last, guess = guess, step if low <= step <= high else (low + high) / 2
        if abs(guess - last) < _TOLERANCE:
            break
    return round(math.exp(guess), 3)
