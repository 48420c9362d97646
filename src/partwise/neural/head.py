"""The weights of the network on top of an encoder, and the labels that it scores."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from partwise.data.model_file import require, require_strings
from partwise.data.table import UNKNOWN, Table
from partwise.features.properties import hash_properties
from partwise.metrics.attachment import main_relation
from partwise.runtime.arrays import Array, Floats, Ints
from partwise.runtime.hashing import hash_text

# Saved models predict with these, so they may not change.
HIDDEN, ARC, SPELLING, BUCKETS = 256, 128, 64, 8191
DISTANCES = (1, 2, 3, 4, 5, 7, 10, 15, 25)
_PROPERTIES = ("word", "shape", "prefix2", "prefix4", "suffix1", "suffix2", "suffix3", "suffix4")

# An attribute and its value, such as ("upos", "NOUN") or ("feats:Case", "Nom").
Factor = tuple[str, str]


def factors_in(column: str, cell: str) -> list[Factor]:
    """A label's score is the sum of these, so `Case=Nom` is learned from every label with it."""
    if column == "deprel":
        return [(column, each) for each in dict.fromkeys([main_relation(cell), cell])]
    if cell == UNKNOWN and column in ("xpos", "feats"):
        return []
    if column == "feats":
        return [(f"feats:{f.partition('=')[0]}", f.partition("=")[2]) for f in cell.split("|")]
    return [(column, cell)]


def incidence(factors: Sequence[Factor], column: str, cells: Sequence[str]) -> Floats:
    """`[factor, cell]` is 1 if the cell has the factor."""
    places, found = {f: at for at, f in enumerate(factors)}, np.zeros((len(factors), len(cells)))
    for at, cell in enumerate(cells):
        found[[places[f] for f in factors_in(column, cell) if f in places], at] = 1
    return found.astype(np.float32)


def spellings_of(table: Table) -> Ints:
    """For each word, the buckets of its form, its shape and its affixes."""
    keys = hash_properties(table, {"word": "form"}, _PROPERTIES)[1:] ^ hash_text(_PROPERTIES)
    return (keys % np.uint64(BUCKETS)).astype(np.int64)


@dataclass(frozen=True)
class EncoderHead:
    """It scores the `factors` of words' labels. If it `parses`, it also scores arcs, and the
    factors of their `relations`.
    """

    factors: Sequence[Factor]
    relations: Sequence[Factor]
    weights: Mapping[str, Floats]

    @staticmethod
    def untrained(sample: Array) -> "EncoderHead":
        """`sample[word, layer]` has vectors, whose means and deviations standardise inputs."""
        sample = sample.astype(np.float32)
        weights = {"means": sample.mean(axis=0), "deviations": sample.std(axis=0) + 0.01}
        return EncoderHead([], [], weights)

    @property
    def parses(self) -> bool:
        return "root" in self.weights

    @property
    def tags(self) -> list[int]:
        """The numbers of the factors of UPOS, which the arcs' scores depend on."""
        return [at for at, (attribute, _) in enumerate(self.factors) if attribute == "upos"]

    def values_of(self, attribute: str) -> list[str]:
        return [value for name, value in [*self.factors, *self.relations] if name == attribute]

    def grown(self, labels: Mapping[str, Iterable[str]], parses: bool, seed: int) -> "EncoderHead":
        """With weights for these labels too, which are given by column."""
        new = sorted({f for c, cells in labels.items() for x in cells for f in factors_in(c, x)})
        factors, relations = (
            list(dict.fromkeys([*own, *(f for f in new if (f[0] == "deprel") == are_relations)]))
            for own, are_relations in ((self.factors, False), (self.relations, True))
        )
        random, weights = np.random.default_rng(seed), {}
        shapes = EncoderHead(factors, relations, self.weights)._shapes(parses or self.parses)
        for name, shape in shapes.items():
            weights[name] = np.zeros(shape, np.float32)
            if name in self.weights:
                weights[name][: len(self.weights[name])] = self.weights[name]
            elif name.endswith(("weight", "_l0")) and "bias" not in name and "scores" not in name:
                weights[name][:] = random.uniform(-1, 1, shape) / np.sqrt(shape[-1])
        return EncoderHead(factors, relations, weights)

    def drawn_toward(self, other: "EncoderHead", share: float) -> "EncoderHead":
        """A weighted mean with a head of the same shape, except for the layers of label scores."""
        weights = dict(self.weights)
        for name, own in self.weights.items():
            if not name.startswith(("label_scores", "relation_scores")):
                mean = (1 - share) * own + share * other.weights[name]
                weights[name] = mean.astype(np.float16).astype(np.float32)
        return EncoderHead(self.factors, self.relations, weights)

    def state(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """Training rounds to half precision, so this loses nothing. Zeros are left out."""
        arrays = {k: v.astype(np.float16) for k, v in self.weights.items() if v.any()}
        return {"factors": self.factors, "relations": self.relations, "parses": self.parses}, arrays

    @staticmethod
    def restore(values: Mapping[str, Any], arrays: Mapping[str, Array]) -> "EncoderHead":
        factors, relations = ([(a, b) for a, b in values[key]] for key in ("factors", "relations"))
        require_strings(list(chain(*factors, *relations)), "labels")
        shapes = EncoderHead(factors, relations, arrays)._shapes(values["parses"])
        weights = {k: arrays.get(k, np.zeros(s)).astype(np.float32) for k, s in shapes.items()}
        for name, each in weights.items():
            require(each.shape == shapes[name] and (abs(each) < 2**16).all(), "weights")
        require((weights["deviations"] > 0.001).all(), "deviations")
        return EncoderHead(factors, relations, weights)

    def _shapes(self, parses: bool) -> dict[str, tuple[int, ...]]:
        layers, width = self.weights["deviations"].shape
        shapes: dict[str, tuple[int, ...]] = {
            "means": (layers, width),
            "deviations": (layers, width),
            "layers": (layers,),
            "spellings": (BUCKETS, SPELLING),
        }
        dense = {"input": (HIDDEN, width), "spelling": (HIDDEN, SPELLING)}
        dense["label_scores"] = (len(self.factors), HIDDEN)
        if parses:
            sides = 2 * len(DISTANCES) + 1
            shapes |= {"tags": (len(self.tags), HIDDEN), "root": (HIDDEN,)}
            shapes["distances"] = (sides, HIDDEN)
            for way in ("forward", "backward"):
                shapes[f"{way}.weight_ih_l0"] = (2 * HIDDEN, HIDDEN)
                shapes[f"{way}.weight_hh_l0"] = (2 * HIDDEN, HIDDEN // 2)
                shapes[f"{way}.bias_ih_l0"] = shapes[f"{way}.bias_hh_l0"] = (2 * HIDDEN,)
            dense |= {"arc_ends": (2 * ARC, HIDDEN), "arc_scores": (ARC, ARC)}
            dense |= {"distance_scores": (2 * sides, HIDDEN), "relation": (HIDDEN, 2 * HIDDEN)}
            dense["relation_scores"] = (len(self.relations), HIDDEN)
        for name, shape in dense.items():
            shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
        return shapes
