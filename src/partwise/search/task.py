"""What the Searn engine needs to know about a problem."""

from typing import Protocol

from partwise.runtime.arrays import Bools, Floats, Ints, Keys

FINISHED = -1


class Task(Protocol):
    """A set of examples, and a way to build each one's output by a sequence of decisions.

    A task is a `NamedTuple` of arrays and numbers under `@compiled_methods`. A partial output is a
    `state`: integers that start at zero, and that the engine copies to try an action. Decisions
    come in kinds, numbered from 0, and each kind has a classifier of its own.
    """

    def action_counts(self) -> tuple[int, ...]:
        """How many actions each kind of decision has."""

    def lengths(self) -> Ints:
        """Each example's length, such as its number of words."""

    def state_size(self, length: int) -> int:
        """How many integers the state of an example of this length needs."""

    def feature_room(self, length: int) -> int:
        """How long a buffer `features` needs."""

    # Kernels call the rest.

    def start(self, example: int, state: Ints) -> None: ...

    def decision(self, example: int, state: Ints) -> int:
        """The kind of the next decision, or `FINISHED`."""

    def restrict(self, example: int, state: Ints, legal: Bools) -> None:
        """Clear the actions that cannot be taken now. At least one must remain."""

    def features(self, example: int, state: Ints, keys: Keys) -> int:
        """Write feature keys at the start of `keys`, and return how many."""

    def apply(self, example: int, state: Ints, action: int) -> None: ...

    def oracle(self, example: int, state: Ints, costs: Floats) -> bool:
        """Define the reference policy, which takes a cheapest action by `costs` (zero on entry).

        Return True if these are the actions' true costs, as from a dynamic oracle. Otherwise the
        engine estimates them by roll-outs. Leaving them all zero makes the reference random.
        """

    def loss(self, example: int, state: Ints) -> float:
        """The loss of a finished state."""

    def output(self, example: int, state: Ints, labels: Ints) -> None:
        """Write a finished state's output: one integer for each unit of the example's length."""
