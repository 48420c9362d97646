"""The neighbourhoods of contrastive estimation, for the model with valence.

trans1 swaps two adjacent words. delortrans1 does that or deletes one word. length has every
sequence of tags that is as long as the sentence.
"""

import numpy as np

from partwise.features.valence import (
    GO_FIRST,
    GO_LATER,
    STOP_FIRST,
    STOP_LATER,
    valence_sites,
    weight_shape,
)
from partwise.learners.problem import Example, OnDemand
from partwise.linear.sites import ALL_ONES, Sites
from partwise.runtime.arrays import Array, Ints
from partwise.structures.labels import UNLABELLED
from partwise.structures.space import Space
from partwise.structures.tree.alternatives import Alternatives
from partwise.training.parsing.valence_batches import equally_long, reachable_parts

NEIGHBOURHOODS = ("trans1", "delortrans1", "length")


def neighbourhoods(name: str, codes: Ints, offsets: Ints, tags: int) -> OnDemand:
    """Examples that sum over the neighbourhoods of all the sentences. The last tag is unused."""
    lengths = np.diff(offsets)
    if name == "length":
        return _of_every_length(lengths, tags)
    batches = list(equally_long(lengths, copies=int(lengths.max())))

    def example(number: int) -> Example:
        length = int(lengths[batches[number][0]])
        sentences = codes[offsets[batches[number], None] + np.arange(length)]
        swaps = np.tile(np.arange(length), (length, 1))  # The first row is the sentence itself.
        rows = np.arange(1, length)
        swaps[rows, rows - 1], swaps[rows, rows] = rows, rows - 1
        orders = [swaps]
        if name == "delortrans1" and length > 1:
            orders.append(np.nonzero(~np.eye(length, dtype=np.bool_))[1].reshape(length, -1))
        return _among([sentences[:, order] for order in orders], tags)

    return OnDemand(len(batches), example)


def _among(kinds: list[Ints], tags: int) -> Example:
    """Each kind is `[sentence, neighbour, word]`. A neighbourhood is a set, so repeats are out."""
    parts = [reachable_parts(kind.shape[2]) for kind in kinds]
    sites = [
        valence_sites(kind.reshape(-1, kind.shape[2]), kind_parts, tags)
        for kind, kind_parts in zip(kinds, parts, strict=True)
    ]
    repeats = [np.tril((k[:, :, None] == k[:, None]).all(axis=3), -1).any(axis=2) for k in kinds]
    space = Alternatives(parts, [~repeat for repeat in repeats])
    return Example(space, Sites.concatenate(sites), UNLABELLED)


def _of_every_length(lengths: Ints, tags: int) -> OnDemand:
    distinct, counts = np.unique(lengths, return_counts=True)
    mask = np.zeros(weight_shape(tags), np.float32)
    mask[:, :, tags - 1] = -np.inf
    weights = Sites(1, mask.size, np.zeros(1, np.int64), np.zeros(0, np.int32), ALL_ONES)

    def example(number: int) -> Example:
        space = AllSentences(int(distinct[number]), tags)
        return Example(space, weights, UNLABELLED, float(counts[number]), mask.reshape(-1))

    return OnDemand(len(distinct), example)


class AllSentences(Space):
    """Every tree over every sequence of `length` tags. The parts are the model's weights.

    No position differs from another, so the chart is over numbers of words, n:

        whole[n, tag]        = Σ over k: half[k, tag, left] × half[n − 1 − k, tag, right]
        child[n, tag, side]  = Σ over tags: the weight of that child × whole[n, its tag]
        unfinished[n, ...]   = Σ over k < n: going[k] × child[n − k]

    where half[k] and going[k] are unfinished[k] times the weight of stopping or going on.
    """

    name, offers = "all sentences of a length", ("marginals",)

    def __init__(self, length: int, tags: int) -> None:
        self._length, self._tags = length, tags

    @np.errstate(over="ignore", invalid="ignore")
    def marginals(self, scores: Array) -> tuple[float, Array]:
        """A line search may try weights that overflow. It then takes a shorter step."""
        length, tags = self._length, self._tags
        table = np.exp(scores.astype(np.float64)).reshape(weight_shape(tags))
        attach, root = table[:-1, :, :tags], table[-1, 1, :tags]
        later = np.arange(length) > 0
        stops = tags + np.where(later, STOP_LATER, STOP_FIRST)
        goes = tags + np.where(later, GO_LATER, GO_FIRST)
        stop, go = (np.moveaxis(table[:-1][:, :, cells], 2, 0) for cells in (stops, goes))
        whole, child = np.zeros((length + 1, tags)), np.zeros((length + 1, tags, 2))
        unfinished = np.ones((length, tags, 2))
        for n in range(1, length + 1):
            half = unfinished[:n] * stop[:n]
            whole[n] = (half[:, :, 0] * half[::-1, :, 1]).sum(axis=0)
            child[n] = (attach * whole[n]).sum(axis=2)
            if n < length:
                unfinished[n] = (unfinished[:n] * go[:n] * child[n:0:-1]).sum(axis=0)
        total = (root * whole[length]).sum()

        # Backward: the slope of log Z by each item, and by each weight of the table.
        slope, by_whole, by_child = map(np.zeros_like, (table, whole, child))
        by_unfinished, by_stop, by_go = (np.zeros_like(unfinished) for _ in range(3))
        slope[-1, 1, :tags], by_whole[length] = whole[length] / total, root / total
        for n in range(length, 0, -1):
            if n < length:
                by_going = by_unfinished[n] * child[n:0:-1]
                by_child[n:0:-1] += by_unfinished[n] * unfinished[:n] * go[:n]
                by_unfinished[:n] += by_going * go[:n]
                by_go[:n] += by_going * unfinished[:n]
            slope[:-1, :, :tags] += by_child[n][:, :, None] * whole[n]
            by_whole[n] += (by_child[n][:, :, None] * attach).sum(axis=(0, 1))
            by_half = by_whole[n][:, None] * (unfinished[:n] * stop[:n])[::-1, :, ::-1]
            by_unfinished[:n] += by_half * stop[:n]
            by_stop[:n] += by_half * unfinished[:n]
        for k in range(length):
            slope[:-1, :, stops[k]] += by_stop[k]
            slope[:-1, :, goes[k]] += by_go[k]
        return float(np.log(total)), (slope * table).reshape(-1).astype(scores.dtype)
