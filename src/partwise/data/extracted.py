"""Text that was taken out of markup or subtitles, and knows where in its file each part stood."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple


class Position(NamedTuple):
    """A line of the file, from 1. In a recording, also who speaks there, and when."""

    line: int
    speaker: str = ""
    time: str = ""

    def as_keys(self) -> dict[str, str]:
        """What a node gets of this, beside its text."""
        known = {"speaker": self.speaker, "time": self.time}
        return {key: value for key, value in known.items() if value}


class ExtractedText(str):
    """From `starts[i]` on, the text stood at `positions[i]`.

    It is a string, so it passes as any document's text. What looks like a tag in it is a word.
    """

    starts: Sequence[int] = (0,)
    positions: Sequence[Position] = (Position(1),)

    @staticmethod
    def of(parts: Iterable[tuple[str, Position]]) -> "ExtractedText":
        texts, starts, positions, size = [], [], [], 0
        for part, position in parts:
            texts.append(part)
            starts.append(size)
            positions.append(position)
            size += len(part)
        text = ExtractedText("".join(texts))
        if starts:
            text.starts, text.positions = starts, positions
        return text

    @staticmethod
    def of_lines(text: str) -> "ExtractedText":
        """For a text whose lines are those of its file."""
        lines = text.split("\n")
        ends = ["\n"] * (len(lines) - 1) + [""]
        return ExtractedText.of(
            (line + end, Position(number))
            for number, (line, end) in enumerate(zip(lines, ends, strict=True), 1)
        )

    def position_at(self, offset: int) -> Position:
        return self.positions[bisect_right(self.starts, offset) - 1]

    def lines(self) -> Iterator[tuple["ExtractedText", Position]]:
        """Those that are not blank, each with the position of its start."""
        start = 0
        for line in self.split("\n"):
            if line.strip():
                position = self.position_at(start)
                yield ExtractedText.of([(line.strip(), position)]), position
            start += len(line) + 1
