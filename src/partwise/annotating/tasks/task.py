"""What the workbench and the trainer ask of a task."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from partwise.annotating.draft import Draft, DraftWord
from partwise.data.formats.format import ReadOptions
from partwise.runtime.errors import PartwiseError
from partwise.tools.auditing.findings import Finding

_LONGEST_LABEL = 500


@dataclass(frozen=True)
class AnnotationTask:
    """A `model` is an estimator of the task's `kind`, or None before there is one."""

    name: ClassVar[str]
    kind: ClassVar[str]
    columns: ClassVar[tuple[str, ...]]
    # What the data can be exported as: for each name of a format, its file's ending.
    formats: ClassVar[Mapping[str, str]]
    has_words: ClassVar[bool] = True

    language: str

    def annotated(self, file: str, options: ReadOptions) -> Iterator[Draft]:
        """A file's items, with its labels confirmed."""
        raise NotImplementedError

    def raw(self, file: str, options: ReadOptions, base: Any) -> Iterator[str | Draft]:
        """A file's items without labels: their texts, or drafts if it says more than the text."""
        raise NotImplementedError

    def cut(self, text: str, model: Any) -> Draft:
        raise NotImplementedError

    def guess(self, draft: Draft, model: Any) -> None:
        """Fill in the guesses, around the labels that are confirmed."""
        raise NotImplementedError

    def choices(self, model: Any) -> dict[str, list[str]]:
        """The labels to offer, beside those that the project has."""
        raise NotImplementedError

    def set(self, draft: Draft, first: int, last: int, column: str, label: str) -> None:
        """Confirm a label for the words from `first` to `last`, which count from 0."""
        for word in draft.words[first : last + 1]:
            word.confirm(column, label)

    def accept(self, draft: Draft) -> None:
        """Confirm what the page shows, except where the annotator is not sure."""
        for word in draft.words:
            guesses = {k: label for k, label in word.guessed.items() if k not in word.unsure}
            word.confirmed = guesses | word.confirmed

    def divide(self, word: DraftWord, second: DraftWord) -> None:
        """Share out the labels of a word from which the `second` has been split off."""

    def mend(self, draft: Draft) -> None:
        """After words or sentences were split or joined, drop the labels that no longer fit."""

    def check_base(self, base: Any) -> None:
        """Refuse a model of the right kind that still cannot serve."""

    def train(
        self, drafts: Sequence[Draft], raw: Sequence[str], base: Any, n_jobs: int | None
    ) -> Any:
        """None if there is too little to learn from."""
        raise NotImplementedError

    def score(self, model: Any, drafts: Sequence[Draft]) -> dict[str, float]:
        """For each score's name, a share from 0 to 1."""
        raise NotImplementedError

    def rank(
        self, model: Any, texts: Sequence[str], done: Sequence[Draft], count: int
    ) -> list[int]:
        """The positions of the texts that are most worth annotating."""
        raise NotImplementedError

    def named(self, draft: Draft, name: str) -> Draft:
        """For export. The `name` is unique in the project."""
        return draft

    def gold(self, drafts: Sequence[Draft], holds_unknown: bool = True) -> Any:
        """The confirmed labels as a corpus or as documents, for a format that may hold `_`."""
        raise NotImplementedError

    def audit(self, drafts: Sequence[Draft]) -> list[Finding]:
        """Its `sentence` counts the drafts, and its `word` their words."""
        raise NotImplementedError


def checked_label(label: str, has_spaces: bool) -> str:
    label = " ".join(label.split())
    if not label or len(label) > _LONGEST_LABEL or re.search(r"[\0-\x1f\ud800-\udfff]", label):
        raise PartwiseError(f"a label has from 1 to {_LONGEST_LABEL} visible characters")
    if " " in label and not has_spaces:
        raise PartwiseError("this label may not hold a space")
    return label


def bare(draft: Draft) -> Draft:
    """Its words alone."""
    return Draft([DraftWord(each.form, each.space) for each in draft.words])
