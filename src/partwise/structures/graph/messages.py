"""Sweeps over a factor graph that visit one variable at a time: loopy belief propagation, mean
field and Gibbs sampling. A sweep costs O(the cells of all tables × the variables of a factor).
Each takes a `scratch` array with room for twice the states of any variable.
"""

from typing import NamedTuple

import numpy as np

from partwise.runtime.arrays import Doubles, Ints, offsets_of, owners_of
from partwise.runtime.hashing import uniform
from partwise.runtime.jit import kernel, subroutine
from partwise.structures.graph.factors import Factors
from partwise.structures.graph.junction import drawn, highest, normalise

# Messages are kept above zero, so that they can be divided out of a belief again.
_FLOOR = 1e-100
# Outward messages are normalised only above this sum; below it, their product cannot overflow.
_RESCALE_ABOVE = 1e4


class Wiring(NamedTuple):
    """Factor f has its own copy of its table, at `cells[f] .. cells[f + 1]`, last slot fastest.

    Slot s belongs to the factor `owners[s]`, moves through that table by `steps[s]`, and has its
    messages at `boxes[s]`. Variable v's belief is kept in the box of its unary factor's slot, and
    its other slots are `slots[first[v] : first[v + 1]]`.
    """

    states: Ints
    starts: Ints
    scope: Ints
    cells: Ints
    owners: Ints
    steps: Ints
    boxes: Ints
    first: Ints
    slots: Ints

    @staticmethod
    def of(factors: Factors) -> "Wiring":
        states, starts, scope = factors[:3]
        count, sizes = len(states), states[scope]
        cells = offsets_of(np.multiply.reduceat(sizes, starts[:-1]))
        owners = owners_of(np.diff(starts))
        steps, slots = np.ones_like(scope), count + np.argsort(scope[count:], kind="stable")
        _fill_steps(starts, sizes, steps)
        first = offsets_of(np.bincount(scope[count:], minlength=count))
        return Wiring(states, starts, scope, cells, owners, steps, offsets_of(sizes), first, slots)


@kernel
def _fill_steps(starts: Ints, sizes: Ints, steps: Ints) -> None:
    for factor in range(len(starts) - 1):
        for slot in range(starts[factor + 1] - 2, starts[factor] - 1, -1):
            steps[slot] = steps[slot + 1] * sizes[slot + 1]


@kernel
def list_cells(wiring: Wiring, strides: Ints, tables: Ints, parts: Ints) -> None:
    """Write the part that each cell is a copy of."""
    for factor in range(len(tables)):
        table = parts[wiring.cells[factor] : wiring.cells[factor + 1]]
        table[0] = tables[factor]
        for slot in range(wiring.starts[factor + 1] - 1, wiring.starts[factor] - 1, -1):
            step = wiring.steps[slot]
            for state in range(1, wiring.states[wiring.scope[slot]]):
                copy = table[state * step :]
                for cell in range(step):
                    copy[cell] = table[cell] + state * strides[slot]


@kernel
def propagate(
    wiring: Wiring,
    potentials: Doubles,
    inward: Doubles,
    outward: Doubles,
    scratch: Doubles,
    summing: bool,
    damping: float,
    backward: bool,
    deciding: bool,
) -> float:
    """One sweep of belief propagation. Returns the largest change of a message.

        inward[factor → variable]  ∝ Σ, or max, of potential × the others' outward messages
        outward[variable → factor] ∝ belief ÷ inward, where belief = Π inward

    `deciding` fixes each variable at its best state, so that later ones break their ties to fit.
    """
    count, change = len(wiring.states), 0.0
    for visit in range(count):
        variable = count - 1 - visit if backward else visit
        states, box = wiring.states[variable], wiring.boxes[variable]
        belief, new = outward[box : box + states], scratch[:states]
        slots = wiring.slots[wiring.first[variable] : wiring.first[variable + 1]]
        for state in range(states):
            belief[state] = potentials[np.uint64(box + state)]
        for slot in slots:
            _contract(wiring, slot, potentials, outward, summing, new)
            message, mass = inward[wiring.boxes[slot] :], 0.0
            scale = 1 / (_sum(new) + _FLOOR)
            for state in range(states):
                step = new[state] * scale + _FLOOR - message[state]
                change = max(change, abs(step))
                message[state] = max(message[state] + (1 - damping) * step, _FLOOR)
                belief[state] *= message[state]
                mass += belief[state]
            if mass < _FLOOR:
                _rescale(belief)
        _rescale(belief)
        best = highest(belief) if deciding else 0
        for state in range(states if deciding else 0):
            belief[state] = state == best
        for slot in slots:
            message = inward[wiring.boxes[slot] :]
            reply, mass = outward[wiring.boxes[slot] :][:states], 0.0
            for state in range(states):
                reply[state] = belief[state] / message[state]
                mass += reply[state]
            if mass > _RESCALE_ABOVE:
                _rescale(reply)
    return change


