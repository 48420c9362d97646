"""The public Searn estimator, for custom tasks."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from partwise.runtime import progress
from partwise.runtime.arrays import Ints, offsets_of
from partwise.runtime.errors import PartwiseError, check_count, check_number
from partwise.runtime.seeds import seed_of
from partwise.search import decoding, engine
from partwise.search.custom.examples import CustomExamples
from partwise.search.policy import Policy
from partwise.search.recipes import base_classifiers, groups_for


@dataclass(kw_only=True, eq=False)
class Searn:
    """Learns to make the decisions of a task, with labels or without.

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
        iterations: Passes over the examples.
        beta: The share of the policy that each new classifier takes. 1 is Viterbi training.
        samples: Roll-outs for each action, where its cost is not known at once.
        classifier: "logistic", "naive-bayes", or a scikit-learn one that takes sample weights.
        random_state: The seed. The same seed, examples and settings give the same model.
        verbose: Show progress on standard error.
    """

    iterations: int = 10
    beta: float | None = None
    samples: int = 1
    classifier: Any = "logistic"
    random_state: int | None = 0
    verbose: bool = False
    _policy: Policy | None = field(default=None, init=False, repr=False)

    def fit(self, examples: Iterable[Any]) -> Self:
        check_count("iterations", self.iterations)
        check_count("samples", self.samples)
        check_number("beta", 1 if self.beta is None else self.beta, 0, 1)
        seed = seed_of(self.random_state)
        if not (examples := list(examples)):
            raise PartwiseError("there are no examples to train on")
        predicts_self = hasattr(examples[0], "observed") or hasattr(examples[0], "clues")
        rolls_out = predicts_self or hasattr(examples[0], "loss")
        task = CustomExamples(examples, predicts_self)
        searn = engine.Engine(
            self.iterations,
            self.beta or (0.5 if rolls_out else 1.0),
            int(self.samples) if rolls_out else None,
            log_loss=predicts_self,
            seed=seed,
        )
        classifiers = base_classifiers(self.classifier, predicts_self, seed)
        groups = groups_for(task.labelled(), len(examples), (0.1, 0.1)) if predicts_self else None
        with progress.shown(self.verbose):
            policy = searn.train(task, classifiers, groups).policy
        if not (learned := [models[0] for models in policy.components if len(models[0].keys)]):
            raise PartwiseError(
                "no action was ever better than another, so nothing was learned; give the task a "
                "reference, a loss, or observed and clues with at least 2 iterations"
            )
        self._policy, self._actions = Policy.of(learned[-1:]), task.action_counts()[0]
        self.compiled_ = task.is_compiled
        return self

    def predict(self, examples: Iterable[Any]) -> list[Ints]:
        """The actions taken in each example. Its reference and loss are not consulted."""
        if self._policy is None:
            raise PartwiseError("this Searn is not trained yet; call fit first")
        if not (examples := list(examples)):
            return []
        task = CustomExamples(examples, False, self._actions)
        with progress.shown(self.verbose):
            actions = decoding.predict(task, self._policy)
        return [each[each >= 0] for each in np.split(actions, offsets_of(task.lengths())[1:-1])]
