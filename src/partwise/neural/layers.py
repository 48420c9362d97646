"""From an encoder's vectors to the scores of labels, arcs and relations."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from partwise.neural.device import DEVICE
from partwise.neural.head import DISTANCES, HIDDEN, EncoderHead
from partwise.runtime.arrays import Array, Ints, owners_of

# Saved models predict with these, so they may not change. The first makes spellings learn as fast
# as weights that every word uses. The second is added to the score of a tag that is given.
_SPELLING_SCALE, _GIVEN_TAG = 4.0, 8.0
_INPUT_DROPOUT, _DROPOUT = 0.2, 0.3


def tensor(array: Array) -> Tensor:
    return torch.from_numpy(array).to(DEVICE)


class Layers:
    """A head in PyTorch. With a `generator` for dropout, it is in training and has gradients.

    The words of several sentences stand end to end, and `offsets` marks the sentences.
    """

    def __init__(self, head: EncoderHead, generator: torch.Generator | None = None) -> None:
        self._generator, self._tags = generator, tensor(np.array(head.tags, np.int64))
        self.weights: dict[str, Tensor] = {
            name: torch.nn.Parameter(torch.tensor(each, device=DEVICE), generator is not None)
            for name, each in head.weights.items()
        }
        self._lstms = {}
        for way in ("forward", "backward") if head.parses else ():
            self._lstms[way] = torch.nn.LSTM(HIDDEN, HIDDEN // 2, device="meta")
            for name, _ in list(self._lstms[way].named_parameters()):
                setattr(self._lstms[way], name, self.weights[f"{way}.{name}"])

    def words(self, vectors: Array, spellings: Ints) -> Tensor:
        """Each word's state, which all the scores share."""
        shares = self.weights["layers"].softmax(0)
        scales = shares[:, None] / self.weights["deviations"].detach()
        mixed = -(self.weights["means"].detach() * scales).sum(0)
        for layer, scale in zip(tensor(vectors).unbind(1), scales, strict=True):
            mixed = torch.addcmul(mixed, layer.float(), scale)
        spelled = functional.embedding_bag(tensor(spellings), self.weights["spellings"], mode="sum")
        summed = self._dense("input", self._dropped(mixed, _INPUT_DROPOUT))
        return functional.gelu(
            summed + self._dense("spelling", self._dropped(_SPELLING_SCALE * spelled))
        )

    def label_scores(self, words: Tensor) -> Tensor:
        return self._dense("label_scores", self._dropped(words))

    def in_context(self, words: Tensor, labels: Tensor, tags: Ints, offsets: Ints) -> Tensor:
        """`[sentence, position]`, with the root first. `tags` has each word's UPOS, or −1."""
        given = tensor(tags[:, None] == np.arange(len(self._tags)))
        probabilities = (labels[:, self._tags] + _GIVEN_TAG * given).softmax(1)
        words = words + probabilities @ self.weights["tags"]
        lengths = np.diff(offsets)[:, None]
        places = np.arange(lengths.max() + 1)
        is_word = (places > 0) & (places <= lengths)
        rows = torch.cat([self.weights["root"][None], self._dropped(words)])
        states = functional.embedding(tensor((offsets[:-1, None] + places) * is_word), rows)
        # Padding must come last in both directions, or a sentence would depend on its batch.
        mirror = tensor(np.where(places <= lengths, lengths - places, places))[:, :, None]
        forward = self._lstm("forward", states)
        backward = self._lstm("backward", states.take_along_dim(mirror, 1))
        return states + torch.cat([forward, backward.take_along_dim(mirror, 1)], 2)

    def arc_scores(self, states: Tensor) -> Tensor:
        """`[sentence, head, dependent]`: a biaffine product, and scores of the distance."""
        states = self._dropped(states)
        heads, dependents = functional.gelu(self._dense("arc_ends", states)).chunk(2, 2)
        scores = heads @ self._dense("arc_scores", dependents).mT
        places = np.arange(states.shape[1])
        sides = tensor(_sides(places[:, None], places)).expand_as(scores)
        of_heads, of_dependents = self._dense("distance_scores", states).chunk(2, 2)
        return scores + of_heads.gather(2, sides) + of_dependents.mT.gather(1, sides)

    def relation_scores(self, states: Tensor, heads: Ints, offsets: Ints) -> Tensor:
        """For each word, given its head."""
        sentences = owners_of(np.diff(offsets))
        places = np.arange(1, len(heads) + 1) - offsets[sentences]
        ends = sentences[:, None] * states.shape[1] + np.stack([heads, places], 1)
        both = functional.embedding(tensor(ends), states.flatten(0, 1)).flatten(1)
        distances = functional.embedding(tensor(_sides(heads, places)), self.weights["distances"])
        hidden = functional.gelu(self._dense("relation", self._dropped(both)) + distances)
        return self._dense("relation_scores", self._dropped(hidden))

    def _lstm(self, way: str, states: Tensor) -> Tensor:
        found: Tensor = self._lstms[way](states.transpose(0, 1))[0]
        return found.transpose(0, 1)

    def _dense(self, name: str, inputs: Tensor) -> Tensor:
        return functional.linear(
            inputs, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        )

    def _dropped(self, values: Tensor, rate: float = _DROPOUT) -> Tensor:
        """PyTorch's own dropout draws from one generator for all threads, in no fixed order."""
        if self._generator is None:
            return values
        draws = torch.rand(values.shape, generator=self._generator, device=DEVICE)
        return values * draws.ge_(rate).div_(1 - rate)


def _sides(heads: Ints, dependents: Ints) -> Ints:
    """The bucket of each arc's signed length. The root's arcs have the first."""
    buckets = np.searchsorted(DISTANCES, abs(heads - dependents), "right")
    return np.asarray((buckets + len(DISTANCES) * (heads > dependents)) * (heads > 0))
