"""Scenes as SVG. Every mark carries its own style, so it needs no style sheet and no script."""

import colorsys
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from html import escape
from typing import NamedTuple

from partwise.data.prose import breakable
from partwise.reports.legend import (
    CROSSING,
    DOTS,
    DOTTED_BELOW,
    FAINT,
    GOLD,
    INK,
    WRONG,
    legend_for,
)
from partwise.reports.scenes import Caption, Passage, Scene, TreeScene, heading, runs_right_to_left

_WORD, _SMALL, _LEVEL, _MARGIN, _PAGE = 16, 11, 17, 12, 860
# A label stands near its dependent, since the middle of a long arc may be out of sight.
_LABEL_REACH = 70


class Drawing(NamedTuple):
    width: float
    height: float
    marks: str

    def svg(self) -> str:
        size = f'width="{self.width:.0f}" height="{self.height:.0f}"'
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {self.width:.0f} '
            f'{self.height:.0f}" font-family="sans-serif" font-size="{_SMALL}" '
            f'text-anchor="middle" direction="ltr" fill="{INK}">{self.marks}</svg>'
        )


def as_svg(scenes: Iterable[Scene]) -> str:
    """One SVG with the scenes stacked vertically, and then any legend, on a white background."""
    marks, width, top = [], 0.0, 0.0
    for scene in scenes:
        drawing = draw_tree(scene) if isinstance(scene, TreeScene) else _draw_passage(scene)
        title = heading(scene)
        if isinstance(scene, Passage):
            title = " · ".join(filter(None, [title, scene.label.caption, scene.label.correction]))
        marks.append(_text(_MARGIN, top + 20, title, FAINT, ' text-anchor="start"'))
        marks.append(f'<g transform="translate(0 {top + 24:.0f})">{drawing.marks}</g>\n')
        width = max(width, drawing.width, _width(title, _SMALL) + 2 * _MARGIN)
        top += 24 + drawing.height
    for colour, text in legend_for("".join(marks)):
        marks.append(_text(_MARGIN, top + _SMALL, text, colour, ' text-anchor="start"'))
        width, top = max(width, _width(text, _SMALL) + 2 * _MARGIN), top + _LEVEL
    background = '<rect width="100%" height="100%" fill="white"/>'
    return Drawing(width, top, background + "".join(marks)).svg() + "\n"


def draw_tree(tree: TreeScene) -> Drawing:
    """Arcs stand above the words. Where the gold head differs, its arc hangs below them."""
    words, crossing = tree.words, tree.crossing()
    below = [
        [w.tag.caption, w.tag.correction, w.relation.correction * (w.gold_head in (None, w.head))]
        for w in words
    ]
    edge, centres = float(_MARGIN), [0.0]
    for word, captions in zip(words, below, strict=True):
        # The arc to a neighbour must be longer than its label.
        on_arcs = (
            _width(each or "", _SMALL) + 16 for each in (word.relation.caption, word.relation.gold)
        )
        room = 14 + max(_width(word.form, _WORD), *on_arcs, *(_width(c, _SMALL) for c in captions))
        centres.append(edge + room / 2)
        edge += room
    width, rtl = edge + _MARGIN, runs_right_to_left(tree.text)
    centres = [width - centre for centre in centres] if rtl else centres
    heads = {at: word.head for at, word in enumerate(words, 1) if word.head is not None}
    gold_heads = {
        at: w.gold_head
        for at, w in enumerate(words, 1)
        if w.gold_head is not None and w.gold_head != w.head
    }
    levels, gold_levels = _levels(heads), _levels(gold_heads)
    floor = _MARGIN + _LEVEL * max(levels.values(), default=0) + 6
    rows = max(sum(map(bool, captions)) for captions in below)
    bottom, lines, texts = floor + 26 + 14 * rows, [], []
    for at, (word, captions) in enumerate(zip(words, below, strict=True), 1):
        x, style = centres[at], f' font-size="{_WORD}"' + ' direction="rtl"' * rtl
        texts.append(_text(x, floor + 18, word.form, INK, style))
        colours = (FAINT if word.tag.gold is None else WRONG, GOLD, GOLD)
        for row, (caption, colour) in enumerate(
            p for p in zip(captions, colours, strict=True) if p[0]
        ):
            texts.append(_text(x, floor + 34 + 14 * row, caption, colour))
        if at in heads:
            colour = WRONG if word.relation.correction else CROSSING if at in crossing else INK
            confidence = word.relation.confidence
            is_uncertain = confidence is not None and confidence < DOTTED_BELOW
            arc = _Arc(x, centres[heads[at]] if heads[at] else None, floor, -_LEVEL * levels[at])
            lines.append(arc.line(colour, f' stroke-dasharray="{DOTS}"' * is_uncertain))
            texts.append(arc.label(word.relation.caption, colour))
        if at in gold_heads:
            arc = _Arc(
                x,
                centres[gold_heads[at]] if gold_heads[at] else None,
                bottom,
                _LEVEL * gold_levels[at],
            )
            lines.append(arc.line(GOLD, ""))
            texts.append(arc.label(word.relation.gold or "", GOLD))
    height = bottom + _LEVEL * max(gold_levels.values(), default=0) + _MARGIN
    return Drawing(width, height, "".join(lines + texts))


