"""A trained chain over many labels, which are sums of factors."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from partwise.data.labels import TokenLabels
from partwise.data.model_file import require
from partwise.data.values import Label
from partwise.features.attributes import Attributes
from partwise.linear.model import LinearModel, SparseModel
from partwise.runtime.arrays import Array, Floats, Ints, Keys, offsets_of
from partwise.runtime.hashing import hash_text
from partwise.runtime.vectors import padded
from partwise.stages.tagging.chain_model import Added, ChainModel
from partwise.structures.chain.factored import Beam, FactoredSpace, Known, LabelFactors
from partwise.structures.chain.lattice import Lattice

# Saved models predict with these, so they may not change. Probabilities need the unlikely labels
# too, but the best path is as accurate without them.
_BEAM, _NARROW_BEAM = Beam(12, 14.0), Beam(8, 8.0)


@dataclass(frozen=True)
class FactoredModel:
    """`names` has a hash of each factor's name, and `tied` the rows of links and biases."""

    factors: LabelFactors
    names: Keys
    tied: Floats
    features: LinearModel | SparseModel

    @staticmethod
    def untrained(of_labels: Sequence[Sequence[str]], linked: set[str]) -> "FactoredModel":
        names = sorted(set(chain(*of_labels)), key=lambda name: (name not in linked, name))
        lanes = {name: lane for lane, name in enumerate(names)}
        listed = [sorted(map(lanes.__getitem__, each)) for each in of_labels]
        factors = _factors(listed, len(linked), len(names))
        tied = np.zeros((factors.tied, factors.width), np.float32)
        return FactoredModel(factors, hash_text(names), tied, LinearModel.empty(len(names)))

    @staticmethod
    def of_chain(model: ChainModel, names: Sequence[str]) -> "FactoredModel":
        """The same scores, with one factor for each label."""
        count = len(names)
        factors = _factors([[lane] for lane in range(count)], count, count)
        tied = np.zeros((factors.tied, factors.width), np.float32)
        tied[:count, :count] = model.links[:-1]
        return FactoredModel(factors, hash_text(names), tied, model.features)

    def lattice(
        self,
        attributes: Attributes,
        offsets: Ints,
        known: Known,
        added: Added | None,
        for_best: bool,
    ) -> tuple[Lattice, Floats, Ints]:
        scores = np.concatenate([self.tied, self._scorer(*attributes)]).reshape(-1)
        beam = _NARROW_BEAM if for_best and not added else _BEAM
        space = FactoredSpace(self.factors, beam, offsets, known, -np.inf)
        return (
            space.lattice(added.linear * scores, added.scores) if added else space.lattice(scores)
        )

    def extended(self, of_labels: Sequence[Sequence[str]]) -> "FactoredModel":
        """With more labels after its own, which have these factors. New weights are zero."""
        if not of_labels:
            return self
        count = len(self.factors.starts) - 1
        return self.refined([*range(count), *[-1] * len(of_labels)], [*[()] * count, *of_labels])

    def refined(self, parents: Sequence[int], more: Sequence[Sequence[str]]) -> "FactoredModel":
        """Over other labels. Each has the bias and the factors of its parent among the old labels,
        unless that is −1, and `more` factors. New weights are zero.
        """
        old, lanes = self.factors, {name: at for at, name in enumerate(self.names.tolist())}
        listed = [each.tolist() for each in np.split(old.lanes, old.starts[1:])]
        biases = np.append(self.tied[old.linked :].reshape(-1), 0)[list(parents)]
        keys = iter(hash_text(list(chain(*more))).tolist())
        added = ([lanes.setdefault(next(keys), len(lanes)) for _ in each] for each in more)
        listed = [sorted({*listed[at], *each}) for at, each in zip(parents, added, strict=True)]
        factors = _factors(listed, old.linked, len(lanes))
        tied = np.zeros((factors.tied, factors.width), np.float32)
        tied[: old.linked, : old.width] = self.tied[: old.linked]
        tied[old.linked :].reshape(-1)[: len(biases)] = biases
        features = self.features
        if len(lanes) > len(self.names):
            features = features.widened(range(len(self.names)), len(lanes))
        return FactoredModel(factors, np.array(list(lanes), np.uint64), tied, features)

    def export(self) -> dict[str, Array]:
        starts, lanes, linked, _ = self.factors
        arrays: dict[str, Array] = {
            "starts": starts,
            "lanes": lanes,
            "names": self.names,
            "tied": self.tied,
        }
        arrays["linked"] = np.array([linked])
        return {f"factors.{k}": v for k, v in arrays.items()} | self.features.to_arrays("tokens")

    @staticmethod
    def restore(arrays: Mapping[str, Array], labels: int) -> "FactoredModel":
        starts, lanes, names, tied, (linked,) = (
            arrays[f"factors.{key}"] for key in ("starts", "lanes", "names", "tied", "linked")
        )
        require(starts.shape == (labels + 1,) and names.shape == (len(names),), "factors")
        require(0 <= linked <= len(names) and 0 <= lanes.min() <= lanes.max() < len(names), "lanes")
        listed = [sorted(each.tolist()) for each in np.split(lanes, starts[1:-1])]
        factors = _factors(listed, int(linked), len(names))
        require(tied.shape == (factors.tied, factors.width) and np.isfinite(tied).all(), "links")
        features = SparseModel.from_arrays(arrays, "tokens", len(names))
        return FactoredModel(factors, names.astype(np.uint64), tied.astype(np.float32), features)

    @cached_property
    def _scorer(self) -> Callable[[Ints, Keys, Floats], Floats]:
        return self.features.item_scorer()

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_scorer"}


def known_of(labels: TokenLabels, classes: Sequence[Label], free: int) -> Known:
    """A token of which nothing is known may have the first `free` classes."""
    places = dict(zip(classes, range(len(classes)), strict=True)) if any(labels.choices) else {}
    listed = [
        sorted(places[each] for each in choice if each in places) for choice in labels.choices
    ]
    flat = np.fromiter(chain(*listed), np.int64)
    return Known(labels.codes.astype(np.int64), offsets_of(list(map(len, listed))), flat, free)


def _factors(listed: Sequence[Sequence[int]], linked: int, count: int) -> LabelFactors:
    lanes = np.fromiter(chain(*listed), np.int32)
    return LabelFactors(offsets_of(list(map(len, listed))), lanes, linked, padded(count))
