"""The choice of inference for a factor graph, and the public class `FactorGraph`."""

from collections.abc import Iterable
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from partwise.runtime.arrays import Doubles, Ints, offsets_of
from partwise.runtime.errors import PartwiseError, check_choice, check_count, check_number
from partwise.runtime.seeds import seed_of
from partwise.structures.graph.approximate import Effort, GibbsSpace, LoopySpace, MeanFieldSpace
from partwise.structures.graph.exact import MOST_CELLS, ExactSpace
from partwise.structures.graph.factors import FactorGroup, Factors, GraphSpace
from partwise.structures.graph.ordering import has_loops, smallest_tree
from partwise.structures.structure import Structure, as_scores

_APPROXIMATE = {"loopy": LoopySpace, "mean-field": MeanFieldSpace, "gibbs": GibbsSpace}
INFERENCES = ("auto", "belief-propagation", "junction-tree", *_APPROXIMATE)

# A junction tree this many times as large as the tables costs about what loopy sweeps do.
_AFFORDABLE = 10


def graph_space(
    factors: Factors, inference: str, effort: Effort, free_cells: int
) -> tuple[str, GraphSpace]:
    """The method's name and its space. "auto" always accepts a junction tree up to `free_cells`."""
    check_choice("inference", inference, INFERENCES)
    if inference in _APPROXIMATE:
        return inference, _APPROXIMATE[inference](factors, effort)
    if inference == "belief-propagation" and has_loops(factors):
        raise PartwiseError(
            'the graph has loops, so "belief-propagation" would not be exact; use '
            '"junction-tree", or "loopy"'
        )
    tables = np.multiply.reduceat(factors.states[factors.scope], factors.starts[:-1]).sum()
    most = max(free_cells, _AFFORDABLE * tables) if inference == "auto" else MOST_CELLS
    if tree := smallest_tree(factors, min(most, MOST_CELLS)):
        if inference == "auto":
            inference = "junction-tree" if has_loops(factors) else "belief-propagation"
        return inference, ExactSpace(factors, tree)
    if inference == "auto":
        return "loopy", LoopySpace(factors, effort)
    raise PartwiseError(
        f"a junction tree of this graph would have more than {MOST_CELLS:,} cells, of 8 to 24 "
        'bytes each; use the inference "loopy", which is approximate'
    )


def checked_effort(sweeps: Any, tolerance: Any, damping: Any, seed: Any) -> Effort:
    check_count("sweeps", 1 if sweeps is None else sweeps)
    check_number("tolerance", tolerance or 0, 0, 1, inclusive=True)
    check_number("damping", damping, 0, 0.99, inclusive=True)
    return Effort(sweeps, tolerance, damping, seed_of(seed))


class GraphMarginals(NamedTuple):
    """`factors` are shaped like the tables; a shared table gets expected counts.
    `variables[variable, state]` is 0 for the states that a variable lacks.
    """

    log_z: float
    factors: list[Doubles]
    variables: Doubles


class FactorGraph(Structure[GraphMarginals]):
    """Labellings of variables, of which variable v has `states[v]` states.

    Each of `factors` is a pair of variables and a table of scores, with an axis for each variable.
    Many factors can come as one pair: a matrix with a row of variables for each, and either one
    table that they share or a stack of tables.

    `inference` is one of:

    - "belief-propagation" (for graphs without loops) and "junction-tree", which are exact;
    - "loopy", "mean-field" and "gibbs", which stop when no belief moves by `tolerance`, or after
      `sweeps`. Loopy messages keep a share `damping` of their old value;
    - "auto": exact if that is affordable, and otherwise "loopy". See `inference` for its choice.

    A structure is an array with each variable's state.
    """

    _space: GraphSpace

    def __init__(
        self,
        states: ArrayLike,
        factors: Iterable[tuple[ArrayLike, ArrayLike]],
        *,
        inference: str = "auto",
        sweeps: int | None = None,
        tolerance: float | None = None,
        damping: float = 0.3,
        random_state: int | None = 0,
    ) -> None:
        counts = np.asarray(states)
        if not (counts.ndim == 1 and counts.size and counts.dtype.kind in "iu") or not (
            counts.min() >= 1 and counts.sum(dtype=float) <= MOST_CELLS
        ):
            raise PartwiseError(
                "states must have a whole number from 1 up for each variable, and at most "
                f"{MOST_CELLS:,} in all"
            )
        effort = checked_effort(sweeps, tolerance, damping, random_state)
        unary = offsets_of(counts := counts.astype(np.int64))
        pieces, groups, start = [np.zeros(unary[-1])], [], unary[-1]
        self._places: list[tuple[Any, tuple[int, ...]]] = []
        for number, factor in enumerate(factors):
            scopes, table, shape = _checked(f"factors[{number}]", factor, counts)
            if len(shape) == 1:  # A unary factor is added to its variable's table.
                cells = unary[scopes] + np.arange(shape[0])
                np.add.at(pieces[0], cells, np.broadcast_to(table, cells.shape))
                self._places.append((cells, table.shape))
                continue
            tables = start + np.arange(len(scopes)) * prod(shape) * (table.shape != shape)
            strides = [prod(shape[slot + 1 :]) for slot in range(len(shape))]
            groups.append(FactorGroup(scopes, np.array(strides), tables))
            pieces.append(table.reshape(-1))
            self._places.append((slice(start, start := start + table.size), table.shape))
        self._scores = np.concatenate(pieces)
        self.inference, self._space = graph_space(
            Factors.of(counts, unary[:-1], groups), inference, effort, free_cells=10_000_000
        )

    @property
    def converged(self) -> bool | None:
        """Whether the latest call converged. Exact methods always do; others start with None."""
        return self._space.converged

    def _output(self, parts: Ints) -> Ints:
        return self._space.labelling(parts)

    def _shaped(self, log_z: float, marginals: Doubles) -> GraphMarginals:
        factors = [
            (p.sum(axis=0) if (p := marginals[at]).ndim > len(shape) else p).reshape(shape)
            for at, shape in self._places
        ]
        return GraphMarginals(log_z, factors, self._space.by_variable(marginals))


def _checked(name: str, factor: Any, states: Ints) -> tuple[Ints, Doubles, tuple[int, ...]]:
    """A row of variables for each factor, the scores, and the shape of one table."""
    try:
        variables, scores = factor
        scopes, dimensions = np.atleast_2d(variables), np.ndim(scores)
    except (TypeError, ValueError):
        raise PartwiseError(f"{name} must be a pair of variables and a table") from None
    if scopes.ndim != 2 or scopes.dtype.kind not in "iu" or not scopes.shape[1]:
        raise PartwiseError(f"{name}: its variables must be whole numbers")
    if (missing := (scopes < 0) | (scopes >= len(states))).any():
        raise PartwiseError(f"{name}: there is no variable {scopes[missing][0]}")
    if (np.diff(np.sort(scopes)) == 0).any():
        raise PartwiseError(f"{name}: a factor names one variable twice")
    table = as_scores(f"{name}[1]", scores, dimensions)
    shape = table.shape[-scopes.shape[1] :]
    fits = len(shape) == scopes.shape[1] and table.shape in (shape, (len(scopes), *shape))
    if not (fits and (states[scopes] == shape).all()):
        wrong = scopes[(states[scopes] != shape).any(axis=1)] if fits else scopes
        raise PartwiseError(
            f"{name}: its variables have {states[wrong[:1]].reshape(-1).tolist()} states, and the "
            f"table has the shape {table.shape}"
        )
    return scopes.astype(np.int64), table, shape
