"""A stream of lines, cut into blocks that can be read each on its own."""

from collections.abc import Callable, Iterator
from itertools import islice

# About this many characters make a block: enough to hide what each costs to set up.
BLOCK_SIZE = 2_000_000

_STEP = 100


def cut(lines: Iterator[str], may_end: Callable[[str], bool]) -> Iterator[tuple[int, list[str]]]:
    """Each block, with the number of its first line. There is always one. It ends on a line
    on which one `may_end`.

    A short last block joins the one before, since it may hold comments and no sentence.
    """
    first, held = 1, _block(lines, may_end)
    while following := _block(lines, may_end):
        if 2 * _size(following) < BLOCK_SIZE:
            held += following
        else:
            yield first, held
            first, held = first + len(held), following
    yield first, held


def _block(lines: Iterator[str], may_end: Callable[[str], bool]) -> list[str]:
    block: list[str] = []
    size = 0
    while size < BLOCK_SIZE and (more := list(islice(lines, _STEP))):
        block += more
        size += _size(more)
    while block and not may_end(block[-1]) and (more := list(islice(lines, 1))):
        block += more
    return block


def _size(lines: list[str]) -> int:
    """A line costs memory beyond its characters."""
    return sum(map(len, lines)) + 20 * len(lines)
