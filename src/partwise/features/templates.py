"""Feature templates as readable data: `"word[s0] tag[n0]"` joins two atoms into one feature.

An atom is a property of a token at a place. The code that applies the templates defines the places.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from partwise.runtime.arrays import Array, Keys
from partwise.runtime.errors import PartwiseError
from partwise.runtime.hashing import hash_text, mix
from partwise.runtime.jit import subroutine

BIAS = "bias"

_ATOM = re.compile(r"([\w:]+)\[([^\[\]]+)\]")


class Atom(NamedTuple):
    name: str
    place: str


class Conjunctions(NamedTuple):
    """A template's key starts as its seed. Step i folds the value of `atoms[i]` into the key of
    `templates[i]`. All first atoms come first, so that the processor can overlap the steps.
    """

    seeds: Keys
    templates: Array
    atoms: Array


@lru_cache(4096)
def atoms_of(template: str) -> tuple[Atom, ...]:
    if template == BIAS:
        return ()
    matches = [_ATOM.fullmatch(word) for word in template.split()]
    if not matches or not all(matches):
        raise PartwiseError(
            f"cannot read the template {template!r}; write it like 'word[0] tag[1]'"
        )
    return tuple(Atom(*match.groups()) for match in matches if match)


def compile_templates(templates: Sequence[str]) -> tuple[list[Atom], Conjunctions]:
    """The distinct atoms, and how to make each template's key from their values."""
    parsed = [atoms_of(template) for template in templates]
    distinct = list(dict.fromkeys(atom for atoms in parsed for atom in atoms))
    steps = sorted(
        (position, template, distinct.index(atom))
        for template, atoms in enumerate(parsed)
        for position, atom in enumerate(atoms)
    )
    # Unsigned indices spare kernels a check for negative ones.
    _, owners, atoms = np.array(steps, np.uint32).reshape(-1, 3).T.copy()
    return distinct, Conjunctions(hash_text(templates), owners, atoms)


def split_templates(text: str) -> tuple[str, ...]:
    """Templates separated by commas or line ends. `#` starts a comment."""
    parts = re.split(r"[,\n\ufeff]|#.*", text)
    return tuple(part.strip() for part in parts if part.strip())


@subroutine
def conjoin(templates: Conjunctions, values: Keys, keys: Keys) -> None:
    """Write one key a template, given the value of each atom."""
    for template in range(len(templates.seeds)):
        keys[template] = templates.seeds[template]
    for step in range(len(templates.atoms)):
        owner = templates.templates[step]
        keys[owner] = mix(keys[owner], values[templates.atoms[step]])
