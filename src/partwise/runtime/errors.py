"""What partwise raises and warns of."""

import warnings
from collections.abc import Collection


class PartwiseError(ValueError):
    """A mistake in the input or the options. The message gives the place, cause and remedy."""


class PartwiseWarning(UserWarning):
    """The work goes on, but the result may be worse than expected."""


def warn(message: str) -> None:
    warnings.warn(message, PartwiseWarning, stacklevel=3)


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value not in list(choices):
        raise PartwiseError(f"{name} must be one of {', '.join(map(str, choices))}; got {value!r}")
