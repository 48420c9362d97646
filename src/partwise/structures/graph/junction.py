"""The junction tree that an order of elimination gives, and the passes over it.

Step s removes the variable `order[s]`. Its clique is that variable and its separator: the others
that share a factor with it by then. What the step leaves is a message, a new factor over the
separator, whose table lies after the scores. So both passes treat factors and messages alike.
On a graph without loops, with leaves removed first, this is belief propagation.
"""

import math
from typing import NamedTuple

import numpy as np

from partwise.runtime.arrays import Doubles, Ints, offsets_of
from partwise.runtime.jit import allocating_kernel, kernel, subroutine
from partwise.structures.graph.factors import Factors


class JunctionTree(NamedTuple):
    """The first five fields are `Factors`, with one more for each step: its message.

    A step sums the factor `first[step]`, then `following[that]`, and so on until −1. Its clique
    has the cells `cliques[step] .. cliques[step + 1]`, in which its own variable runs fastest.
    The tables of messages count from the end of the scores.
    """

    states: Ints
    starts: Ints
    scope: Ints
    strides: Ints
    tables: Ints
    order: Ints
    first: Ints
    following: Ints
    cliques: Ints

    @staticmethod
    def of(factors: Factors, order: Ints, most_cells: float) -> "JunctionTree | None":
        """The tree, or None if its cliques exceed `most_cells`. No cells are allocated here."""
        fits, starts, scope, strides, first, following, sizes = _eliminate(
            *factors[:4], order, float(most_cells)
        )
        if not fits:
            return None
        tables = np.concatenate([factors.tables, offsets_of(sizes)[:-1]])
        cliques = offsets_of(sizes * factors.states[order])
        return JunctionTree(
            factors.states, starts, scope, strides, tables, order, first, following, cliques
        )

    @property
    def cells(self) -> int:
        return int(self.cliques[-1])

    @property
    def width(self) -> int:
        """The most variables in a separator, which bounds the graph's tree width."""
        return int(np.diff(self.starts[-len(self.order) - 1 :]).max(initial=0))


@allocating_kernel
def _eliminate(
    states: Ints, starts: Ints, scope: Ints, strides: Ints, order: Ints, most_cells: float
) -> tuple[bool, Ints, Ints, Ints, Ints, Ints, Ints]:
    steps, given = len(order), len(starts) - 1
    step_of, seen = np.empty(steps, np.int64), np.full(steps, -1)
    first, following = np.full(steps, -1), np.full(given + steps, -1)
    sizes, cells = np.ones(steps, np.int64), 0.0
    for step in range(steps):
        step_of[order[step]] = step
    starts = _with_room(starts, given + steps + 1)
    for factor in range(given + steps):
        step, stop = factor - given, starts[factor]
        if step >= 0:
            seen[order[step]], size, source = step, 1.0, first[step]
            while source >= 0:
                for slot in range(starts[source], starts[source + 1]):
                    if seen[scope[slot]] != step:
                        seen[scope[slot]], size = step, size * states[scope[slot]]
                        scope = _with_room(scope, stop + 1)
                        _insert(scope[starts[factor] : stop + 1], scope[slot], step_of)
                        stop += 1
                source = following[source]
            cells += size * states[order[step]]
            if cells > most_cells:
                break
            starts[factor + 1], strides = stop, _with_room(strides, stop)
            for slot in range(starts[factor], stop):
                strides[slot] = sizes[step]
                sizes[step] *= states[scope[slot]]
        earliest = steps
        for slot in range(starts[factor], starts[factor + 1]):
            earliest = min(earliest, step_of[scope[slot]])
        if earliest < steps:
            following[factor], first[earliest] = first[earliest], factor
    return cells <= most_cells, starts[: given + steps + 1], scope, strides, first, following, sizes


@allocating_kernel
def _with_room(array: Ints, size: int) -> Ints:
    if size <= len(array):
        return array
    larger = np.zeros(2 * size, np.int64)
    for cell in range(len(array)):
        larger[cell] = array[cell]
    return larger


@subroutine
def _insert(separator: Ints, variable: int, step_of: Ints) -> None:
    """Insert a variable, keeping elimination order, so that a message is read as it was written."""
    place = len(separator) - 1
    while place and step_of[separator[place - 1]] > step_of[variable]:
        separator[place] = separator[place - 1]
        place -= 1
    separator[place] = variable


