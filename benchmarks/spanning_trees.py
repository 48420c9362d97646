"""Chu-Liu-Edmonds on random scores, through the public `Tree`, beside ufal.chu_liu_edmonds."""

import timeit
from functools import partial

import numpy as np
from harness import print_table
from ufal.chu_liu_edmonds import chu_liu_edmonds

from partwise.structures import Tree


def ours(scores: np.ndarray, single_root: bool = False) -> np.ndarray:
    return Tree(scores, single_root=single_root).best()


def microseconds(function, inputs) -> float:
    seconds = timeit.repeat(lambda: [function(scores) for scores in inputs], number=1, repeat=30)
    return 1e6 * min(seconds) / len(inputs)


rows = {}
for words in (10, 25, 100):
    inputs = list(np.random.default_rng(0).normal(size=(50, words + 1, words + 1)))
    turned = [np.ascontiguousarray(scores.T) for scores in inputs]
    for scores, theirs in zip(inputs, turned, strict=True):
        assert ours(scores).tolist() == chu_liu_edmonds(theirs)[0][1:]
    peer = microseconds(chu_liu_edmonds, turned)
    rows[f"{words} words"] = {
        "peer, µs": peer,
        "times the peer": peer / microseconds(ours, inputs),
        "with a single root": peer / microseconds(partial(ours, single_root=True), inputs),
    }
print_table(rows)
