"""The states of a tagger's chain, which may say more than its labels do.

IOB2 does not show where a span ends, and features of a name's last word are worth about a point of
F1. So a chain may have the states of BIOES, of which each stands for one IOB2 label.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from partwise.data.chunks import Chunks, Rules, chunks_of
from partwise.data.labels import TokenLabels
from partwise.data.values import Label
from partwise.runtime.arrays import Ints, first_items

_AT_THE_END = {"B": "S", "I": "E"}


class ChainStates(NamedTuple):
    """State s is called `names[s]`, and stands for the class `labels[s]`."""

    names: list[Label]
    labels: Ints
    chunks: Chunks
    rules: Rules

    def known(self, given: TokenLabels, classes: list[Label], offsets: Ints) -> TokenLabels:
        """What some labels say of the states. Whether a span ends depends on the next label."""
        if len(classes) == len(self.names):
            return given
        single, is_last = given.single(classes), np.roll(first_items(offsets), -1)
        following = np.roll(single, -1)
        is_continued = chunks_of(tuple(classes)).continues[single, following] & ~is_last
        # A token's span goes on (0), ends (1), or may do either (2).
        ends = np.where(is_last | ((single >= 0) & (following >= 0)), ~is_continued, 2)
        states: dict[Label, list[Label]] = {label: [] for label in classes}
        for name, label in zip(self.names, self.labels.tolist(), strict=True):
            states[classes[label]].append(name)
        choices = [
            frozenset(name for label in choice for name in states[label][part])
            for choice in given.choices
            for part in (slice(1), slice(-1, None), slice(None))
        ]
        return TokenLabels(3 * given.codes + ends, choices)


@lru_cache(64)
def states_of(classes: tuple[Label, ...], scheme: str | None, marks_ends: bool) -> ChainStates:
    """Saved models depend on the order of the states."""
    names, labels = list(classes), list(range(len(classes)))
    chunks = Chunks(classes) if scheme else chunks_of(classes)
    if marks_ends:
        names, labels, scheme = [], [], "BIOES"
        for at, (role, kind) in enumerate(zip(chunks.roles, chunks.span_kinds, strict=True)):
            suffix = f"-{chunks.kinds[kind]}" if chunks.kinds[kind] else ""
            roles = [role, _AT_THE_END[role]] if role in _AT_THE_END else []
            own = [each + suffix for each in roles] or [classes[at]]
            names, labels = names + own, labels + [at] * len(own)
        chunks = Chunks(names)
    return ChainStates(names, np.array(labels), chunks, chunks.rules(scheme))
