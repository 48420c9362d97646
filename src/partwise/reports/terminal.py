"""Scenes as text. Nothing is aligned by columns, so any script and any length stays readable.

Every mark is spelled out, as in "✗ gold: NOUN", so text needs no legend.
"""

import colorsys
from collections.abc import Iterator

from partwise.reports.scenes import Caption, Passage, Scene, TreeScene, heading, runs_right_to_left

_BOLD, _FAINT, _RED = "1", "2", "1;31"
# Deeper words are not indented further, and name their head.
_DEEPEST = 25


def as_text(scene: Scene, coloured: bool = False) -> str:
    pen = _Pen(coloured)
    lines = pen.tree(scene) if isinstance(scene, TreeScene) else pen.passage(scene)
    return "\n".join(lines)


class _Pen:
    def __init__(self, coloured: bool) -> None:
        self._coloured = coloured

    def tree(self, tree: TreeScene) -> Iterator[str]:
        """The sentence, then a line a word: the root first, and dependents under their heads."""
        yield f"{self._styled(heading(tree), _BOLD)}\n{tree.text}\n"
        children: dict[int, list[int]] = {}
        for number, word in enumerate(tree.words, 1):
            children.setdefault(word.head or 0, []).append(number)
        crossing, waiting = tree.crossing(), [(number, "", "") for number in children[0][::-1]]
        while waiting:
            number, branch, indent = waiting.pop()
            word, is_deep = tree.words[number - 1], len(indent) > 3 * _DEEPEST
            name = "no head" if word.head is None else word.relation.caption
            notes = [
                f"({name})" if name else "",
                f"of {word.head}" * is_deep,
                "crosses" * (number in crossing),
            ]
            parts = [_isolated(word.form), *notes, self._styled(word.tag.caption, _FAINT)]
            parts.append(self._correction(word.tag))
            if word.gold_head is not None:
                head = word.gold_head and tree.words[word.gold_head - 1].form
                place = f"of {word.gold_head} {_isolated(head)}" if head else "at the root"
                parts.append(self._styled(f"✗ gold: {word.relation.gold} {place}", _RED))
            else:
                parts.append(self._correction(word.relation))
            yield f"{branch}{self._styled(str(number), _FAINT)} " + "  ".join(filter(None, parts))
            indent = indent[: 3 * _DEEPEST]
            for from_last, child in enumerate(reversed(children.get(number, []))):
                fork, stem = ("├─ ", "│  ") if from_last else ("└─ ", "   ")
                waiting.append((child, indent + fork, indent + stem))

    def passage(self, passage: Passage) -> Iterator[str]:
        whole = [self._caption(passage.label), self._correction(passage.label)]
        yield "  ".join(filter(None, [self._styled(heading(passage), _BOLD), *whole]))
        line: list[str] = []
        for text, label, opens_line, is_glued in passage.stretches:
            if opens_line and line:
                yield "".join(line)
                line = []
            line += [" "] * (bool(line) and not is_glued)
            marks = " ".join(filter(None, [self._caption(label), self._correction(label)]))
            line.append(f"[{_isolated(text)} | {marks}]" if marks else text)
        yield "".join(line)

    def _caption(self, label: Caption) -> str:
        red, green, blue = (round(5 * c) for c in colorsys.hls_to_rgb(label.hue / 360, 0.45, 0.8))
        return self._styled(label.caption, f"1;38;5;{16 + 36 * red + 6 * green + blue}")

    def _correction(self, label: Caption) -> str:
        return self._styled(label.correction and f"✗ {label.correction}", _RED)

    def _styled(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self._coloured and text else text


def _isolated(text: str) -> str:
    """Left-to-right marks keep a terminal from reordering the labels around right-to-left text."""
    return f"\u200e{text}\u200e" if runs_right_to_left(text) else text
