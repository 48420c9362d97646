"""What a sentence's score gains if it stands alone and says something, and loses if it does not.

ROUGE is blind to this, so training leaves it out, and it is added when a summary is made.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from partwise.data.model_file import require
from partwise.features.summaries.description import Description
from partwise.runtime.arrays import Bools, Doubles

# A sentence gains if its probability of being good is above the first. Below the log odds of the
# second, it loses in proportion to them, so that no scrap is chosen just to fill the budget.
_EVEN, _POOR, _SLOPE = 0.35, -1.0, 0.15
# Below these log odds it loses much faster, or a greeting would win by being in every text. A match
# with the query waives that, since the user asked for such a sentence.
_EMPTY, _STEEP = -4.0, 1.0
# Where all sentences look poor, the features do not suit the text. The best then gets these log
# odds.
_LEAST_BEST = 1.0


class QualityModel(NamedTuple):
    """The `weights` of a logistic regression, and how much it counts beside relevance.

    A good sentence in which speakers settle something gains `decision` more, and one in which they
    name a price or a share gains `amount`.
    """

    weights: Mapping[str, float]
    spoken: float
    written: float
    decision: float
    amount: float

    def log_odds(self, description: Description) -> Doubles:
        found = np.zeros(len(description.lengths))
        for name, values in description.quality_features.items():
            found += self.weights.get(name, 0.0) * values
        return found

    def scores(self, description: Description, is_spoken: Bools, fits: Bools) -> Doubles:
        """`fits` marks the sentences that are within the budget."""
        log_odds = self.log_odds(description)
        log_odds += max(_LEAST_BEST - log_odds[fits].max(), 0)
        probabilities = (1 + np.tanh(log_odds / 2)) / 2
        size = (description.lengths + 7.5) / 22.5  # 1 for a sentence of 15 words.
        gains = (probabilities - _EVEN) * size - _SLOPE * np.maximum(_POOR - log_odds, 0)
        unasked = 1 - description.sentence_features["matches the query"]
        gains -= _STEEP * unasked * np.maximum(_EMPTY - log_odds, 0)
        signs = description.quality_features
        favour = self.decision * signs["settles something"] + self.amount * signs["amount"]
        spoken = gains * self.spoken + favour * probabilities
        return np.asarray(np.where(is_spoken, spoken, gains * self.written))

    @staticmethod
    def restore(values: Mapping[str, Any]) -> "QualityModel":
        weights = {name: float(weight) for name, weight in values["weights"].items()}
        model = QualityModel(weights, *(float(values[key]) for key in QualityModel._fields[1:]))
        require(bool(np.all(np.abs([*weights.values(), *model[1:]]) < 1e6)), "quality")
        return model
