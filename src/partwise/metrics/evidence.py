"""What lies behind the scores: counts by sentence for the bootstrap, and labels side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from partwise.metrics.alignment import Alignment
from partwise.runtime.arrays import Array, Bools, Ints, sums_within

_RESAMPLES, _COMMONEST = 2000, 10


class Paired(NamedTuple):
    """Codes into `names` where the gold label is known. A predicted −1 is no label.

    `missed` and `spurious` are the labels of the gold and predicted words that are not aligned.
    """

    names: Sequence[object]
    gold: Ints
    predicted: Ints
    right: Bools
    missed: Ints
    spurious: Ints

    @staticmethod
    def of(
        names: Sequence[object], gold: Ints, predicted: Ints, right: Bools, alignment: Alignment
    ) -> "Paired":
        """From the codes of all words, where a gold −1 is unknown."""
        known, missed = gold >= 0, alignment.missed()
        both, spurious = known & ~missed, known[alignment.anchors] & alignment.spurious()
        guess = alignment.at_gold(predicted, -1)[both]
        return Paired(
            names, gold[both], guess, right[both], gold[known & missed], predicted[spurious]
        )

    def by_label(self) -> dict[str, dict[str, float]]:
        guesses = np.append(self.predicted, self.spurious)
        kinds = (self.gold[self.right], guesses[guesses >= 0], np.append(self.gold, self.missed))
        return scores_by_label(self.names, kinds, "count")

    def confusions(self) -> list[dict[str, Any]]:
        wrong, names = self.gold != self.predicted, [*self.names, "_"]
        both = np.stack([self.gold[wrong], self.predicted[wrong]], 1)
        pairs, counts = np.unique(both, axis=0, return_counts=True)
        return [
            {
                "gold": names[pairs[at, 0]],
                "predicted": names[pairs[at, 1]],
                "count": int(counts[at]),
            }
            for at in np.argsort(-counts, kind="stable")[:_COMMONEST]
        ]


@dataclass
class Evidence:
    """A score is the ratio of the sums of its two `tallies`, which have a number a sentence.

    `scored` counts, for each score and sentence, the words that had a gold label to compare.
    """

    tallies: dict[str, tuple[Array, Array]] = field(default_factory=dict)
    labels: dict[str, Paired] = field(default_factory=dict)
    scored: dict[str, Ints] = field(default_factory=dict)

    def share(self, name: str, right: Array, total: Array, offsets: Ints) -> float:
        """Record a score from its counts for each token, and return it."""
        self.scored[name] = sums_within(offsets, total)
        return self.ratio(name, (sums_within(offsets, right), self.scored[name]))

    def ratio(self, name: str, tally: tuple[Ints, Ints]) -> float:
        """Record a score from its counts for each sentence, and return it."""
        self.tallies[name] = tally
        return int(tally[0].sum()) / max(int(tally[1].sum()), 1)

    def withhold(self, scores: dict[str, Any], names: Sequence[str], labels: str | None) -> None:
        """Replace scores by None, and leave them out of the tables and the comparison."""
        for name in scores.keys() & names:
            scores[name] = None
            self.tallies.pop(name, None)
        self.labels.pop(labels or "", None)

    def against(self, other: "Evidence", seed: int) -> dict[str, dict[str, float]]:
        """The paired bootstrap (Koehn 2004): both systems are scored on the same draws.

        p is two-sided: how often a draw's difference lies as far from the observed one as 0 does.
        """
        if not (names := [name for name in self.tallies if name in other.tallies]):
            return {}
        counts = np.array([[each.tallies[n] for each in (self, other)] for n in names], np.float64)
        random, units = np.random.default_rng(seed), counts.shape[-1]

        def scores(times: Array) -> Array:
            right, total = np.moveaxis(counts @ times, -1, 0)
            return np.asarray(right / np.maximum(total, 1))

        draws = (
            np.bincount(random.integers(units, size=units), minlength=units)
            for _ in range(_RESAMPLES)
        )
        differences, found = np.array([scores(times) @ [1, -1] for times in draws]).T, {}
        for name, (ours, theirs), drawn in zip(
            names, scores(np.ones(units)).tolist(), differences, strict=True
        ):
            low, high = np.quantile(drawn, [0.025, 0.975]).tolist()
            as_far = int((abs(drawn - (ours - theirs)) >= abs(ours - theirs) - 1e-12).sum())
            found[name] = {"other": theirs, "difference": ours - theirs, "low": low, "high": high}
            found[name]["p"] = (as_far + 1) / (_RESAMPLES + 1)
        return found


def scores_by_label(
    names: Sequence[object], kinds: Sequence[Ints], unit: str
) -> dict[str, dict[str, float]]:
    """`kinds` has the labels of the right items, of the predicted ones, and of the gold ones."""
    counts = np.stack([np.bincount(kind, minlength=len(names)) for kind in kinds], 1).tolist()
    return {
        str(name): {**precision_and_recall(*row), unit: row[2]}
        for name, row in zip(names, counts, strict=True)
        if any(row)
    }


def precision_and_recall(right: int, predicted: int, gold: int) -> dict[str, float]:
    return {
        "precision": right / max(predicted, 1),
        "recall": right / max(gold, 1),
        "f1": 2 * right / max(predicted + gold, 1),
    }
