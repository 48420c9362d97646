"""sklearn-crfsuite's interface, for programs that were written for that library."""

from partwise.compat import metrics, scorers, utils
from partwise.compat.crf import CRF

__all__ = ["CRF", "metrics", "scorers", "utils"]
