"""A network's scores as the parts of structures, whose marginals give the gradient."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from partwise.data.chunks import Chunks
from partwise.data.labels import TokenLabels
from partwise.data.trees import NO_HEAD
from partwise.learners.crf import crf_loss
from partwise.neural.head import Factor, incidence
from partwise.runtime.arrays import Bools, Floats, Ints, offsets_of
from partwise.structures.chain.chain import ChainSpace
from partwise.structures.chain.lattice import Lattice
from partwise.structures.labels import CostLabels
from partwise.training.parsing.graph_examples import labelled_space

# For labels that break their scheme. It is finite, since the training data may break it too.
_ILL_FORMED = -10.0


class Choices:
    """Each word chooses a value for each attribute: its tag, its case, and so on.

    Part `slot` of a word has the score `scores[word] @ parts[:, slot]`. The attribute a has the
    slots from `starts[a]`. For each column, `wrong[code, slot]` says what its labels exclude.
    """

    def __init__(
        self,
        labels: Sequence[TokenLabels],
        parts: Floats,
        starts: Ints,
        wrong: Sequence[Bools],
    ) -> None:
        self._labels, self._parts, self._starts, self._wrong = labels, parts, starts, wrong

    @staticmethod
    def of_factors(factors: Sequence[Factor], labels: Mapping[str, TokenLabels]) -> "Choices":
        """A feature may also be absent, which scores zero."""
        slots: dict[str, list[int]] = {}
        for at, (attribute, _) in enumerate(factors):
            if (column := _column_of(attribute)) in labels:
                slots.setdefault(attribute, [-1] * (column == "feats")).append(at)
        order = np.array([at for each in slots.values() for at in each], np.int64)
        starts = offsets_of(list(map(len, slots.values())))
        parts, wrong = (np.arange(len(factors))[:, None] == order).astype(np.float32), []
        for column, given in labels.items():
            cells = given.classes()
            has = incidence(factors, column, list(map(str, cells))).T @ parts
            has[:, order < 0] = (
                np.add.reduceat(has, starts[:-1], axis=1)[:, order[starts[:-1]] < 0] == 0
            )
            is_own = np.repeat([_column_of(each) == column for each in slots], np.diff(starts))
            wrong.append(_excluded(given, has) & is_own)
        return Choices(list(labels.values()), parts, starts, wrong)

    @staticmethod
    def of_relations(factors: Sequence[Factor], labels: TokenLabels) -> "Choices":
        """One choice, among all the relations that the network knows."""
        names = [name for _, name in factors]
        has = np.array([[c == name for name in names] for c in labels.classes()], np.float32)
        wrong = _excluded(labels, has.reshape(-1, len(names)))
        return Choices(
            [labels], incidence(factors, "deprel", names), offsets_of([len(names)]), [wrong]
        )

    def loss(self, scores: Floats, tokens: Ints, offsets: Ints) -> tuple[float, Floats]:
        if not (width := int(self._starts[-1])):
            return 0.0, np.zeros_like(scores)
        firsts = np.arange(len(tokens))[:, None] * width + self._starts[:-1]
        space = Lattice(np.append(firsts, len(tokens) * width))
        each = zip(self._wrong, self._labels, strict=True)
        wrong = np.any([wrong[labels.codes[tokens]] for wrong, labels in each], axis=0)
        labels = CostLabels(None, wrong.astype(np.float32).reshape(-1))
        loss, gradient = crf_loss(space, labels, (scores @ self._parts).reshape(-1))
        return loss, gradient.reshape(-1, width) @ self._parts.T


class Spans:
    """A chain whose transitions only keep its labels well formed."""

    def __init__(
        self, factors: Sequence[Factor], column: str, labels: TokenLabels, scheme: str
    ) -> None:
        classes = labels.classes()
        self._parts = incidence(factors, column, list(map(str, classes)))
        self._codes, self._wrong = labels.codes, ~labels.options(classes)
        self._rules = Chunks(classes).rules(scheme)

    def loss(self, scores: Floats, tokens: Ints, offsets: Ints) -> tuple[float, Floats]:
        space = ChainSpace(self._parts.shape[1], offsets)
        flat, costs = np.zeros((2, (space.labels + space.length) * space.width), np.float32)
        words, transitions = space.split(flat)
        words[:], transitions[:] = scores @ self._parts, _ILL_FORMED * ~self._rules.follows
        words[offsets[:-1]] += _ILL_FORMED * ~self._rules.first
        words[offsets[1:] - 1] += _ILL_FORMED * ~self._rules.last
        space.split(costs)[0][:] = self._wrong[self._codes[tokens]]
        loss, gradient = crf_loss(space, CostLabels(None, costs), flat)
        return loss, space.split(gradient)[0] @ self._parts.T


def tree_loss(scores: Floats, heads: Ints, offsets: Ints) -> tuple[float, Floats]:
    """`scores[sentence, head, dependent]`, over all trees, also those with crossing arcs."""
    total, gradients = 0.0, np.zeros_like(scores)
    for arcs, gradient, (start, stop) in zip(scores, gradients, pairwise(offsets), strict=True):
        if (heads[start:stop] != NO_HEAD).any():
            allowed = np.ones((stop - start + 1,) * 2, np.bool_)
            space, labels = labelled_space(allowed, heads[start:stop], 1, False)
            ends = space.parts.heads, space.parts.dependents
            loss, gradient[ends] = crf_loss(space, labels, arcs[ends])
            total += loss
    return total, gradients


def _column_of(attribute: str) -> str:
    return "feats" if attribute.startswith("feats:") else attribute


def _excluded(labels: TokenLabels, has: Floats) -> Bools:
    """`has[class, slot]`. A choice without labels excludes nothing."""
    places = {label: at for at, label in enumerate(labels.classes())}
    rows = [
        ~has[[places[label] for label in choice]].any(axis=0) & bool(choice)
        for choice in labels.choices
    ]
    return np.array(rows, np.bool_).reshape(len(rows), has.shape[1])
