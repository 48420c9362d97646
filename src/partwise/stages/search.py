"""A trained policy for a task that a user's code defines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, cast

import numpy as np
from scipy.special import softmax

from partwise.data.model_file import require, require_temperature
from partwise.linear.model import LinearModel
from partwise.runtime.arrays import Array, Doubles, Floats, Ints, Keys, offsets_of
from partwise.runtime.errors import PartwiseError, warn
from partwise.search.action_prior import with_action_prior
from partwise.search.classifier import ActionModel
from partwise.search.custom.examples import ACTING, MOST_ACTIONS, CustomExamples, predicting_self
from partwise.search.custom.interpreted import InterpretedMethods
from partwise.search.decoding import log_loss_of, predict
from partwise.search.policy import Policy
from partwise.stages.stage import State

NOT_LINEAR = "its classifier is not linear."
_FEATURES_TO_JUDGE = 4


class InputModel(NamedTuple):
    """What training without labels learns beside the policy: the probability of each symbol given
    its clues, and of each action given the one before. `vocabulary` has the symbols' hashes.
    """

    vocabulary: Keys
    symbols: LinearModel
    actions: LinearModel


@dataclass(frozen=True)
class SearchStage:
    name: ClassVar[str] = "search"

    model: ActionModel
    actions: int
    temperature: float = 1.0
    input_model: InputModel | None = None

    def examples(self, given: Sequence[Any], *more: str) -> CustomExamples:
        obstacle = None if isinstance(self.model, LinearModel) else NOT_LINEAR
        examples = CustomExamples(given, (*ACTING, *more), self.actions, obstacle)
        first = examples.first_features()
        if len(first) >= _FEATURES_TO_JUDGE and not np.isin(first, self.model.keys).any():
            warn("the model knows none of these examples' first features; is this the right task?")
        return examples

    def predict(self, examples: CustomExamples, scores: Floats | None = None) -> list[Ints]:
        with examples.task() as task:
            policy, interpreted = Policy.of([self.model]), examples.is_interpreted
            actions = predict(task, policy, interpreted=interpreted, scores=scores)
        return [each[each >= 0] for each in np.split(actions, offsets_of(examples.steps)[1:-1])]

    def probabilities(self, examples: CustomExamples) -> list[Doubles]:
        scores = np.zeros((examples.steps.sum(), self.actions), np.float32)
        taken, starts = self.predict(examples, scores), offsets_of(examples.steps)[:-1]
        rows = softmax(scores.astype(np.float64) / self.temperature, axis=1)
        return [rows[start : start + len(each)] for start, each in zip(starts, taken, strict=True)]

    def score(self, examples: CustomExamples, name: str = "these") -> float:
        """The negated mean loss. Without a loss, it is the accuracy against the reference, and
        without either, the negated objective.
        """
        methods, right = InterpretedMethods(examples.examples), []
        with examples.task() as task:
            for number, done in enumerate(self.predict(examples)):
                task.current[0] = number  # An error in the user's code then names this example.
                if examples.has_loss:
                    right.append(-methods.loss(number, done))
                    continue
                for step, action in enumerate(done.tolist()):
                    if (reference := methods.reference(number, done[:step])) >= 0:
                        right.append(action == reference)
        if right:
            return float(np.mean(right))
        if self.input_model is None:
            raise PartwiseError(f"{name} examples have no loss and no reference to be scored by")
        return -self.objective(self.examples(examples.examples, "clues"))

    def objective(self, examples: CustomExamples) -> float:
        """An upper bound on the input's negative log likelihood, in nats for each symbol."""
        vocabulary, *models = cast(InputModel, self.input_model)
        with examples.task() as task:
            whole = with_action_prior(predicting_self(task, examples.symbols, vocabulary))
            policy, numbers = Policy.of([self.model, *models], True), np.arange(len(task.steps))
            total = log_loss_of(whole, policy, numbers, examples.is_interpreted)
        return total / sum(map(len, examples.symbols))

    def facts(self) -> dict[str, Any]:
        return {"actions": self.actions, "features": len(self.model.keys)}

    def state(self) -> State:
        if not isinstance(self.model, LinearModel):
            raise PartwiseError(
                "a model file holds only weights, and this classifier is not linear; use a linear "
                "one, or keep the Searn with pickle"
            )
        arrays = self.model.to_arrays("policy")
        if self.input_model:
            vocabulary, symbols, actions = self.input_model
            arrays |= symbols.to_arrays("symbols") | actions.to_arrays("actions")
            arrays["vocabulary"] = vocabulary
        return {"actions": self.actions, "temperature": self.temperature}, arrays

    @staticmethod
    def restore(values: Mapping[str, Any], arrays: Mapping[str, Array]) -> "SearchStage":
        actions, input_model = values["actions"], None
        require(type(actions) is int and 0 < actions <= MOST_ACTIONS, "actions")
        if (vocabulary := arrays.get("vocabulary")) is not None:
            require(vocabulary.dtype == np.uint64 and vocabulary.ndim == 1, "symbols")
            require(0 < len(vocabulary) <= MOST_ACTIONS, "symbols")
            input_model = InputModel(
                vocabulary,
                LinearModel.from_arrays(arrays, "symbols", len(vocabulary) + 1),
                LinearModel.from_arrays(arrays, "actions", actions),
            )
        model = LinearModel.from_arrays(arrays, "policy", actions)
        require(len(model.keys), "weights")
        return SearchStage(model, actions, require_temperature(values["temperature"]), input_model)
