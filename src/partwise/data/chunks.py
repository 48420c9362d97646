"""Labels that spell out spans, such as B-PER I-PER O or PER-B PER-I O, and their schemes."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from partwise.runtime.arrays import Bools, Ints

SCHEMES = ("IOB2", "IOB1", "BIOES")

_ROLE_FIRST = re.compile(r"(?P<role>[BIESLUM])(?:[-_](?P<kind>.+))?")
_ROLE_LAST = re.compile(r"(?P<kind>.+)[-_](?P<role>[BIESLUM])")
_SYNONYMS = {"L": "E", "U": "S", "M": "I"}
# Labels that break every scheme in more than this share of their pairs only look like chunks.
_MOST_VIOLATIONS = 0.1


class Rules(NamedTuple):
    """Which labels may come first, follow which (`follows[previous, label]`), and come last."""

    first: Bools
    follows: Bools
    last: Bools


class Chunks:
    """A list of labels, each read as a role (B, I, E, S or O) and the kind of its span."""

    def __init__(self, labels: Sequence[object]) -> None:
        matches = _matches(list(map(str, labels)))
        roles = [m["role"] if m else "O" for m in matches]
        self.roles = np.array([_SYNONYMS.get(role, role) for role in roles], str)
        kinds = [m["kind"] or "" if m else "" for m in matches]
        self.kinds = sorted(set(kinds))
        self._kind = np.array([self.kinds.index(kind) for kind in kinds], np.int64)
        self.are_chunks = all(m or label == "O" for m, label in zip(matches, labels, strict=True))
        self.are_chunks &= any(kinds) or "B" in labels

    def spans(self, codes: Ints, opens_sentence: Bools) -> tuple[Ints, Ints, Ints]:
        """The first token, last token and kind of each span, as `conlleval` finds them."""
        breaks = np.ones(len(codes) + 1, np.bool_)
        breaks[1:-1] = ~self.continues[codes[:-1], codes[1:]] | opens_sentence[1:]
        inside = (kinds := self.span_kinds[codes]) >= 0
        (firsts,), (lasts,) = (inside & breaks[:-1]).nonzero(), (inside & breaks[1:]).nonzero()
        return firsts, lasts, kinds[firsts]

    @cached_property
    def span_kinds(self) -> Ints:
        """Each label's place in `kinds`, or −1 if it is outside every span."""
        return np.where(self._is("O"), -1, self._kind)

    @cached_property
    def continues(self) -> Bools:
        """Whether a label and the next are in one span."""
        return np.asarray(self._same_kind() & np.outer(self._is("BI"), self._is("IE")))

    def twins(self) -> Ints:
        """`twins[label, kind]` is the label that has the same role in that kind of span, or −1."""
        places = {pair: at for at, pair in enumerate(zip(self.roles, self._kind, strict=True))}
        kinds = range(len(self.kinds))
        return np.array([[places.get((role, kind), -1) for kind in kinds] for role in self.roles])

    def rules(self, scheme: str | None) -> Rules:
        anywhere = np.ones(len(self._kind), np.bool_)
        first, last, joined = anywhere, anywhere, self.continues
        if scheme == "IOB2":
            first = ~self._is("I")
        elif scheme == "IOB1":  # B only separates two spans of one kind.
            first, joined = ~self._is("B"), self._same_kind() & self._is("BI")[:, None]
        elif scheme == "BIOES":
            first, last = ~self._is("IE"), ~self._is("BI")
        return Rules(first, joined | np.outer(last, first), last)

    def scheme_of(self, codes: Ints, opens_sentence: Bools) -> str | None:
        """The scheme that these labels break least. A code of −1 is an unknown label."""
        if not self.are_chunks:
            return None
        known, violations = codes >= 0, {}
        pairs = known[:-1] & known[1:] & ~opens_sentence[1:]
        has_ends = self._is("ES").any()
        for scheme in SCHEMES[2:] if has_ends else SCHEMES[:2]:
            first, follows, last = self.rules(scheme)
            if (first & last & follows.diagonal()).any():  # Then any length has a labelling.
                violations[scheme] = (
                    (~follows[codes[:-1], codes[1:]] & pairs).sum()
                    + (~first[codes] & known & opens_sentence).sum()
                    + (~last[codes] & known & np.roll(opens_sentence, -1)).sum()
                )
        best = min(violations, key=violations.__getitem__, default=None)
        return best if best and violations[best] <= _MOST_VIOLATIONS * known.sum() else None

    def _is(self, roles: str) -> Bools:
        return np.isin(self.roles, list(roles))

    def _same_kind(self) -> Bools:
        return np.asarray(self._kind[:, None] == self._kind)


@lru_cache(64)
def chunks_of(labels: tuple[object, ...]) -> Chunks:
    """`Chunks` for a model's labels, cached since every prediction needs them.

    If the labels are O and plain types such as PER, each run of one type is a span.
    """
    chunks = Chunks(labels)
    if chunks.are_chunks or "O" not in labels:
        return chunks
    return Chunks([each if each == "O" else f"I-{each}" for each in labels])


def _matches(labels: Sequence[str]) -> list[re.Match[str] | None]:
    """A label such as `E-B` can be read both ways, and is read as most of the others are."""
    first, last = (list(map(each.fullmatch, labels)) for each in (_ROLE_FIRST, _ROLE_LAST))
    if not any(m and m["role"] == "B" for m in first + last):
        # Tags such as NOUN-S and NOUN-M end in a role by chance.
        last = [m if m and m["role"] == "I" else None for m in last]
    if sum(map(bool, last)) > sum(bool(m and m["kind"]) for m in first):
        first, last = last, first
    return [one or other for one, other in zip(first, last, strict=True)]
