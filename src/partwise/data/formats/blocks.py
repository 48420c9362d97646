"""A stream of lines, cut into blocks that can be read each on its own."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

# About this many characters make a block: enough to hide what each costs to set up.
BLOCK_SIZE = 2_000_000

# A line costs memory beyond its characters.
_LINE_COST = 20


class LineBlock(NamedTuple):
    """Some lines, with the number of the first, and the count of characters before it."""

    lines: Iterable[str]
    first_line: int = 1
    first_offset: int = 0
    follows_blank_line: bool = True
    is_last: bool = True

    @property
    def size(self) -> int:
        """For a block whose lines are a list."""
        lines = list(self.lines)
        return sum(map(len, lines)) + _LINE_COST * len(lines)


def cut(
    lines: Iterator[str], may_end: Callable[[str, int], bool], usual: int
) -> Iterator[LineBlock]:
    """There is always one block. Each has at least the `usual` size, and ends where it `may_end`.

    A short last block joins the one before, since it may hold comments and no sentence.
    """
    first, offset, (held, size) = 1, 0, _block(lines, may_end, usual)
    is_new = True
    while (following := _block(lines, may_end, usual))[0]:
        if 2 * following[1] < usual:
            held, size = held + following[0], size + following[1]
        else:
            yield LineBlock(held, first, offset, is_new, False)
            is_new = not held[-1].strip()
            first, offset = first + len(held), offset + size - (_LINE_COST - 1) * len(held)
            held, size = following
    yield LineBlock(held, first, offset, is_new)


def _block(
    lines: Iterator[str], may_end: Callable[[str, int], bool], usual: int
) -> tuple[list[str], int]:
    block, size = [], 0
    for line in lines:
        block.append(line)
        size += len(line) + _LINE_COST
        if size >= usual and may_end(line, size):
            break
    return block, size
