"""`StructuredModel`: the margin learners, on a structure of the user's own."""

from collections.abc import Hashable, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Self

from partwise.estimators.base import Estimator
from partwise.stages.custom import CustomStage, custom_examples

if TYPE_CHECKING:
    from partwise.training.custom import CustomOptions


@dataclass(eq=False, repr=False)
class StructuredModel(Estimator[CustomStage]):
    """Learns weights for any structure that is a sum of parts, given a way to find the best one.

    `structure` is an object with these methods, of which the last two may be left out:

    - `parts(x)`: a dict from each part that a structure over `x` may have, as any hashable value,
      to its features, as a list of strings or a dict;
    - `best(x, scores)`: the parts of the structure with the highest sum of `scores[part]`;
    - `cost(part, gold)`: what a part adds to the loss. By default 0.5, and -0.5 if it is in
      `gold`, so that a missing part counts as much as an extra one;
    - `loss(guess, gold)`: a loss that is not a sum of such costs. Costs then only guide the
      search.

    `X` is a list of inputs of any kind, and `y` has the parts of each one's gold structure.

    Parameters:
        learner: "auto" (which is "mira"), "perceptron", "mira", "ssvm" or "m3n".
        C: Regularization of "mira", "ssvm" and "m3n": a larger C fits the data more closely.
        iterations: Passes over the data. The default depends on the learner.
        random_state: The seed. The same seed, data and settings give the same model.
        n_jobs: Has no effect here. A structure in Python uses one thread.
        verbose: Report progress on standard error.

    A model file holds no code, so after `partwise.load`, call `set_params(structure=...)`.
    """

    _unsaved = (*Estimator._unsaved, "structure")
    _stage_kind = CustomStage

    structure: Any = None
    _: KW_ONLY
    learner: str = "auto"
    C: float | None = None
    iterations: int | None = None
    random_state: int | None = 0
    n_jobs: int | None = None
    verbose: bool = False

    def fit(self, X: Iterable[Any], y: Iterable[Iterable[Hashable]], *, dev: Any = None) -> Self:
        """With `dev`, a pair `(X, y)`, the iteration whose `score` is best there is kept."""
        from partwise.training.custom import train_custom

        with (options := self._options()).running():
            return self._adopt(train_custom(options, self.structure, X, y, dev))

    def predict(self, X: Iterable[Any]) -> list[list[Hashable]]:
        """The parts of each input's best structure."""
        return self._stage.predict(self.structure, X)

    def score(self, X: Iterable[Any], y: Iterable[Iterable[Hashable]]) -> float:
        """The F1 of the predicted parts."""
        return self._stage.f1(custom_examples(self.structure, X, y, "X"))

    def _options(self) -> "CustomOptions":
        from partwise.training.custom import CustomOptions

        return CustomOptions.of(self.get_params())
