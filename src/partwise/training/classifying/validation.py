"""Cross-validation: the splits of the labelled documents, and their scores."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from partwise.data.duplicates import first_alike
from partwise.data.values import Label
from partwise.runtime.arrays import Bools, Ints
from partwise.training import thresholds
from partwise.training.held_out import FOLDS


class Fold(NamedTuple):
    train: Ints
    test: Ints


def splits_of(texts: Sequence[str], affordable: float, seed: int) -> list[Fold]:
    """Random folds, in which copies of a text stay together. There are as many as give enough
    documents to test on, but at most `affordable`; and none if there are too few texts.
    """
    distinct, groups = np.unique(first_alike(texts), return_inverse=True)
    if len(distinct) < thresholds.DOCUMENTS_TO_VALIDATE:
        return []
    count = max(FOLDS, len(distinct) // thresholds.DOCUMENTS_TO_HOLD_OUT)
    folds = np.random.default_rng(seed).permutation(len(distinct))[groups] % count
    enough = -(-count * thresholds.DOCUMENTS_TO_HOLD_OUT // len(distinct))
    used = int(np.clip(min(enough, affordable), 1, FOLDS))
    return [Fold(np.flatnonzero(folds != at), np.flatnonzero(folds == at)) for at in range(used)]


class Score(NamedTuple):
    """A `measure` on `tested` held-out labels, and that of always giving the `commonest`."""

    measure: str
    value: float
    baseline: float
    commonest: str
    tested: int
    is_better: bool

    @staticmethod
    def of_accuracy(is_right: Bools, known: Sequence[frozenset[Label]]) -> "Score":
        commonest = Counter(label for each in known for label in sorted(each)).most_common(1)[0][0]
        baseline = np.array([commonest in each for each in known])
        return Score(
            "accuracy",
            float(is_right.mean()),
            float(baseline.mean()),
            str(commonest),
            len(known),
            is_ahead(is_right * 1.0 - baseline),
        )

    def against_baseline(self) -> str:
        return f"always saying {self.commonest!r} gets {self.baseline:.0%}"

    def margin(self) -> float:
        """Half the width of a 95 percent interval, by Agresti and Coull's rule."""
        share = (self.value * self.tested + 2) / (self.tested + 4)
        return float(2 * np.sqrt(share * (1 - share) / (self.tested + 4)))


def is_ahead(differences: Iterable[float]) -> bool:
    """Whether the sum of some paired differences is more than one standard error above 0."""
    values = np.array(list(differences))
    return bool(values.sum() > np.sqrt(np.square(values).sum()))
