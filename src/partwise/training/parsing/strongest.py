"""A parser's strongest features, on a sample of arcs. Only templates about words are named."""

import re
from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from partwise.data.duplicates import first_alike
from partwise.data.table import Table
from partwise.data.trees import NO_HEAD, heads_of
from partwise.features.arcs import PAIR_NAMES, ArcFeatures
from partwise.features.forest import BUILT_IN
from partwise.features.naming import (
    Strongest,
    are_common,
    filled_in,
    largest,
    spread_sample,
    strongest,
)
from partwise.features.properties import hash_properties
from partwise.features.templates import atoms_of
from partwise.features.valence import weight_shape
from partwise.linear.model import LinearModel
from partwise.runtime.arrays import Ints, Keys
from partwise.runtime.hashing import hash_text, mix
from partwise.runtime.jit import as_python
from partwise.search.tasks.arc_eager import MOVE_NAMES
from partwise.stages.parsing.graph import GraphParser
from partwise.stages.parsing.inputs import Attacher, Roles
from partwise.stages.parsing.labeller import Labeller
from partwise.stages.parsing.transitions import TransitionParser
from partwise.stages.parsing.valence import Valence
from partwise.structures.tree.parts import TreeParts

_WORDS, _WORDS_TO_PARSE = 5000, 1000
_mix_arrays: Any = as_python(mix)
_SIDE = " side[d]"
_NEARBY = re.compile(r"(h|d|s0|n0)(\.next|\.previous)*")


def strongest_of(
    attacher: Attacher, labeller: Labeller, trees: Table, raw: Table, roles: Roles
) -> Strongest:
    if len(trees):
        table = trees.take(spread_sample(trees.lengths, _WORDS))
        heads = heads_of(table)
    else:
        table = raw.take(spread_sample(raw.lengths, _WORDS_TO_PARSE))
        heads = attacher.parse(table, roles, False, 1)
    words = np.flatnonzero(heads > 0)
    above = words + heads[words] - table.positions()[words]
    found: Strongest = {}
    if isinstance(attacher, TransitionParser):
        ends = {"s0": np.minimum(words, above), "n0": np.maximum(words, above)}
        pairs = _Pairs(table, roles, attacher.templates, ends)
        found = pairs.strongest(attacher.policy.latest[0], MOVE_NAMES)
    elif isinstance(attacher, GraphParser):
        found = _of_valence(attacher.valence) if attacher.valence else {}
        found |= _of_arcs(attacher, table, roles, heads)
    pairs = _Pairs(table, roles, labeller.templates, {"d": words, "h": above})
    headings = [f"relation {name}" for name in labeller.relations]
    return found | pairs.strongest(labeller.policy.latest[0], headings)


class _Pairs:
    """Templates at pairs of tokens, which `anchors` lists under their places' names."""

    def __init__(
        self, table: Table, roles: Roles, templates: Sequence[str], anchors: dict[str, Ints]
    ) -> None:
        self.templates = [
            template
            for template in templates
            if all(
                name not in (*BUILT_IN, *PAIR_NAMES) and _NEARBY.fullmatch(place)
                for name, place in atoms_of(template.removesuffix(_SIDE))
            )
        ]
        self._table, self._roles, self._anchors = table, roles, anchors
        self._sentences = table.per_token(np.arange(len(table)))
        self._count = len(next(iter(anchors.values()), ()))

    def strongest(self, model: LinearModel, headings: Sequence[str]) -> Strongest:
        if not (self.templates and self._count):
            return {}
        keys, sentences = self.features()
        return strongest(
            model, headings, keys, lambda at: self.name(*divmod(at, self._count)), sentences
        )

    def features(self) -> tuple[Keys, Ints]:
        """The key of each template at each pair, and the sentence in which it stands."""
        atoms = [atoms_of(template.removesuffix(_SIDE)) for template in self.templates]
        names = sorted({name for template_atoms in atoms for name, _ in template_atoms})
        values, keys = hash_properties(self._table, self._roles, names), []
        for template, seed, template_atoms in zip(
            self.templates, hash_text(self.templates), atoms, strict=True
        ):
            folded = [
                values[1 + self._tokens(place), names.index(name)] for name, place in template_atoms
            ]
            if template.endswith(_SIDE):
                folded.append(np.uint64(1) + (self._anchors["d"] > self._anchors["h"]))
            keys.append(reduce(_mix_arrays, folded, np.full(self._count, seed)))
        # Jackknifing has two copies of each tree, and both start on the same line of a file.
        firsts, table = self._table.offsets[:-1], self._table
        sources = first_alike(zip(table.files.codes[firsts], table.lines[firsts], strict=True))
        sentences = sources[self._sentences[next(iter(self._anchors.values()))]]
        return np.concatenate(keys), np.tile(sentences, len(keys))

    def name(self, template: int, pair: int) -> str:
        plain = self.templates[template].removesuffix(_SIDE)
        text = filled_in(plain, self._table, self._roles, lambda at: int(self._tokens(at, pair)))
        if plain == self.templates[template]:
            return text
        is_after = self._anchors["d"][pair] > self._anchors["h"][pair]
        return f"{text}{_SIDE}={'after' if is_after else 'before'}"

    def _tokens(self, place: str, pairs: int | slice = slice(None)) -> Ints:
        """−1 where the place lies outside the sentence."""
        starts = self._anchors[place.partition(".")[0]][pairs]
        tokens = starts + place.count(".next") - place.count(".previous")
        sentences, offsets = self._sentences[starts], self._table.offsets
        return np.where(
            (offsets[sentences] <= tokens) & (tokens < offsets[sentences + 1]), tokens, -1
        )


def _of_arcs(parser: GraphParser, table: Table, roles: Roles, heads: Ints) -> Strongest:
    templates = _Pairs(table, roles, parser.design.templates, {}).templates
    if not templates:
        return {}
    shares = ArcFeatures(templates, table, roles, np.zeros((0, table.size), np.int64)).shares(
        table.offsets
    )
    cells, ends = [], []
    for start, stop in table.bounds():
        allowed = np.arange(stop - start + 1)[:, None] == np.append(NO_HEAD, heads[start:stop])
        allowed[0] = False
        parts = TreeParts.of(allowed, 1)
        sites = shares.sites(start, parts, len(parser.weights))
        cells.append(sites.rows[: sites.starts[-1] : 2])  # Their twins add the distance.
        ends.append(start - 1 + np.stack([parts.heads, parts.dependents]))
    above, words = np.hstack(ends)
    pairs, found = _Pairs(table, roles, templates, {"h": above, "d": words}), {}
    is_common = are_common(*pairs.features()).reshape(len(templates), len(words)).T
    for side, on_side in (("before", words < above), ("after", words > above)):
        entries = np.flatnonzero(on_side[:, None] & is_common)
        distinct, firsts = np.unique(np.concatenate(cells)[entries], return_index=True)
        arcs, kinds = np.divmod(entries[firsts], len(templates))
        found[f"a dependent d {side} its head h"] = largest(
            parser.weights[distinct],
            lambda at, arcs=arcs, kinds=kinds: pairs.name(kinds[at], arcs[at]),  # type: ignore[misc]
        )
    return found


def _of_valence(model: Valence) -> Strongest:
    count, table = len(model.tags), model.weights.reshape(weight_shape(model.count))

    def name(at: int) -> str:
        return f"tag[h]={model.tags[at // count]} tag[d]={model.tags[at % count]}"

    return {
        f"valence: d {side} h": largest(table[:count, at, :count].reshape(-1), name)
        for at, side in enumerate(("before", "after"))
    }
