"""Searn for tasks of your own: any structure that a sequence of decisions builds."""

from typing import TYPE_CHECKING

from partwise.runtime.lazy import lazy_names

if TYPE_CHECKING:
    from partwise.estimators.searn import Searn
    from partwise.search.custom.keys import key

__all__ = ["Searn", "key"]

if not TYPE_CHECKING:  # A trained policy runs without the code that trains one.
    __getattr__ = lazy_names("partwise", {"Searn": "estimators.searn", "key": "search.custom.keys"})
