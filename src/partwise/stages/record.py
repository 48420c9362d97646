"""What a model remembers of its training. No prediction depends on it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from partwise.data.model_file import require_strings


class Decision(NamedTuple):
    """One choice of a plan, such as the learner, and why it was made."""

    name: str
    value: str
    reason: str

    def under(self, heading: str) -> "Decision":
        """With the name of its stage or column before its own."""
        return self._replace(name=f"{heading}: {self.name}")


class Record(NamedTuple):
    """`fitted` has the estimator's fitted attributes, without their last underscore. `data` counts
    what it was trained on, `strongest` names its largest weights, and `plan` is for `inspect`.
    """

    fitted: Mapping[str, Any] = {}
    data: Mapping[str, int] = {}
    strongest: Mapping[str, list[tuple[str, float]]] = {}
    plan: Sequence[Decision] = ()

    @staticmethod
    def restore(saved: Mapping[str, Any]) -> "Record":
        require_strings(list(saved["fitted"].get("titles", {}).values()), "titles")
        return Record(
            dict(saved["fitted"]),
            {name: int(count) for name, count in saved["data"].items()},
            {
                heading: [(str(name), float(weight)) for name, weight in features]
                for heading, features in saved["strongest"].items()
            },
            [Decision(*map(str, decision)) for decision in saved["plan"]],
        )


class Trained(NamedTuple):
    """An estimator's main stage, any segmenter, and the `Mixing` of any network that it uses."""

    stage: Any
    record: Record
    segmenter: Any = None
    mixing: Any = None
