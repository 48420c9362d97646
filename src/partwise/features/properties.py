"""Properties of a token that templates can name, such as `word`, `suffix3` or `feats:Case`.

Saved models name these, so a property's meaning never changes. Add a new name instead.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property, partial

import numpy as np

from partwise.data.line_ends import visible
from partwise.data.table import Table
from partwise.runtime.arrays import Codes, Ints, Keys, offsets_of
from partwise.runtime.errors import PartwiseError
from partwise.runtime.hashing import Texts
from partwise.runtime.jit import kernel


class _Vocabulary:
    """The distinct strings of a column, and the views of them that properties take."""

    def __init__(self, strings: Sequence[str]) -> None:
        self.strings = [unicodedata.normalize("NFC", visible(text) or text) for text in strings]

    @cached_property
    def exact(self) -> Texts:
        return Texts.of(self.strings)

    @cached_property
    def lower(self) -> Texts:
        return Texts.of(map(str.lower, self.strings))

    def prefix(self, size: int) -> Texts:
        return self.lower._replace(stops=np.minimum(self.lower.starts + size, self.lower.stops))

    def suffix(self, size: int) -> Texts:
        return self.lower._replace(starts=np.maximum(self.lower.stops - size, self.lower.starts))

    def attributes(self, names: Sequence[str]) -> Texts:
        return Texts.of(
            "|".join(pair for pair in feats.split("|") if pair.partition("=")[0] in names)
            for feats in self.strings
        )

    def shape(self) -> Texts:
        """Each character's class, with runs merged: "McCoy-12" is "XxXx-d"."""
        points, starts, stops = self.exact
        present = np.flatnonzero(np.bincount(points))
        table = np.zeros(points.max(initial=0) + 1, np.uint32)
        table[present] = [ord(_character_class(chr(point))) for point in present.tolist()]
        classes = table[points]
        kept = np.ones(len(classes), np.bool_)
        kept[1:] = classes[1:] != classes[:-1]
        kept[starts[starts < stops]] = True
        before = offsets_of(kept)
        return Texts(classes[kept], before[starts], before[stops])


View = Callable[[_Vocabulary], Texts]


@cache
def _character_class(character: str) -> str:
    category = unicodedata.category(character)
    if category in ("Lo", "Lm", "Mn", "Mc"):  # A script without case counts as a class of its own.
        return unicodedata.name(character, "?")[0]
    return {"Lu": "X", "Lt": "X", "Ll": "x", "Nd": "d"}.get(category, character)


@cache
def definition(name: str) -> tuple[str, View]:
    """The role of the column that a property reads, and the function that computes it."""
    if re.fullmatch(r"tag|finetag|feats|upos|xpos|class[1-9]|column[1-9][0-9]{0,3}", name):
        return name, lambda vocabulary: vocabulary.exact
    if name in ("word", "lemma"):
        return name, lambda vocabulary: vocabulary.lower
    if name == "form":
        return "word", lambda vocabulary: vocabulary.exact
    if name == "shape":
        return "word", _Vocabulary.shape
    if name.startswith("feats:"):
        return "feats", partial(_Vocabulary.attributes, names=name.split(":")[1:])
    if match := re.fullmatch(r"(prefix|suffix)([1-9])", name):
        return "word", partial(getattr(_Vocabulary, match[1]), size=int(match[2]))
    raise PartwiseError(
        f"a template names the unknown property {name!r}; there are word, form, shape, prefix1 to "
        "prefix9, suffix1 to suffix9, class1 to class9, column2 and so on, lemma, upos, xpos "
        "and feats"
    )


def text_of(name: str, cell: str) -> str:
    """A property's value, given the text in the column that it reads."""
    points, starts, stops = definition(name)[1](_Vocabulary([cell]))
    return "".join(map(chr, points[starts[0] : stops[0]]))


def hash_properties(table: Table, roles: Mapping[str, str], names: Sequence[str]) -> Keys:
    """Hashes as `values[1 + token, property]`. Row 0, all zeros, stands for a missing token.

    `roles` gives the column of the table that plays each role, such as "upos" for "tag".
    """
    values = np.zeros((table.size + 1, len(names)), np.uint64)
    for role in {definition(name)[0] for name in names}:
        column = table.columns[roles[role]]
        if role == "lemma":  # Most words are their own lemma, so the form is the best guess.
            column = column.where(column.known(), table.columns["form"])
        if len(column.values) > table.size:
            column = column.compact()
        positions = [at for at, name in enumerate(names) if definition(name)[0] == role]
        vocabulary = _Vocabulary(column.values)
        hashes = np.stack([definition(names[at])[1](vocabulary).hashes() for at in positions], 1)
        _copy_to_tokens(hashes, column.codes, np.array(positions), values)
    return values


@kernel
def _copy_to_tokens(hashes: Keys, codes: Codes, positions: Ints, values: Keys) -> None:
    for token in range(len(codes)):
        for column in range(len(positions)):
            values[1 + token, positions[column]] = hashes[codes[token], column]
