"""Edit scripts, which make a word into its lemma, or a token into its words."""

from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

# The letter case of a result: lower, that of the word, or a capital first.
LOWER, KEPT, TITLE = range(3)
# From this code point on, as in Korean and Japanese, a character counts as several letters.
_SYLLABLES = "\u3040"


class Edit(NamedTuple):
    """Replaces a prefix and a suffix of a lowercased word."""

    old_prefix: str = ""
    new_prefix: str = ""
    old_suffix: str = ""
    new_suffix: str = ""

    @staticmethod
    def between(word: str, result: str) -> "Edit":
        """The edit from `word` to `result` that keeps their longest common substring."""
        word, result = word.lower(), result.lower()
        if word == result:
            return Edit()
        start, first, size = SequenceMatcher(None, word, result, False).find_longest_match()
        return Edit(word[:start], result[:first], word[start + size :], result[first + size :])

    def anchored(self, word: str, letters: int) -> "Edit":
        """The same edit with context from this word, so that it must match `letters` letters."""
        letters = 1 if max(word, default="") >= _SYLLABLES else letters
        stem = word.lower()[len(self.old_prefix) : -len(self.old_suffix) or None]
        if (more := letters - len(self.old_prefix + self.old_suffix)) <= 0 or not any(self):
            return self
        if self.old_suffix or self.new_suffix:
            return Edit(*self[:2], *(stem[-more:] + suffix for suffix in self[2:]))
        return Edit(*(prefix + stem[:more] for prefix in self[:2]))

    def __str__(self) -> str:
        ends = (f"{self[0]}-", f"{self[1]}-"), (f"-{self[2]}", f"-{self[3]}")
        return ",".join(f"{old}>{new}" for old, new in ends if old != new) or "="


class EditIndex:
    """Finds the edits that fit a word. The first of the `edits` changes nothing."""

    def __init__(self, edits: Sequence[Edit]) -> None:
        self._edits = edits
        by_ends: dict[str, dict[str, list[int]]] = defaultdict(dict)
        for number, edit in enumerate(edits):
            by_ends[edit.old_suffix].setdefault(edit.old_prefix, []).append(number)
        # With every ending of an old suffix listed, a search stops at the first that is not.
        self._by_ends: dict[str, tuple[dict[str, list[int]], list[int]]] = {
            end[at:]: ({}, []) for end in by_ends for at in range(len(end) + 1)
        }
        self._by_ends |= {
            end: (by_prefix, sorted(set(map(len, by_prefix)))) for end, by_prefix in by_ends.items()
        }

    def results(self, word: str) -> dict[str, tuple[int, int]]:
        """All that the word may become, each with the number of its edit and its letter case."""
        lower = word.lower()
        found: dict[str, tuple[int, int]] = {}
        for number in self.fitting(lower):
            old_prefix, prefix, old_suffix, suffix = self._edits[number]
            start, stop = len(old_prefix), -len(old_suffix) or None
            if not (result := f"{prefix}{lower[start:stop]}{suffix}") or result != result.strip():
                continue
            found.setdefault(result, (number, LOWER))
            if word != lower:
                kept = f"{prefix}{word[start:stop]}{suffix}".strip() or word
                found.setdefault(kept, (number, KEPT))
            if word != lower or not (number and lower[start:stop]):
                found.setdefault(result.capitalize(), (number, TITLE))
        return found or {word: (0, KEPT)}

    def fitting(self, word: str) -> list[int]:
        """The numbers of the edits that fit a word in lower case, in rising order."""
        numbers: list[int] = []
        for stop in range(len(word), -1, -1):
            if not (entry := self._by_ends.get(word[stop:])):
                break
            for start in entry[1]:
                if start <= stop and word[:start] in entry[0]:
                    numbers += entry[0][word[:start]]
        numbers.sort()
        return numbers
