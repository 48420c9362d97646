"""Feature keys and values: the common form to which all token inputs are converted."""

from typing import NamedTuple

import numpy as np

from partwise.runtime.arrays import Array, Floats, Ints, Keys

# Beyond this, products of values and weights could overflow float32.
LARGEST_VALUE = 1e9
VALUE_RULE = f"features must be finite, and at most {LARGEST_VALUE:g} in size"


class Attributes(NamedTuple):
    """Item i has the keys `keys[starts[i] : starts[i + 1]]`. Empty `values` are all 1."""

    starts: Ints
    keys: Keys
    values: Floats

    def without_zeros(self) -> "Attributes":
        starts, keys, values = self
        if not values.all():
            kept = np.flatnonzero(values)
            starts, keys, values = np.searchsorted(kept, starts), keys[kept], values[kept]
        return Attributes(starts, keys, values[:0] if (values == 1).all() else values)


class FeatureError(ValueError):
    """A fault in the features of one item. The caller knows where that item came from."""

    def __init__(self, item: int, message: str) -> None:
        super().__init__(message)
        self.item = item


def valued(starts: Ints, keys: Keys, values: Array) -> Attributes:
    faulty = ~(np.abs(values) <= LARGEST_VALUE)
    if faulty.any():
        entry = int(faulty.argmax())
        raise FeatureError(
            int(np.searchsorted(starts, entry, "right")) - 1,
            f"a feature is {values[entry]}; {VALUE_RULE}",
        )
    return Attributes(starts, keys, values.astype(np.float32))
