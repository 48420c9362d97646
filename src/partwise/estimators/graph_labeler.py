"""`GraphLabeler`: a label for each node of a grid, a network, or a set of labels."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from partwise.data.values import Label
from partwise.estimators.base import Estimator
from partwise.runtime import progress
from partwise.runtime.arrays import Array, Doubles
from partwise.runtime.seeds import seed_of
from partwise.stages.graphs.stage import GraphStage, Inference

if TYPE_CHECKING:
    from partwise.training.graphs import GraphOptions


@dataclass(kw_only=True, eq=False, repr=False)
class GraphLabeler(Estimator[GraphStage]):
    """Labels the nodes of graphs jointly, by scores for each node's label and each edge's pair.

    `X` is a list of `(node_features, edges, edge_features)`: three matrices, of which the first
    has a row for each node, and the others a row for each edge. The features may be sparse, and
    `edge_features` may be left out. Edges are directed. `y` has for each node a label, a set of
    possible labels, or None.

    Parameters:
        learner: "auto" (which is "crf"), "crf", "perceptron", "mira", "ssvm" or "m3n".
        inference: "auto", "belief-propagation", "junction-tree", "loopy", "mean-field" or "gibbs".
        sweeps, damping: For approximate inference, as for `partwise.structures.FactorGraph`.
        kernel: "linear", "poly" or "rbf", on the node features.
        gamma, degree: The kernel's settings. By default gamma fits the features' scale.
        n_landmarks: How many training nodes the kernel is approximated by; 500 by default.
        C: Regularization of "mira", "ssvm" and "m3n": a larger C fits the data more closely.
        k: MIRA updates against this many best outputs.
        iterations: Passes over the data. The default depends on the learner.
        random_state: The seed. The same seed, data and settings give the same model.
        n_jobs: Threads; the default is all cores. Results do not depend on it.
        verbose: Report choices and progress on standard error.

    After `fit`, see `classes_`, `learner_` and `n_iter_`. `inference_` counts the training graphs
    for each inference method, and `converged_` is the share of them on which inference converges
    with the final weights.
    """

    _stage_kind, _attributes = GraphStage, ("learner", "n_iter", "inference", "converged")

    learner: str = "auto"
    inference: str = "auto"
    sweeps: int | None = None
    damping: float = 0.3
    kernel: str = "linear"
    gamma: float | None = None
    degree: int | None = None
    n_landmarks: int | None = None
    C: float | None = None
    k: int | None = None
    iterations: int | None = None
    random_state: int | None = 0
    n_jobs: int | None = None
    verbose: bool = False

    @property
    def classes_(self) -> list[Label]:
        return list(self._trained.stage.classes)

    def fit(self, X: Any, y: Any, *, dev: Any = None) -> Self:
        """With `dev`, a pair `(X, y)`, the iteration that is most accurate there is kept."""
        from partwise.training.graphs import train_graphs

        with (options := self._options()).running():
            return self._adopt(train_graphs(options, self._inference(), X, y, dev))

    def predict(self, X: Any, *, keep: Any = None) -> list[Array]:
        """An array of labels for each graph. Labels in `keep`, which is like `y`, stay fixed.

        It warns if inference fails to converge on most graphs.
        """
        found = self._predicted(X, keep, False)
        return [np.array(self.classes_)[probabilities.argmax(axis=1)] for probabilities in found]

    def predict_proba(self, X: Any, *, keep: Any = None) -> list[Doubles]:
        """For each graph, `probabilities[node, label]` in the order of `classes_`."""
        return self._predicted(X, keep, True)

    def score(self, X: Any, y: Any) -> float:
        """The share of known labels that are predicted right."""
        return self._stage.scorer(X, y, self._inference(), "X")(self._stage.weights)

    def _predicted(self, X: Any, keep: Any, as_probabilities: bool) -> list[Doubles]:
        with progress.shown(self.verbose):
            return self._stage.predict(X, keep, self._inference(), as_probabilities)

    def _inference(self) -> Inference:
        seed = seed_of(self.random_state)
        return Inference.of(self.inference, self.sweeps, self.damping, seed, self._threads())

    def _options(self) -> "GraphOptions":
        from partwise.training.graphs import GraphOptions

        return GraphOptions.of(self.get_params())
