"""A stream of lines, cut into blocks that can be read each on its own."""

from collections.abc import Callable, Iterator

# About this many characters make a block: enough to hide what each costs to set up.
BLOCK_SIZE = 2_000_000

# A line costs memory beyond its characters.
_LINE_COST = 20


def cut(
    lines: Iterator[str], may_end: Callable[[str, int], bool]
) -> Iterator[tuple[int, list[str]]]:
    """Each block, with the number of its first line. There is always one. It ends on a line
    on which one `may_end`, given the size that the block has by then.

    A short last block joins the one before, since it may hold comments and no sentence.
    """
    first, held = 1, _block(lines, may_end)
    while following := _block(lines, may_end):
        if 2 * sum(map(_size, following)) < BLOCK_SIZE:
            held += following
        else:
            yield first, held
            first, held = first + len(held), following
    yield first, held


def _block(lines: Iterator[str], may_end: Callable[[str, int], bool]) -> list[str]:
    block, size = [], 0
    for line in lines:
        block.append(line)
        size += len(line) + _LINE_COST
        if size >= BLOCK_SIZE and may_end(line, size):
            break
    return block


def _size(line: str) -> int:
    return len(line) + _LINE_COST
