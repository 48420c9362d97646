"""All that a tagger is given to learn from: labels, raw text, weights and lists of words."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from partwise.data.labels import TokenLabels
from partwise.data.table import Column, Table
from partwise.data.values import Label
from partwise.features.gazetteer import Gazetteer
from partwise.runtime.arrays import Bools, Doubles, Ints, offsets_of, spans
from partwise.runtime.errors import PartwiseError, warn
from partwise.stages.tagging.inputs import WORDS, Sequences

_MANY_SENTENCES = 3000


class Whole(Protocol):
    """A corpus that is too large to hold. `spread.py` has the one kind, and explains these."""

    @property
    def labels(self) -> set[Label]: ...

    @property
    def words(self) -> int: ...

    @property
    def sentences(self) -> int: ...

    @property
    def sizes(self) -> dict[str, int]: ...

    def training_data(self, sample: Any, make: Any, has_all: bool) -> Any: ...


@dataclass(frozen=True)
class Supervision:
    """`labels` and `weights` cover all the `inputs`, end to end.

    `raw_size` counts the words of sentences that came without labels, whatever a dictionary adds.
    On a cluster, the one input may be a sample of a `whole`.
    """

    inputs: Sequence[Sequences]
    labels: TokenLabels
    weights: Doubles
    raw_size: int = 0
    gazetteer: Gazetteer | None = None
    whole: Whole | None = None

    @staticmethod
    def of(inputs: Sequence[Sequences], labels: TokenLabels, sample_weight: Any) -> "Supervision":
        """The labels and weights belong to the first input. The others are raw text."""
        counts = [len(each.offsets) - 1 for each in inputs]
        given = Supervision(
            inputs,
            labels.followed_by_unknown(sum(each.size for each in inputs[1:])),
            np.append(checked_weights(sample_weight, counts[0]), np.ones(sum(counts[1:]))),
        )
        raw = np.diff(given.offsets)[~given.labelled & (given.weights > 0)]
        return replace(given, raw_size=int(raw.sum()))

    @staticmethod
    def joined(parts: Sequence["Supervision"]) -> "Supervision":
        firsts = offsets_of([len(each.labels.choices) for each in parts])
        codes = [each.labels.codes + first for each, first in zip(parts, firsts, strict=False)]
        choices = [choice for each in parts for choice in each.labels.choices]
        return Supervision(
            [sentences for each in parts for sentences in each.inputs],
            TokenLabels(np.concatenate(codes), choices),
            np.concatenate([each.weights for each in parts]),
        )

    def as_sample_of(self, whole: Whole) -> "Supervision":
        """The same sample, with the labels that only the rest of the corpus has as classes too."""
        more = [frozenset([label]) for label in sorted(whole.labels - {*self.labels.classes()})]
        labels = self.labels._replace(choices=[*self.labels.choices, *more])
        return replace(self, labels=labels, whole=whole)

    def with_optional_hidden_too(self) -> "Supervision":
        """The sentences a second time, without the columns that new text may lack. The words must
        then carry the labels by themselves, so names that are in no gazetteer are still found.

        These count for a third. Of many sentences, it is quicker to take every third.
        """
        is_third = np.arange(len(self.weights)) % 3 == 0
        weights = self.weights * (is_third if self.labelled.sum() > _MANY_SENTENCES else 1 / 3)
        hidden = [replace(each, hides_optional=True) for each in self.inputs]
        return Supervision.joined([self, replace(self, inputs=hidden, weights=weights)])

    @cached_property
    def offsets(self) -> Ints:
        return offsets_of(np.concatenate([np.diff(each.offsets) for each in self.inputs]))

    @cached_property
    def labelled(self) -> Bools:
        return self.labels.informative(self.offsets, self.weights)

    @property
    def effective_size(self) -> int:
        """The words of labelled sentences. Outside every span they teach little, and count less."""
        size = int(np.diff(self.offsets)[self.labelled].sum())
        size = max(size - int((self.labels.single(["O"]) == 0).sum()), size // 3)
        return size * self.whole.words // int(self.offsets[-1]) if self.whole else size

    @property
    def are_entities(self) -> bool:
        """Whether most labels are O."""
        return bool(2 * (self.labels.single(["O"]) == 0).sum() > self.labels.known().sum())

    @property
    def sizes(self) -> dict[str, int]:
        if self.whole:
            return self.whole.sizes
        known = int(self.labels.known().sum())
        return {"sentences with labels": int(self.labelled.sum()), "labelled tokens": known}

    @property
    def sample(self) -> Sequences:
        """The first input that has any tokens."""
        return next(each for each in self.inputs if each.size)

    @property
    def has_words(self) -> bool:
        return all(each.kind in (WORDS, None) for each in self.inputs)

    @cached_property
    def text(self) -> Table:
        words = Column.concatenate(
            [each.table.columns["form"] for each in self.inputs if each.size]
        )
        return Table.of({"form": words}, self.offsets, self.inputs[0].name)

    def take(self, sentences: Ints) -> "Supervision":
        """Some sentences, where there is one input."""
        (only,), lengths = self.inputs, np.diff(self.offsets)[sentences]
        codes = self.labels.codes[spans(self.offsets[sentences], lengths)]
        labels = self.labels._replace(codes=codes)
        return Supervision([only.take(sentences)], labels, self.weights[sentences])

    def without_raw_input(self) -> "Supervision":
        first, sentences = self.inputs[0], len(self.inputs[0].offsets) - 1
        if self.labelled[sentences:].any():
            return self
        labels = self.labels._replace(codes=self.labels.codes[: first.size])
        return Supervision([first], labels, self.weights[:sentences], whole=self.whole)

    def with_dictionary(self, dictionary: Any) -> "Supervision":
        """Where nothing is known of a token, its word's entry says which labels it may have."""
        if not (isinstance(dictionary, Mapping) and all(isinstance(w, str) for w in dictionary)):
            raise PartwiseError("dictionary must map each word to a label, or to a set of labels")
        if not self.has_words:
            raise PartwiseError("a dictionary applies to words, not to feature dicts or arrays")
        entries, _ = TokenLabels.of_lists([[*dictionary.values(), None]], "the dictionary's values")
        places = {unicodedata.normalize("NFC", word): at for at, word in enumerate(dictionary)}

        def place(word: str) -> int:
            word = unicodedata.normalize("NFC", word)
            return places.get(word, places.get(word.lower(), -1))

        given, found = self.labels, entries.codes[self.text.columns["form"].integers(place)]
        codes = np.where(given.known(), given.codes, len(given.choices) + found)
        labels = TokenLabels(codes, [*given.choices, *entries.choices])
        if given.known().all():
            warn(
                "the dictionary has no effect, since it only narrows the labels of words that have "
                "none; to use a list of names as features, give it as --gazetteer (gazetteer=)"
            )
        elif not (labels.known() & ~given.known()).any():
            warn("no word of the dictionary occurs without a label in the text")
        return replace(self, labels=labels)


def checked_weights(sample_weight: Any, sentences: int) -> Doubles:
    try:
        weights = np.asarray(np.ones(sentences) if sample_weight is None else sample_weight, float)
    except (TypeError, ValueError) as error:
        raise PartwiseError("sample_weight must have one number for each sentence") from error
    if weights.shape != (sentences,):
        raise PartwiseError(
            f"sample_weight must have one number for each of the {sentences:,} sentences; "
            f"got shape {weights.shape}"
        )
    if (faulty := ~((weights >= 0) & (weights <= 1e6))).any():
        at = int(faulty.argmax())
        raise PartwiseError(f"sample_weight[{at}] is {weights[at]}; a weight is from 0 to 1e6")
    return weights
