"""What a model remembers of its training for `partwise inspect`. No prediction depends on it."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Notes(NamedTuple):
    """`data` counts what it was trained on, and `strongest` names its largest weights."""

    data: Mapping[str, int] = {}
    strongest: Mapping[str, list[tuple[str, float]]] = {}

    @staticmethod
    def restore(saved: Mapping[str, Any]) -> "Notes":
        """Files before format 3 have none."""
        return Notes(
            {name: int(count) for name, count in saved.get("data", {}).items()},
            {
                heading: [(str(name), float(weight)) for name, weight in own]
                for heading, own in saved.get("strongest", {}).items()
            },
        )
