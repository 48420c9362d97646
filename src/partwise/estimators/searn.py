"""`Searn`: learning to search, on a task of the user's own."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from partwise.estimators.base import Estimator
from partwise.runtime import progress
from partwise.runtime.arrays import Doubles, Ints
from partwise.runtime.errors import PartwiseError
from partwise.stages.record import Record, Trained
from partwise.stages.search import SearchStage

if TYPE_CHECKING:
    from partwise.training.search import SearchOptions


@dataclass(kw_only=True, eq=False, repr=False)
class Searn(Estimator[SearchStage]):
    """Learning to search: trains a policy for your own sequence of decisions, with labels or not.

    An example is an object with these methods. `done` is the array of actions taken so far.

        n_actions()            how many actions there are; they count from 0
        n_steps()              how many decisions to make, at most
        features(done)         a tuple of `key`s for the next decision

    It may also have:

        reference(done)        the right next action, or −1 if that is unknown
        loss(done)             the output's loss; by default, 1 for each departure from `reference`
        allowed(done, action)  whether an action may come next
        finished(done)         whether to stop early
        observed()             without labels: input symbols to predict from the output, and
        clues(done, position)  a tuple of `key`s for predicting the one at `position`

    A `NamedTuple` of numbers and NumPy arrays runs compiled. Anything else runs interpreted, with a
    notice that says why; after `fit`, `compiled_` tells which.

    Parameters:
        iterations: Passes over the examples: by default 10 to 60, or without labels up to 120 for
            each restart.
        beta: The weight with which each new classifier is mixed into the policy: by default 0.5
            with a loss or with a few labels, and otherwise 1.
        samples: How many roll-outs estimate an action's cost, where that is not known exactly.
        restarts: Without labels, how many random starts to choose from; by default 4.
        classifier: "logistic", "naive-bayes", or a scikit-learn one that takes sample weights.
        random_state: The seed. The same seed, examples and settings give the same model.
        n_jobs: Threads for the restarts; by default, every core.
        verbose: Report progress on standard error.

    After training without labels, `objectives_` has each start's objective on held-out input, and
    `objective_` the lowest. `n_iter_` is the number of iterations.
    """

    _stage_kind = SearchStage
    _attributes = (*Estimator._attributes, "objective", "objectives")

    iterations: int | None = None
    beta: float | None = None
    samples: int = 1
    restarts: int | None = None
    classifier: Any = "logistic"
    random_state: int | None = 0
    n_jobs: int | None = None
    verbose: bool = False

    def fit(
        self,
        examples: Iterable[Any],
        y: None = None,
        *,
        dev: Iterable[Any] | None = None,
        unlabeled: Iterable[Any] | None = None,
    ) -> Self:
        """The examples hold their own labels, so there is no `y`. The reference and the loss of
        `unlabeled` ones are never called. With `dev`, the iteration whose `score` is best is kept.
        """
        from partwise.training.search import train_search

        if y is not None:
            raise PartwiseError("Searn takes no y; give each example a method reference, or loss")
        lists = [list(() if each is None else each) for each in (examples, unlabeled, dev)]
        if dev is not None and not lists[-1]:
            raise PartwiseError("dev has no examples; give some, or leave it out")
        with (options := self._options()).running():
            trained, self.compiled_ = train_search(options, *lists)
        return self._adopt(trained)

    def predict(self, examples: Iterable[Any]) -> list[Ints]:
        """The actions taken in each example. Its reference and loss are not consulted."""
        stage, given = self._stage, list(examples)
        with progress.shown(self.verbose):
            return stage.predict(stage.examples(given)) if given else []

    def predict_proba(self, examples: Iterable[Any]) -> list[Doubles]:
        """For each example, a row for each step that `predict` takes, with each action's
        probability given the actions before it.
        """
        stage, given = self._stage, list(examples)
        with progress.shown(self.verbose):
            return stage.probabilities(stage.examples(given)) if given else []

    def score(self, examples: Iterable[Any], y: None = None) -> float:
        """Minus the mean loss, if the task has one. Otherwise the share of actions that are the
        reference's, or if there is no reference either, minus the objective.
        """
        if not (given := list(examples)):
            raise PartwiseError("there are no examples to score")
        return self._stage.score(self._stage.examples(given))

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Migrate a pickle from release 90fed59, which had no other way to keep a `Searn`."""
        policy, actions = state.pop("_policy", None), state.pop("_actions", 0)
        vars(self).update(state)
        if policy:
            fitted = dict.fromkeys(self._attributes) | {"learner": "searn"}
            self._adopt(Trained(SearchStage(policy.latest[0], actions), Record(fitted)))

    def _options(self) -> "SearchOptions":
        from partwise.training.search import SearchOptions

        return SearchOptions.of(self.get_params())
