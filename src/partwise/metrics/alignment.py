"""Two segmentations of one text, side by side."""

from typing import NamedTuple

import numpy as np

from partwise.data.table import Table
from partwise.metrics.characters import WordRanges, layouts_in_text, visible
from partwise.metrics.pairing import paired_words
from partwise.runtime.arrays import Array, Bools, Ints, sums_within
from partwise.runtime.errors import PartwiseError


class Alignment(NamedTuple):
    """Gold word `gold_words[i]` is predicted word `words[i]`.

    Every predicted word has an anchor: its gold word, or else the one in which it begins. It counts
    towards that word's sentence, and only if that word is annotated.
    """

    gold_words: Ints
    words: Ints
    anchors: Ints
    gold_layout: WordRanges
    layout: WordRanges
    gold_offsets: Ints
    offsets: Ints

    @staticmethod
    def identity(offsets: Ints) -> "Alignment":
        words, none = np.arange(offsets[-1]), np.zeros(offsets[-1], np.bool_)
        layout = WordRanges(words, words + 1, none, ~none)
        return Alignment(words, words, words, layout, layout, offsets, offsets)

    @property
    def gold_size(self) -> int:
        return int(self.gold_offsets[-1])

    def at_gold(self, values: Array, otherwise: int) -> Array:
        """The values of predicted words, on their gold words."""
        moved = np.full(self.gold_size, otherwise, values.dtype)
        moved[self.gold_words] = values[self.words]
        return moved

    def at_predicted(self, values: Array, otherwise: int) -> Array:
        """The values of gold words, on their predicted words."""
        moved = np.full(len(self.anchors), otherwise, values.dtype)
        moved[self.words] = values[self.gold_words]
        return moved

    def missed(self) -> Bools:
        """Mark the gold words that are not aligned with a predicted word."""
        return self.at_gold(np.zeros(len(self.anchors), np.bool_), True)

    def spurious(self) -> Bools:
        """Mark the predicted words that are not aligned with a gold word."""
        return self.at_predicted(np.zeros(self.gold_size, np.bool_), True)

    def agree(self, gold: Array, predicted: Array) -> Bools:
        """The gold words whose predicted word has the same value."""
        same = np.zeros(self.gold_size, np.bool_)
        same[self.gold_words] = gold[self.gold_words] == predicted[self.words]
        return same

    def tally(self, right: Bools, gold: Bools, predicted: Bools) -> tuple[Ints, Ints]:
        """The numerator and denominator of F1 in each gold sentence.

        `right` and `gold` mark gold words, and `predicted` marks predicted words.
        """
        found = np.bincount(self.anchors[predicted], minlength=self.gold_size)
        offsets = self.gold_offsets
        return 2 * sums_within(offsets, right), sums_within(offsets, gold + found)


def align(gold: Table, predicted: Table) -> Alignment:
    if _same_words(gold, predicted):
        # Words serve as the characters, so a file that lacks its multi-word tokens still fits.
        words, ones = np.arange(gold.size), np.ones(gold.size, np.int64)
        gold_layout, layout = WordRanges.of(gold, ones), WordRanges.of(predicted, ones)
        return Alignment(words, words, words, gold_layout, layout, gold.offsets, predicted.offsets)
    gold_layout, layout = layouts_in_text(gold, predicted)
    if not (gold.size and predicted.size):
        raise PartwiseError(f"{(predicted if gold.size else gold).name}: there are no words")
    gold_words, words = paired_words(gold, gold_layout, predicted, layout)
    anchors = gold_layout.words_at(layout.starts)
    anchors[words] = gold_words
    return Alignment(
        gold_words, words, anchors, gold_layout, layout, gold.offsets, predicted.offsets
    )


def has_same_segmentation(gold: Table, predicted: Table) -> bool:
    return np.array_equal(gold.offsets, predicted.offsets) and _same_words(gold, predicted)


def marked(words: Ints, size: int) -> Bools:
    return np.asarray(np.bincount(words, minlength=size) > 0)


def _same_words(gold: Table, predicted: Table) -> bool:
    if gold.size != predicted.size:
        return False
    ours, theirs = gold.columns["form"], predicted.columns["form"]
    differing = ~ours.equal(theirs)
    pairs = zip(ours.take(differing).strings(), theirs.take(differing).strings(), strict=True)
    return all(visible(a) == visible(b) for a, b in pairs)
