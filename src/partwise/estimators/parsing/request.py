"""What each way of training a parser is given, and what it hands back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from partwise.data.table import Table
from partwise.data.trees import NO_HEAD, heads_of
from partwise.estimators.parsing import inputs
from partwise.estimators.parsing.inputs import Roles
from partwise.estimators.parsing.prior import Prior
from partwise.runtime.arrays import Array, Ints


class Attacher(Protocol):
    """A model that gives each word a head."""

    @property
    def templates(self) -> list[str]: ...

    def parse(self, table: Table, roles: Roles, keep: bool, n_jobs: int | None) -> Ints: ...

    def export(self) -> tuple[dict[str, Any], dict[str, Array]]: ...


class Fitted(NamedTuple):
    attacher: Attacher
    learner: str
    features: str
    iterations: int


@dataclass(frozen=True)
class Request:
    """`trees` have some heads and `raw` has none. `options` are the estimator's parameters."""

    trees: Table
    raw: Table
    roles: Roles
    dev: Table | None
    options: Mapping[str, Any]
    seed: int
    n_jobs: int | None
    prior: Prior | None = None

    @property
    def supervision(self) -> str:
        if not len(self.raw):
            return "supervised"
        return "semi-supervised" if len(self.trees) else "unsupervised"

    def chosen(self, *names: str) -> dict[str, Any]:
        """Those of the options that the user has set."""
        return {name: self.options[name] for name in names if self.options[name] is not None}

    def dev_score(self, templates: list[str]) -> Callable[[Attacher], float] | None:
        """UAS on the dev data, if there is any, for a parser with these templates."""
        if (dev := self.dev) is None:
            return None
        inputs.check_columns(dev, inputs.roles_for(templates, self.roles))
        return lambda attacher: heads_right(attacher, dev, self.roles, self.n_jobs)


def heads_right(attacher: Attacher, gold: Table, roles: Roles, n_jobs: int | None) -> float:
    heads = heads_of(gold)
    return float((attacher.parse(gold, roles, False, n_jobs) == heads)[heads != NO_HEAD].mean())
