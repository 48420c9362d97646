"""A picture's content, independent of its format: a tree, or a passage of labelled stretches."""

import unicodedata
import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

# A confidence is printed only if it is below this.
_SURE = 0.995
_HUES = {"pos": 130, "neg": 5, "neu": 215, "summary": 50, "chosen": 50}
_HUES |= {"per": 270, "loc": 150, "org": 35, "misc": 195}


class Caption(NamedTuple):
    """A label as it is shown. `gold` is given only if the gold label differs."""

    name: str = ""
    confidence: float | None = None
    gold: str | None = None

    @property
    def caption(self) -> str:
        if self.confidence is None or not self.confidence < _SURE:
            return self.name
        return f"{self.name} {self.confidence:.0%}".strip()

    @property
    def correction(self) -> str:
        return "" if self.gold is None else f"gold: {self.gold or 'none'}"

    @property
    def hue(self) -> int:
        key = self.name.lower().removesuffix("itive").removesuffix("ative").removesuffix("tral")
        return _HUES.get(key, zlib.crc32(self.name.encode()) * 47 % 360)


class Word(NamedTuple):
    """Heads count from 1. If the head or the relation differs, `relation` has a gold label, and
    `gold_head` is given unless the gold head is no word of this sentence.
    """

    form: str
    tag: Caption
    head: int | None
    relation: Caption
    gold_head: int | None = None


class TreeScene(NamedTuple):
    title: str
    words: Sequence[Word]

    @property
    def text(self) -> str:
        return " ".join(word.form for word in self.words)

    @property
    def differences(self) -> int:
        return sum((w.tag.gold is not None) + (w.relation.gold is not None) for w in self.words)

    def crossing(self) -> set[int]:
        """The words whose arc is non-projective: it spans a word whose head lies outside it."""
        heads = [word.head for word in self.words]
        return {
            word
            for word, head in enumerate(heads, 1)
            if head
            for low, high in [sorted((word, head))]
            if any(h is not None and not low <= h <= high for h in heads[low : high - 1])
        }


class Stretch(NamedTuple):
    """A piece of text with its label. If it `is_glued`, no space comes before it."""

    text: str
    label: Caption = Caption()
    opens_line: bool = False
    is_glued: bool = False


class Passage(NamedTuple):
    """`label` is the label of the whole passage."""

    title: str
    stretches: Sequence[Stretch]
    label: Caption = Caption()

    @property
    def text(self) -> str:
        return " ".join(stretch.text for stretch in self.stretches)

    @property
    def differences(self) -> int:
        labels = [self.label, *(stretch.label for stretch in self.stretches)]
        return sum(label.gold is not None for label in labels)


Scene = TreeScene | Passage


def heading(scene: Scene) -> str:
    count = scene.differences
    return scene.title + f" · {count} difference{'s' * (count > 1)}" * bool(count)


def runs_right_to_left(text: Iterable[str]) -> bool:
    """Whether most letters run right to left. The first ones may be a foreign name."""
    if isinstance(text, str) and text.isascii():
        return False
    kinds = list(map(unicodedata.bidirectional, text))
    return kinds.count("R") + kinds.count("AL") > kinds.count("L")
