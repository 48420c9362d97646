"""Templates over a window of tokens: `word[-1] suffix3[0]`."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from partwise.data.table import Table
from partwise.features.attributes import Attributes
from partwise.features.properties import definition, hash_properties
from partwise.features.templates import Conjunctions, compile_templates, conjoin
from partwise.runtime.arrays import Ints, Keys
from partwise.runtime.errors import PartwiseError
from partwise.runtime.jit import kernel


class Window:
    """Templates compiled against a corpus."""

    def __init__(self, templates: Sequence[str], table: Table, roles: Mapping[str, str]) -> None:
        names, self._atoms, self._templates = compile_window(tuple(templates))
        self._values = hash_properties(table, roles, names)

    def attributes(self, offsets: Ints) -> Attributes:
        """The features of the consecutive sentences that `offsets` marks."""
        tokens, count = int(offsets[-1] - offsets[0]), len(self._templates.seeds)
        keys, scratch = np.empty(tokens * count, np.uint64), np.empty(len(self._atoms), np.uint64)
        _extract(self._values, self._atoms, self._templates, offsets, scratch, keys)
        return Attributes(np.arange(tokens + 1) * count, keys, np.zeros(0, np.float32))


@lru_cache(16)
def compile_window(templates: tuple[str, ...]) -> tuple[list[str], Ints, Conjunctions]:
    """The properties used, each atom as (property, offset), and the templates over those."""
    atoms, conjunctions = compile_templates(templates)
    for name, place in atoms:
        definition(name)
        if not re.fullmatch(r"[-+]?[0-9]{1,3}", place):
            raise PartwiseError(
                f"a template has {name}[{place}]; write an offset in the brackets, such as -1 or 2"
            )
    names = list(dict.fromkeys(name for name, _ in atoms))
    pairs = [(names.index(name), int(place)) for name, place in atoms]
    return names, np.array(pairs, np.int64).reshape(-1, 2), conjunctions


@kernel
def _extract(
    values: Keys, atoms: Ints, templates: Conjunctions, offsets: Ints, scratch: Keys, keys: Keys
) -> None:
    for sentence in range(len(offsets) - 1):
        first, stop = offsets[sentence], offsets[sentence + 1]
        for token in range(first, stop):
            for atom in range(len(atoms)):
                other = token + atoms[atom, 1]
                row = 1 + other if first <= other < stop else 0
                scratch[atom] = values[np.uint64(row), np.uint64(atoms[atom, 0])]
            conjoin(templates, scratch, keys[(token - offsets[0]) * len(templates.seeds) :])
