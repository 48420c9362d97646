"""What partwise raises and warns of."""

import warnings
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Integral, Real

from partwise.runtime.printable import printable


class PartwiseError(ValueError):
    """A mistake in the input or the options. The message gives the place, cause and remedy."""

    def __str__(self) -> str:
        return printable(super().__str__())


class PartwiseWarning(UserWarning):
    """The work goes on, but the result may be worse than expected."""


_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


def warn(message: str) -> None:
    if (collected := _collected.get()) is None:
        warnings.warn(printable(message), PartwiseWarning, stacklevel=3)
    else:
        collected.append(message)


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """Collect this thread's warnings in a list. `warnings.catch_warnings` is not thread-safe."""
    token = _collected.set(collected := list[str]())
    try:
        yield collected
    finally:
        _collected.reset(token)


def warn_of_items(places: Sequence[str], cause: str, outcome: str) -> None:
    """One warning for all the items that have the same fault. It names the first few."""
    if places:
        more = f" and {len(places) - 3:,} more" if len(places) > 3 else ""
        warn(f"{'; '.join(places[:3])}{more}: {cause}, so {outcome}")


def missing_extra(user: str, extra: str) -> PartwiseError:
    return PartwiseError(
        f'{user} needs the extra {extra}; in a clone of partwise, run: pip install ".[{extra}]"'
    )


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value not in list(choices):
        listed = ", ".join(str(each) for each in choices if each is not None)
        raise PartwiseError(f"{name} must be one of {listed}; got {value!r}")


def check_number(
    name: str, value: object, least: float, most: float, inclusive: bool = False
) -> None:
    within = isinstance(value, Real) and least <= float(value) <= most
    if not (within and (inclusive or value != least)):
        bound = f"{'at least' if inclusive else 'above'} {least:g}"
        raise PartwiseError(f"{name} must be {bound} and at most {most:g}; got {value!r}")


def check_jobs(n_jobs: int | None) -> int | None:
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise PartwiseError(
            f"the number of jobs must be 1 or more, or -1 for all cores; got {n_jobs!r}"
        )
    return n_jobs


def check_count(name: str, value: object, least: int = 1) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise PartwiseError(f"{name} must be a whole number from {least} up; got {value!r}")
