"""Searn for tasks of your own: any structure that a sequence of decisions builds."""

from partwise.search.own.keys import key
from partwise.search.own.learner import Searn

__all__ = ["Searn", "key"]
