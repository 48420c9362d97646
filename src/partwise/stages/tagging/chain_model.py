"""A trained linear chain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from partwise.data.chunks import Rules
from partwise.data.model_file import require
from partwise.data.values import Label
from partwise.features.attributes import Attributes
from partwise.linear.index import look_up, slots_for
from partwise.linear.model import LinearModel
from partwise.linear.sites import Sites
from partwise.runtime.arrays import Array, Bools, Floats, Ints, Keys
from partwise.runtime.jit import kernel
from partwise.runtime.vectors import padded
from partwise.structures.chain.chain import ChainSpace


class Added(NamedTuple):
    """Another model's `scores[token, label]`, and the weight of the linear model beside them."""

    linear: float
    scores: Floats


@dataclass(frozen=True)
class ChainModel:
    """`links` has the transitions from each label, and last the scores of a first token.

    `squares` are AdaGrad's accumulators for the transitions and keys, kept for more training.
    """

    links: Floats
    features: LinearModel
    squares: Floats | None = None

    @staticmethod
    def of(keys: Keys, weights: Floats, labels: int) -> "ChainModel":
        """A view of a learner's weights."""
        rows = weights.reshape(-1, padded(labels))
        links = np.vstack([rows[:labels, :labels], np.zeros(labels, np.float32)])
        return ChainModel(links, LinearModel(keys, rows[labels:]))

    def scores(
        self,
        attributes: Attributes,
        offsets: Ints,
        rules: Rules,
        possible: Bools | None,
        added: Added | None = None,
    ) -> tuple[ChainSpace, Floats]:
        """The part scores of some sentences, with −inf for what the rules or pins forbid."""
        space, weights = ChainSpace(len(self.links) - 1, offsets), self.features.weights
        rows = look_up(self._slots, attributes.keys)
        scores = np.zeros((space.labels + space.length) * space.width, np.float32)
        if len(weights):
            sites = Sites(space.width, 0, attributes.starts, rows, attributes.values)
            sites.score(weights.reshape(-1), scores[space.labels * space.width :])
        links = self.links
        if added:
            tokens = space.split(scores)[0]
            tokens[:], links = added.linear * tokens + added.scores, added.linear * links
        _add_links(np.ascontiguousarray(links, np.float32), *rules, offsets, space.width, scores)
        if possible is not None:
            space.split(scores)[0][~possible] = -np.inf
        return space, scores

    def decode(
        self,
        attributes: Attributes,
        offsets: Ints,
        rules: Rules,
        possible: Bools | None,
        added: Added | None = None,
    ) -> Ints:
        space, scores = self.scores(attributes, offsets, rules, possible, added)
        return space.best_path(scores)

    def relabelled(self, old: Sequence[Label], new: Sequence[Label]) -> "ChainModel":
        """The same model among more labels, which get weights of zero."""
        if len(old) == len(new):
            return self
        places = [new.index(label) for label in old]
        links = np.zeros((len(new) + 1, len(new)), np.float32)
        links[np.ix_([*places, len(new)], places)] = self.links
        return ChainModel(links, self.features.widened(places, len(new)))

    def pruned(self, threshold: float) -> "ChainModel":
        return ChainModel(self.links, self.features.pruned(threshold))

    def export(self) -> dict[str, Array]:
        return {"links": self.links, **self.features.to_arrays("tokens")}

    @staticmethod
    def restore(arrays: Mapping[str, Array], labels: int) -> "ChainModel":
        links = arrays["links"].astype(np.float32)
        require(links.shape == (labels + 1, labels) and np.isfinite(links).all(), "transitions")
        return ChainModel(links, LinearModel.from_arrays(arrays, "tokens", labels))

    @cached_property
    def _slots(self) -> Keys:
        return slots_for(self.features.keys)


@kernel
def _add_links(
    links: Floats,
    first: Bools,
    follows: Bools,
    last: Bools,
    offsets: Ints,
    width: int,
    scores: Floats,
) -> None:
    labels = len(first)
    for label in range(labels):
        for previous in range(labels):
            link = links[previous, label] if follows[previous, label] else -np.inf
            scores[previous * width + label] = link
        for sentence in range(len(offsets) - 1):
            start, stop = labels + offsets[sentence], labels + offsets[sentence + 1]
            if start < stop:
                scores[start * width + label] += links[labels, label] if first[label] else -np.inf
                scores[(stop - 1) * width + label] += 0 if last[label] else -np.inf