@allocating_kernel
def collect(tree: JunctionTree, scores: Doubles, summing: bool, cliques: Doubles) -> float:
    """The pass toward the roots. Returns log Z if `summing`, and otherwise the best score.

        message[separator] = log Σ exp, or max, over the state of clique[separator, state]

    `cliques` is left with p(state | separator), or with each state's shortfall from the best.
    O(cells × factors a clique).
    """
    work, index, stride_of = _buffers(tree, len(scores), 0.0)
    for cell in range(len(scores)):
        work[cell] = scores[cell]
    result, given = 0.0, len(tree.tables) - len(tree.order)
    for step in range(len(tree.order)):
        clique, factor = cliques[tree.cliques[step] : tree.cliques[step + 1]], tree.first[step]
        clique[:] = 0
        while factor >= 0:
            _project(tree, step, factor, len(scores), stride_of, index)
            for cell in range(len(clique)):
                clique[cell] += work[np.uint64(index[cell])]
            factor = tree.following[factor]
        count, message = tree.states[tree.order[step]], len(scores) + tree.tables[given + step]
        for row in range(len(clique) // count):
            work[message + row] = normalise(clique[row * count : (row + 1) * count], summing)
        if tree.starts[given + step] == tree.starts[given + step + 1]:
            result += work[message]
    return result


@allocating_kernel
def distribute(tree: JunctionTree, parts: int, summing: bool, cliques: Doubles) -> Doubles:
    """The pass back, after `collect`: p(clique) = p(separator) × p(state | separator).

    Returns each part's expected count if `summing`. Otherwise returns its max-marginal: how far the
    best labelling with that part falls short of the best of all.
    """
    found, index, stride_of = _buffers(tree, parts, 0.0 if summing else -np.inf)
    given = len(tree.tables) - len(tree.order)
    for step in range(len(tree.order) - 1, -1, -1):
        clique, factor = cliques[tree.cliques[step] : tree.cliques[step + 1]], tree.first[step]
        count, message = tree.states[tree.order[step]], parts + tree.tables[given + step]
        if tree.starts[given + step] == tree.starts[given + step + 1]:
            found[message] = summing
        for row in range(len(clique) // count):
            outer, cells = found[message + row], clique[row * count : (row + 1) * count]
            for state in range(count):
                cells[state] = cells[state] * outer if summing else cells[state] + outer
        while factor >= 0:
            _project(tree, step, factor, parts, stride_of, index)
            for cell in range(len(clique)):
                at = np.uint64(index[cell])
                found[at] = found[at] + clique[cell] if summing else max(found[at], clique[cell])
            factor = tree.following[factor]
    return found[:parts]


@kernel
def choose(tree: JunctionTree, cliques: Doubles, draws: Doubles, labelling: Ints) -> None:
    """After `collect`, sample a labelling from one uniform draw a step; with none, the best."""
    given = len(tree.tables) - len(tree.order)
    for step in range(len(tree.order) - 1, -1, -1):
        count, row = tree.states[tree.order[step]], 0
        for slot in range(tree.starts[given + step], tree.starts[given + step + 1]):
            row += tree.strides[slot] * labelling[tree.scope[slot]]
        local = cliques[tree.cliques[step] + row * count :][:count]
        labelling[tree.order[step]] = drawn(local, draws[step]) if len(draws) else highest(local)


@subroutine
def normalise(row: Doubles, summing: bool) -> float:
    """Turn scores into probabilities, or shortfalls; return their log Σ exp, or maximum."""
    peak, mass = row[highest(row)], 0.0
    for state in range(len(row)):
        row[state] = row[state] - peak if peak > -np.inf else peak
    if not summing:
        return float(peak)
    for state in range(len(row)):
        row[state] = math.exp(row[state])
        mass += row[state]
    for state in range(len(row) if mass else 0):
        row[state] /= mass
    return float(peak + math.log(mass) if mass else peak)


@subroutine
def highest(row: Doubles) -> int:
    best = 0
    for state in range(1, len(row)):
        if row[state] > row[best]:
            best = state
    return best


@subroutine
def drawn(probabilities: Doubles, draw: float) -> int:
    chosen = 0
    for state in range(len(probabilities)):
        if probabilities[state] > 0 and draw >= 0:
            chosen, draw = state, draw - probabilities[state]
    return chosen


@allocating_kernel
def _buffers(tree: JunctionTree, parts: int, fill: float) -> tuple[Doubles, Ints, Ints]:
    largest = 0
    for step in range(len(tree.order)):
        largest = max(largest, tree.cliques[step + 1] - tree.cliques[step])
    # The last step has no separator, and so a message of one cell.
    size = parts + (tree.tables[-1] + 1 if largest else 0)
    return np.full(size, fill), np.empty(largest, np.int64), np.zeros(len(tree.order), np.int64)


@subroutine
def _project(
    tree: JunctionTree, step: int, factor: int, parts: int, stride_of: Ints, index: Ints
) -> None:
    """Write, for each cell of a step's clique, the cell of the factor that agrees with it."""
    given, size = len(tree.tables) - len(tree.order), 1
    for slot in range(tree.starts[factor], tree.starts[factor + 1]):
        stride_of[tree.scope[slot]] = tree.strides[slot]
    index[0] = tree.tables[factor] + parts * (factor >= given)
    separator = tree.starts[given + step]
    for slot in range(separator - 1, tree.starts[given + step + 1]):
        variable = tree.scope[slot] if slot >= separator else tree.order[step]
        for state in range(1, tree.states[variable]):
            shift, copy = state * stride_of[variable], index[state * size :]
            for cell in range(size):
                copy[cell] = index[cell] + shift
        size *= tree.states[variable]
        stride_of[variable] = 0
