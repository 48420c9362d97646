"""An order of elimination that keeps a junction tree small. The best is NP-hard to find."""

import heapq

import numpy as np

from partwise.runtime.arrays import Ints
from partwise.runtime.jit import allocating_kernel
from partwise.structures.graph.factors import Factors
from partwise.structures.graph.junction import JunctionTree

# A variable with more neighbours goes last, its fill-in uncounted: no table could hold them.
_MOST_NEIGHBOURS = 64


def smallest_tree(factors: Factors, most_cells: float) -> JunctionTree | None:
    """The smaller tree of two orders: greedy min-fill and, for grids, reverse Cuthill-McKee."""
    order = _least_fill(factors.states, factors.starts, factors.scope, float(most_cells))
    greedy = JunctionTree.of(factors, order, most_cells) if len(order) else None
    if greedy and greedy.width <= 2:
        return greedy
    return (
        JunctionTree.of(factors, _sweep(factors), greedy.cells if greedy else most_cells) or greedy
    )


def has_loops(factors: Factors) -> bool:
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    count = len(factors.states) + len(factors.tables)
    owners = np.repeat(np.arange(len(factors.states), count), np.diff(factors.starts))
    links = csr_array((np.ones(len(owners)), (owners, factors.scope)), (count, count))
    return bool(len(owners) > count - connected_components(links, directed=False)[0])


def _sweep(factors: Factors) -> Ints:
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    members = csr_array((np.ones(len(factors.scope)), factors.scope, factors.starts), copy=True)
    return np.array(reverse_cuthill_mckee((members.T @ members).tocsr(), True), np.int64)


@allocating_kernel
def _least_fill(states: Ints, starts: Ints, scope: Ints, most_cells: float) -> Ints:
    """Remove next the variable whose neighbours lack the fewest links to each other, and link
    them. The order is empty if the cliques outgrow `most_cells`.
    """
    count, cells = len(states), 0.0
    # Entry v heads the list of v's neighbours: entry e names `targets[e]`, and `onward[e]` is next.
    targets, onward = list(np.full(count, -1)), list(np.full(count, -1))
    links = set(targets)  # Numba would take {-1} for a set that can hold nothing else.
    degrees, costs = np.zeros(count, np.int64), np.zeros(count, np.int64)
    for factor in range(count, len(starts) - 1):
        _link_all(scope[starts[factor] : starts[factor + 1]], links, targets, onward, degrees)
    order, changed = np.empty(count, np.int64), np.arange(count)
    waiting = [np.iinfo(np.int64).max]
    for step in range(count):
        for variable in changed:
            degree, missing = min(degrees[variable], _MOST_NEIGHBOURS), _MOST_NEIGHBOURS**2
            if degree < _MOST_NEIGHBOURS:
                near, missing = _present(int(variable), targets, onward, degrees, costs), 0
                for one in range(degree):
                    for other in range(one):
                        missing += int(near[one] * count + near[other] not in links)
            costs[variable] = missing * _MOST_NEIGHBOURS + degree
            heapq.heappush(waiting, costs[variable] * count + variable)
        cost, chosen = -2, 0
        while costs[chosen] != cost:  # An entry is stale if the cost has changed since.
            cost, chosen = divmod(heapq.heappop(waiting), count)
        order[step], costs[chosen], size = chosen, -1, float(states[chosen])
        changed = _present(chosen, targets, onward, degrees, costs)
        for variable in changed:
            size *= states[variable]
            degrees[variable] -= 1
        cells += size
        if cells > most_cells:
            return order[:0]
        _link_all(changed, links, targets, onward, degrees)
    return order


@allocating_kernel
def _link_all(
    variables: Ints, links: set[int], targets: list[int], onward: list[int], degrees: Ints
) -> None:
    for one in variables:
        for other in variables:
            if one != other and one * len(degrees) + other not in links:
                links.add(one * len(degrees) + other)
                targets.append(other)
                onward.append(onward[one])
                onward[one] = len(targets) - 1
                degrees[one] += 1


@allocating_kernel
def _present(
    variable: int, targets: list[int], onward: list[int], degrees: Ints, costs: Ints
) -> Ints:
    """The neighbours that have not been removed. The others are taken off the list."""
    near, entry = np.empty(degrees[variable], np.int64), variable
    for found in range(len(near)):
        while costs[targets[onward[entry]]] < 0:
            onward[entry] = onward[onward[entry]]
        entry = onward[entry]
        near[found] = targets[entry]
    return near
