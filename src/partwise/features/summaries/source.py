"""What is to be summarized."""

from collections.abc import Sequence
from typing import NamedTuple

from partwise.runtime.arrays import Bools, Ints


class SourceText(NamedTuple):
    """Sentences, with a number for each one's speaker (−1 for none) and for the text it is from.

    `language` is "" if it is not known. `dropped` counts the fillers and stutters that a sentence
    had before it was tidied.
    """

    texts: Sequence[str]
    speakers: Ints
    sources: Ints
    query: str
    budget: int
    language: str
    starts_midway: Bools
    is_unfinished: Bools
    dropped: Ints

    @property
    def is_dialogue(self) -> bool:
        return bool(2 * (self.speakers >= 0).sum() > len(self.texts))
