"""The shape of a factor graph, and where its tables lie among the scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from partwise.runtime.arrays import Array, Ints, offsets_of
from partwise.runtime.jit import kernel
from partwise.structures.space import Space


class FactorGroup(NamedTuple):
    """Factors over equally many variables: `scopes[factor, slot]`, with `strides` that broadcast
    to that shape, and the start of each one's table.
    """

    scopes: Ints
    strides: Array
    tables: Ints


class Factors(NamedTuple):
    """Factor f has the slots `starts[f] .. starts[f + 1]`. Under a labelling, its part is

        tables[f] + Σ over its slots of strides[slot] × labelling[scope[slot]]

    Factors may share a table, except the first ones: a unary factor for each variable, in order.
    """

    states: Ints
    starts: Ints
    scope: Ints
    strides: Ints
    tables: Ints

    @staticmethod
    def of(states: Ints, unary_tables: Ints, groups: Sequence[FactorGroup]) -> "Factors":
        groups = [FactorGroup(np.arange(len(states))[:, None], np.ones(1), unary_tables), *groups]
        strides = np.empty(sum(group.scopes.size for group in groups), np.int64)
        start = 0
        for scopes, steps, _ in groups:
            strides[start : (start := start + scopes.size)].reshape(scopes.shape)[:] = steps
        return Factors(
            np.ascontiguousarray(states, np.int64),
            offsets_of(np.concatenate([np.full(len(s), s.shape[1]) for s, _, _ in groups])),
            np.concatenate([group.scopes.reshape(-1) for group in groups], dtype=np.int64),
            strides,
            np.concatenate([group.tables for group in groups], dtype=np.int64),
        )


class GraphSpace(Space):
    """The base class of all inference methods on a factor graph."""

    converged: bool | None = True

    def __init__(self, factors: Factors) -> None:
        self.factors = factors
        self.unary_tables = factors.tables[: len(factors.states)]

    def parts(self, labelling: Ints) -> Ints:
        parts = np.empty(len(self.factors.tables), np.int64)
        _list_parts(*self.factors[1:], labelling, parts)
        return parts

    def labelling(self, parts: Ints) -> Ints:
        return parts[: len(self.unary_tables)] - self.unary_tables

    def by_variable(self, flat: Array, fill: float = 0.0) -> Array:
        """`[variable, state]` from an array over parts, with `fill` for states that are lacking."""
        states = np.arange(self.factors.states.max(initial=1))
        exists = states < self.factors.states[:, None]
        return np.where(exists, flat[self.unary_tables[:, None] + states * exists], fill)


@kernel
def _list_parts(
    starts: Ints, scope: Ints, strides: Ints, tables: Ints, labelling: Ints, parts: Ints
) -> None:
    for factor in range(len(tables)):
        parts[factor] = tables[factor]
        for slot in range(starts[factor], starts[factor + 1]):
            parts[factor] += strides[slot] * labelling[scope[slot]]