class _Arc(NamedTuple):
    """An arc from `head` to the dependent at `x`, of height `rise`. A root's is a vertical line."""

    x: float
    head: float | None
    floor: float
    rise: float

    def line(self, colour: str, style: str) -> str:
        x, floor, top, back = self.x, self.floor, self.floor + self.rise, 6 if self.rise < 0 else -6
        path = f"M{x:.0f} {top:.0f}"
        if self.head is not None:
            step = 6 if x > self.head else -6
            path = (
                f"M{self.head + step:.0f} {floor:.0f}V{top + back:.0f}q0 {-back} {step} {-back}"
                f"H{x - step:.0f}q{step} 0 {step} {back}"
            )
        return (
            f'<path d="{path}V{floor:.0f}" fill="none" stroke="{colour}"{style}/>'
            f'<path d="M{x:.0f} {floor:.0f}l-3 {-back}h6z" fill="{colour}"/>'
        )

    def label(self, text: str, colour: str) -> str:
        room, x, y = _width(text, _SMALL) + 2, self.x, self.floor + self.rise
        if self.head is not None:
            reach = min(abs(self.head - x) / 2 - 3, max(_LABEL_REACH, room / 2 + 8))
            x += reach if self.head > x else -reach
        box = f'x="{x - room / 2:.0f}" y="{y - 6:.0f}" width="{room:.0f}" height="12"'
        background = f'<rect {box} fill="white"/>'
        return background + _text(x, y + 4, text, colour) if text else ""


def _levels(heads: Mapping[int, int]) -> dict[int, int]:
    """Shorter arcs lie lower, and two that overlap never share a level. Roots stand above all."""
    heights, levels = [0] * (max([0, *heads, *heads.values()]) + 1), {}
    for word in sorted(filter(heads.get, heads), key=lambda word: abs(heads[word] - word)):
        low, high = sorted((word, heads[word]))
        levels[word] = 1 + max(heights[low:high])
        heights[low:high] = [levels[word]] * (high - low)
    return dict.fromkeys(heads, 1 + max(heights)) | levels


def _draw_passage(passage: Passage) -> Drawing:
    rtl, marks = runs_right_to_left(passage.text), []
    x, y, width = float(_MARGIN), 6.0, 0.0
    placed = []
    for text, label, size, colour, opens_line in _atoms(passage):
        room = _width(text, size) + 6
        if x > _MARGIN and (opens_line or x + room > _PAGE):
            x, y = _MARGIN, y + 28
        placed.append((x, y, room, text, label, size, colour))
        x += room
        width = max(width, x + _MARGIN)
    for left, top, room, text, label, size, colour in placed:
        left = width - left - room if rtl else left
        if label.name:
            box = f'x="{left:.0f}" y="{top:.0f}" width="{room + 1:.0f}" height="23"'
            marks.append(f'<rect {box} fill="{tint(label)}"/>')
        style = f' font-size="{size}"' + ' direction="rtl"' * (rtl and size == _WORD)
        marks.append(_text(left + room / 2, top + 17, text, colour, style))
    return Drawing(width, y + 28 + _MARGIN, "".join(marks))


def _atoms(passage: Passage) -> Iterator[tuple[str, Caption, int, str, bool]]:
    """Unbreakable pieces: each one's text, label, size and colour, and whether it opens a line."""
    for text, label, opens_line, _ in passage.stretches:
        for at, word in enumerate(breakable(text)):
            yield word, label, _WORD, INK, opens_line and not at
        if label.caption:
            yield label.caption, label, _SMALL, FAINT if label.gold is None else WRONG, False
        if label.correction:
            yield label.correction, Caption(), _SMALL, GOLD, False
        yield "", Caption(), _SMALL, INK, False


def tint(label: Caption) -> str:
    red, green, blue = (round(255 * c) for c in colorsys.hls_to_rgb(label.hue / 360, 0.89, 0.75))
    return f"#{red:02x}{green:02x}{blue:02x}"


def _text(x: float, y: float, text: str, colour: str, style: str = "") -> str:
    fill = f' fill="{colour}"' * (colour != INK)
    return text and f'<text x="{x:.0f}" y="{y:.0f}"{fill}{style}>{escape(text)}</text>'


@lru_cache(50_000)
def _width(text: str, size: int) -> float:
    """An overestimate of the text's width, since the reader's fonts are not known."""
    return size * sum(map(_ems, text))


@lru_cache(10_000)
def _ems(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    if unicodedata.east_asian_width(character) in "WF" or character in "mwMW%@—жшщюЖШЩЮ":
        return 1
    return 0.33 if character in "ijlI.,:;!|' ()ftr" else 0.74 if character.isupper() else 0.62
