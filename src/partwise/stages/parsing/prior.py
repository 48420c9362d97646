"""A prior: rules that score arcs by their tags, and name the plainest relations.

Saved models hold their rules, so the meaning of a key may not change.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from numbers import Real
from typing import Any

import numpy as np

from partwise.data.table import UNKNOWN, Column, Table
from partwise.runtime.arrays import Bools, Floats, Ints
from partwise.runtime.errors import PartwiseError, check_choice
from partwise.structures.tree.parts import TreeParts

_KEYS = ("tags", "groups", "arcs", "relations", "adpositions", "punctuation")
_ARC_KEYS = ("head", "dependent", "side", "order", "times", "across", "score")
_SIDES, _ORDERS = ("before", "after"), ("head-initial", "head-final")
_TIMES = ("one", "adjacent", "log distance")
_MOST_TAGS, _LARGEST_SCORE = 200, 100


class Prior:
    """Rules, as a TOML file gives them, compiled for one word order.

    A tag's code is its position in `tags`. Any other tag has the next code, and the root the last.
    """

    def __init__(self, rules: Mapping[str, Any], head_final: bool = False) -> None:
        self.rules, self.head_final = _table("a prior", rules, _KEYS), head_final
        self.tags = list(dict.fromkeys(_words("tags", rules.get("tags"))))
        if len(self.tags) > _MOST_TAGS:
            raise PartwiseError(f"a prior has at most {_MOST_TAGS} tags; got {len(self.tags)}")
        self._root = len(self.tags) + 1
        self._codes = {tag: [code] for code, tag in enumerate(self.tags)} | {"ROOT": [self._root]}
        for name, members in _table("groups", rules.get("groups", {})).items():
            self._codes[name] = self._named(f"the group {name}", members)
        self._markers = [
            self._named(key, rules[key]) if key in rules else []
            for key in ("adpositions", "punctuation")
        ]
        self._compile_arcs()
        self._compile_relations()

    def codes(self, tags: Column) -> Ints:
        return tags.indices_in(self.tags) % self._root

    def scores(self, codes: Ints, parts: TreeParts) -> Floats:
        """The score of each part of a sentence whose words have these codes."""
        heads, dependents, tags = parts.heads, parts.dependents, np.append(self._root, codes)
        left, right = np.minimum(heads, dependents), np.maximum(heads, dependents)
        seen = np.cumsum(tags[:, None] == self._across, axis=0, dtype=np.int16)
        facts = np.empty((len(heads), self._arcs.shape[-1]), np.float32)
        facts[:, 0], facts[:, 1], facts[:, 2] = 1, right - left == 1, np.log(right - left)
        facts[:, len(_TIMES) :] = seen[right - 1] > seen[left]
        weights = self._arcs[tags[heads], tags[dependents], (dependents > heads).astype(np.int64)]
        scores = np.zeros(parts.size, np.float32)
        scores[: len(heads)] = np.einsum("af,af->a", weights, facts)
        return scores

    def relations(self, table: Table, tags: Column, heads: Ints) -> Column:
        """Each word's relation by the rules, or unknown."""
        codes = self.codes(tags)
        above = np.where(
            heads > 0, codes[table.per_token(table.offsets[:-1]) + heads - 1], self._root
        )
        return Column(self._relations[above, codes], self.relation_names)

    def looks_head_final(self, table: Table, tags: Column) -> bool:
        """Whether adpositions close more stretches between punctuation than they open."""
        adposition, punctuation = (np.isin(self.codes(tags), each) for each in self._markers)
        first = table.positions() == 1
        opens, closes = first | np.roll(punctuation, 1), np.roll(first | punctuation, -1)
        return bool((adposition & closes).sum() > (adposition & opens).sum())

    def export(self) -> dict[str, Any]:
        return {"rules": self.rules, "head_final": self.head_final}

    def _compile_arcs(self) -> None:
        """`_arcs[head, dependent, side]` weighs the `_TIMES`, and then the tags in `_across`."""
        crossed: dict[int, int] = {}
        entries = []
        for number, rule in enumerate(_rules(self.rules, "arcs"), 1):
            with _within(f"rule {number} of arcs"):
                _table("a rule", rule, _ARC_KEYS)
                for key, choices in (("side", _SIDES), ("order", _ORDERS), ("times", _TIMES)):
                    check_choice(key, rule.get(key, choices[0]), choices)
                score = rule.get("score")
                if not (isinstance(score, Real) and abs(float(score)) <= _LARGEST_SCORE):
                    raise PartwiseError(f"score must be a number within ±{_LARGEST_SCORE}")
                facts = [_TIMES.index(rule.get("times", "one"))]
                if "across" in rule:
                    if "times" in rule:
                        raise PartwiseError("a rule may have across or times, but not both")
                    codes = self._named("across", rule["across"])
                    facts = [len(_TIMES) + crossed.setdefault(c, len(crossed)) for c in codes]
                sides = [at for at, side in enumerate(_SIDES) if rule.get("side", side) == side]
                cells = np.ix_(
                    *map(np.flatnonzero, self._ends(rule)), *map(np.array, (sides, facts))
                )
            if rule.get("order") != _ORDERS[not self.head_final]:
                entries.append((cells, score))
        self._across = np.array(list(crossed), np.int64)
        self._arcs = np.zeros((self._root + 1, self._root, 2, len(_TIMES) + len(crossed)), "f4")
        for cells, score in entries:
            self._arcs[cells] += score

    def _compile_relations(self) -> None:
        self.relation_names = [UNKNOWN]
        self._relations = np.zeros((self._root + 1, self._root), np.int32)
        for number, rule in enumerate(_rules(self.rules, "relations"), 1):
            with _within(f"rule {number} of relations"):
                _table("a rule", rule, ("head", "dependent", "relation"))
                if len(names := _words("relation", rule.get("relation"))) > 1:
                    raise PartwiseError("a relation is one word")
                self._relations[np.ix_(*self._ends(rule))] = number
                self.relation_names += names

    def _ends(self, rule: Mapping[str, Any]) -> tuple[Bools, Bools]:
        """The heads and the dependents that a rule names. One that it leaves out is any word."""
        codes = np.arange(self._root + 1)
        heads, dependents = (
            np.isin(codes, self._named(key, rule[key])) if key in rule else codes < self._root
            for key in ("head", "dependent")
        )
        return heads, dependents[:-1]

    def _named(self, key: str, text: object) -> list[int]:
        for name in (names := _words(key, text)):
            if name not in self._codes:
                raise PartwiseError(f"{key} names {name!r}, which is not among the tags or groups")
        return sorted({code for name in names for code in self._codes[name]})


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except PartwiseError as error:
        raise PartwiseError(f"{place}: {error}") from None


def _words(key: str, text: object) -> list[str]:
    if not (isinstance(text, str) and text.split()):
        raise PartwiseError(f'{key} must be text, with spaces between names: "NOUN PROPN"')
    return text.split()


def _rules(rules: Mapping[str, Any], key: str) -> list[Any]:
    if not isinstance(found := rules.get(key, []), list):
        raise PartwiseError(f"{key} must be a list of rules")
    return found


def _table(what: str, value: Any, keys: Collection[str] | None = None) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise PartwiseError(f"{what} must be a table of keys and values; got {value!r:.60}")
    for key in value:
        check_choice(f"a key of {what}", key, keys or value)
    return value
