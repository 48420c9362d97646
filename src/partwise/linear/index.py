"""From 64-bit feature keys to dense row numbers, by open addressing.

A slot holds the upper half of a key and the key's row plus one; 0 is empty. The lower half of
the key picks the first slot to try, so a look-up reads one cache line.
"""

import numpy as np

from partwise.runtime.arrays import Codes, Keys
from partwise.runtime.jit import kernel, subroutine
from partwise.runtime.vectors import prefetch

_LOWER = np.uint64(0xFFFFFFFF)
_UPPER = ~_LOWER
_LOOK_AHEAD, _AT_ONCE = 24, 256
_CHUNK, _MOST_SPARE_CAPACITY = 1 << 20, 1 << 18


class FeatureIndex:
    """A growing set of keys, numbered in order of arrival."""

    def __init__(self) -> None:
        self.slots = np.zeros(2, np.uint64)
        self.size = 0
        self.storage = np.zeros(1, np.uint64)

    @property
    def keys(self) -> Keys:
        return self.storage[: self.size]

    def reserve(self, extra: int) -> None:
        """Make room for `extra` more keys, keeping the table at most half full."""
        if self.size + extra > len(self.storage):
            keys = self.keys
            self.slots = slots_for(keys, self.size + extra)
            self.storage = np.zeros(len(self.slots) // 2, np.uint64)
            self.storage[: self.size] = keys

    def add(self, keys: Keys) -> Codes:
        """Each key's row, giving new rows to new keys."""
        rows = np.empty(len(keys), np.int32)
        for start in range(0, len(keys), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            self.reserve(len(keys[chunk]))
            self.size = insert(self.slots, self.storage, self.size, keys[chunk], rows[chunk])
        return rows


def slots_for(keys: Keys, capacity: int = 0) -> Keys:
    """A table in which `keys[row]` has the row `row`."""
    # Look-ups in a half-empty table take twice as long as in an emptier one.
    capacity = max(len(keys), capacity or min(2 * len(keys), _MOST_SPARE_CAPACITY), 1)
    slots = np.zeros(2 << (capacity - 1).bit_length(), np.uint64)
    _fill(slots, keys)
    return slots


@subroutine
def _slot_of(slots: Keys, key: np.uint64) -> np.uint64:
    """The slot that holds `key`, or the empty one where it belongs."""
    mask = np.uint64(len(slots) - 1)
    slot = key & mask
    # Nearly all searches end within one step, so take it without a branch that could mispredict.
    slot = (slot + np.uint64(_is_taken(slots[slot], key))) & mask
    while _is_taken(slots[slot], key):
        slot = (slot + np.uint64(1)) & mask
    return slot


@subroutine
def _is_taken(content: np.uint64, key: np.uint64) -> bool:
    """Whether a slot holds another key."""
    return bool(min(content, (content ^ key) & _UPPER))


@subroutine
def _prefetch_slot(slots: Keys, key: np.uint64) -> None:
    prefetch(slots, int(np.int64(key & _LOWER)) & (len(slots) - 1))


@kernel
def _fill(slots: Keys, keys: Keys) -> None:
    for row in range(len(keys)):
        _prefetch_slot(slots, keys[min(row + _LOOK_AHEAD, len(keys) - 1)])
        slots[_slot_of(slots, keys[row])] = (keys[row] & _UPPER) | np.uint64(row + 1)


@subroutine
def find(slots: Keys, keys: Keys, rows: Codes) -> None:
    """Write each key's row to `rows`, or −1 for a key that is absent."""
    for first in range(0, len(keys), _AT_ONCE):
        some, found = keys[first : first + _AT_ONCE], rows[first:]
        for key in some:
            _prefetch_slot(slots, key)
        for position in range(len(some)):
            found[position] = np.int64(slots[_slot_of(slots, some[position])] & _LOWER) - 1


def look_up(slots: Keys, keys: Keys) -> Codes:
    rows = np.empty(len(keys), np.int32)
    _look_up(slots, keys, rows)
    return rows


@kernel
def _look_up(slots: Keys, keys: Keys, rows: Codes) -> None:
    find(slots, keys, rows)


@kernel
def insert(slots: Keys, storage: Keys, size: int, keys: Keys, rows: Codes) -> int:
    """Like `find`, adding the keys that are absent. Returns the new number of rows."""
    for position in range(len(keys)):
        _prefetch_slot(slots, keys[min(position + _LOOK_AHEAD, len(keys) - 1)])
        key = keys[position]
        slot = _slot_of(slots, key)
        if slots[slot] == 0:
            storage[size] = key
            size += 1
            slots[slot] = (key & _UPPER) | np.uint64(size)
        rows[position] = np.int64(slots[slot] & _LOWER) - 1
    return size
