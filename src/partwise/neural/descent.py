"""Training a head by AdamW, given the gradient of a loss with respect to its scores."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from partwise.neural.device import DEVICE, serial
from partwise.neural.head import EncoderHead
from partwise.neural.layers import Layers, tensor
from partwise.runtime.arrays import Array, Floats, Ints

_WARM_UP, _BETAS, _DECAY, _LONGEST_GRADIENT = 0.05, (0.9, 0.95), 0.01, 5.0


class Batch(NamedTuple):
    """Some sentences. Their relations are scored for the `heads`, which are None without trees.

    `losses` takes the scores of the labels, and then any of arcs and relations. It gives the loss
    and the gradient of each.
    """

    vectors: Array
    spellings: Ints
    offsets: Ints
    heads: Ints | None
    losses: Callable[[Sequence[Floats]], Sequence[tuple[float, Floats]]]


def scores_of(layers: Layers, batch: Batch) -> list[torch.Tensor]:
    words = layers.words(batch.vectors, batch.spellings)
    labels = layers.label_scores(words)
    if batch.heads is None:
        return [labels]
    states = layers.in_context(words, labels, np.full(len(words), -1), batch.offsets)
    relations = layers.relation_scores(states, batch.heads, batch.offsets)
    return [labels, layers.arc_scores(states), relations]


def mean_loss(head: EncoderHead, batches: Sequence[Batch]) -> float:
    """The mean loss per word, without dropout."""
    with serial():
        layers = Layers(head)
        found = (b.losses([s.cpu().numpy() for s in scores_of(layers, b)]) for b in batches)
        return sum(loss for each in found for loss, _ in each) / sum(
            len(b.vectors) for b in batches
        )


def backward(layers: Layers, batch: Batch) -> None:
    """The loss is computed outside PyTorch, by the structures' own marginals."""
    scores = scores_of(layers, batch)
    losses = batch.losses([each.detach().cpu().numpy() for each in scores])
    pairs = zip(scores, losses, strict=True)
    linear = [(each * tensor(gradient)).sum() for each, (_, gradient) in pairs]
    if (total := torch.stack(linear).sum() / len(batch.vectors)).requires_grad:
        total.backward()


def descend(
    head: EncoderHead,
    batches: Iterable[Batch],
    steps: int,
    rate: float,
    seed: int,
    frozen: Collection[str] = (),
) -> EncoderHead:
    """The learning rate warms up, then decays linearly to 0. `frozen` layers are not trained."""
    with serial(), torch.enable_grad():
        layers = Layers(head, torch.Generator(DEVICE).manual_seed(seed % 2**63))
        for name, each in layers.weights.items():
            each.requires_grad_(name.partition(".")[0] not in frozen)
        weights = list(layers.weights.values())
        optimiser = torch.optim.AdamW(weights, rate, _BETAS, weight_decay=_DECAY, fused=True)
        for step, batch in enumerate(batches):
            share = min((step + 1) / (_WARM_UP * steps), 1 - step / steps)
            optimiser.param_groups[0]["lr"] = rate * share
            optimiser.zero_grad()
            backward(layers, batch)
            torch.nn.utils.clip_grad_norm_(weights, _LONGEST_GRADIENT)
            optimiser.step()
    found = {name: each.detach().half().cpu().numpy() for name, each in layers.weights.items()}
    return replace(head, weights={name: each.astype(np.float32) for name, each in found.items()})