@kernel
def average(wiring: Wiring, scores: Doubles, outward: Doubles, scratch: Doubles) -> float:
    """One sweep of mean field, in which all of a variable's boxes hold its belief:

    belief ∝ exp(Σ over its factors of the score expected under the others' beliefs)
    """
    change = 0.0
    for variable in range(len(wiring.states)):
        states, box = wiring.states[variable], wiring.boxes[variable]
        belief, new = scratch[:states], scratch[states : 2 * states]
        slots = wiring.slots[wiring.first[variable] : wiring.first[variable + 1]]
        for state in range(states):
            belief[state] = scores[box + state]
        for slot in slots:
            _contract(wiring, slot, scores, outward, states > 0, new)
            for state in range(states):
                belief[state] += new[state]
        normalise(belief, states > 0)
        for state in range(states):
            change = max(change, abs(belief[state] - outward[box + state]))
            outward[box + state] = belief[state]
            for slot in slots:
                outward[wiring.boxes[slot] + state] = belief[state]
    return change


@kernel
def resample(
    wiring: Wiring,
    scores: Doubles,
    labelling: Ints,
    scratch: Doubles,
    inverse_temperature: float,
    stream: np.uint64,
) -> int:
    """One sweep of Gibbs sampling from exp(inverse_temperature × score). If that factor is
    infinite, each variable takes its best state. Returns how many variables changed.
    """
    changed = 0
    for variable in range(len(wiring.states)):
        local, old = scratch[: wiring.states[variable]], labelling[variable]
        for state in range(len(local)):
            local[state] = scores[wiring.cells[variable] + state]
        for slot in wiring.slots[wiring.first[variable] : wiring.first[variable + 1]]:
            step = wiring.steps[slot]
            start = _cell_of(wiring, wiring.owners[slot], labelling) - old * step
            for state in range(len(local)):
                local[state] += scores[start + state * step]
        if inverse_temperature == np.inf:
            labelling[variable] = highest(local) if local[highest(local)] > local[old] else old
        else:
            for state in range(len(local)):
                local[state] *= inverse_temperature
            normalise(local, inverse_temperature > 0)
            labelling[variable] = drawn(local, uniform(stream, variable))
        changed += labelling[variable] != old
    return changed


@kernel
def tally(wiring: Wiring, labelling: Ints, counts: Doubles) -> None:
    for factor in range(len(wiring.cells) - 1):
        counts[_cell_of(wiring, factor, labelling)] += 1


@kernel
def fill_beliefs(wiring: Wiring, outward: Doubles, tables: Doubles) -> None:
    """Turn potentials into beliefs: each times its slots' outward messages, scaled to sum to 1."""
    for factor in range(len(wiring.cells) - 1):
        table = tables[wiring.cells[factor] : wiring.cells[factor + 1]]
        if factor < len(wiring.states):
            table[:] = 1
        for slot in range(wiring.starts[factor], wiring.starts[factor + 1]):
            step, states = wiring.steps[slot], wiring.states[wiring.scope[slot]]
            message = outward[wiring.boxes[slot] :]
            for block in range(0, len(table), step * states):
                for state in range(states):
                    for cell in range(block + state * step, block + (state + 1) * step):
                        table[np.uint64(cell)] *= message[state]
        _rescale(table)


@kernel
def centre(cells: Ints, tables: Doubles) -> float:
    """Shift each table to a maximum of 0. Returns the widest finite range, or −inf if a table
    forbids everything.
    """
    widest = 0.0
    for factor in range(len(cells) - 1):
        table = tables[cells[factor] : cells[factor + 1]]
        peak = table[highest(table)]
        if peak == -np.inf:
            return -np.inf
        for cell in range(len(table)):
            table[cell] -= peak
            widest = max(widest, -table[cell] if table[cell] > -np.inf else 0.0)
    return widest


@subroutine
def _contract(
    wiring: Wiring, slot: int, tables: Doubles, outward: Doubles, summing: bool, out: Doubles
) -> None:
    """out[state] = Σ, or max, over the other slots' states of table × their outward messages."""
    factor = wiring.owners[slot]
    first, stop = wiring.starts[factor], wiring.starts[factor + 1]
    table, step = tables[wiring.cells[factor] : wiring.cells[factor + 1]], wiring.steps[slot]
    if stop - first == 2:
        other = first + (slot == first)
        message = outward[wiring.boxes[other] : wiring.boxes[other + 1]]
        for state in range(len(out)):
            result, cell, jump = 0.0, np.uint64(state * step), np.uint64(wiring.steps[other])
            for share in message:
                value = table[cell] * share
                result = result + value if summing else max(result, value)
                cell += jump
            out[state] = result
        return
    out[:] = 0
    for number in range(len(table)):
        value, state = table[number], number // step % len(out)
        for other in range(first, stop):
            if other != slot:
                other_state = number // wiring.steps[other] % wiring.states[wiring.scope[other]]
                value *= outward[wiring.boxes[other] + other_state]
        out[state] = out[state] + value if summing else max(out[state], value)


@subroutine
def _cell_of(wiring: Wiring, factor: int, labelling: Ints) -> int:
    cell = wiring.cells[factor]
    for slot in range(wiring.starts[factor], wiring.starts[factor + 1]):
        cell += wiring.steps[slot] * labelling[wiring.scope[slot]]
    return int(cell)


@subroutine
def _sum(row: Doubles) -> float:
    mass = 0.0
    for value in row:
        mass += value
    return mass


@subroutine
def _rescale(row: Doubles) -> None:
    scale = 1 / max(_sum(row), 1e-300)
    for state in range(len(row)):
        row[state] *= scale
