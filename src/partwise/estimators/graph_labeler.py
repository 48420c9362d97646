"""`GraphLabeler`: a label for each node of a grid, a network, or a set of labels."""

from collections import Counter
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from partwise.data.labels import TokenLabels
from partwise.data.model_file import require, require_labels
from partwise.data.values import Label
from partwise.estimators.base import Estimator, dev_pair
from partwise.estimators.choice import MARGIN_LEARNERS
from partwise.estimators.graphs.inputs import Graph, graphs_of, node_labels, node_offsets, widths_of
from partwise.estimators.graphs.problem import GraphLayout, rows_of
from partwise.estimators.notes import Notes
from partwise.features.kernels import Kernel
from partwise.learners.crf import OnlineCrf
from partwise.learners.learner import Learner
from partwise.learners.problem import Example, OnDemand, Problem
from partwise.linear.model import rows_from_arrays, rows_to_arrays
from partwise.runtime import progress
from partwise.runtime.arrays import Array, Doubles, Floats
from partwise.runtime.errors import PartwiseError, check_choice, warn
from partwise.runtime.threads import ordered_map
from partwise.structures.graph.factors import GraphSpace
from partwise.structures.graph.graph import INFERENCES, checked_effort
from partwise.structures.labels import UNLABELLED, SlotLabels

_LEARNERS: dict[str, Learner] = {
    "crf": OnlineCrf(iterations=25, rate=0.2, cost=3.0),
    **MARGIN_LEARNERS,
}
_MOST_LABELS, _TOLERANCE = 256, 1e-3


@dataclass(frozen=True)
class _Model:
    classes: list[Label]
    widths: tuple[int, int]
    kernel: Kernel | None

    @property
    def layout(self) -> GraphLayout:
        nodes = self.kernel.whitening.shape[1] if self.kernel else self.widths[0]
        return GraphLayout(len(self.classes), nodes, self.widths[1])


class GraphLabeler(Estimator):
    """Labels the nodes of graphs jointly, by scores for each node's label and each edge's pair.

    `X` is a list of `(node_features, edges, edge_features)`: matrices with a row for each node,
    edge and edge. The first and last may be sparse, and the last may be left out. An edge has a
    direction. `y` has for each node a label, a set of labels, or None.

    Parameters:
        learner: "auto" (which is "crf"), "crf", "perceptron", "mira", "ssvm" or "m3n".
        inference: "auto", "belief-propagation", "junction-tree", "loopy", "mean-field" or "gibbs".
        sweeps, damping: For approximate inference, as for `partwise.structures.FactorGraph`.
        kernel: "linear", "poly" or "rbf", on the node features.
        gamma, degree: The kernel's settings. By default gamma fits the features' scale.
        n_landmarks: How many training nodes the kernel is approximated by; 500 by default.
        C: The price of slack for "mira", "ssvm" and "m3n".
        k: How many competitors MIRA corrects at once.
        iterations: Passes over the data. The default depends on the learner.
        random_state: The seed. The same seed, data and settings give the same model.
        n_jobs: Threads; the default is all cores. Results do not depend on it.
        verbose: Report choices and progress on standard error.

    After `fit`, see `classes_`, `learner_` and `n_iter_`. `inference_` counts the training graphs
    by their method, and `converged_` is the share on which it converges under the final weights.
    """

    learner_: str
    _reads_files = False

    def __init__(
        self,
        *,
        learner: str = "auto",
        inference: str = "auto",
        sweeps: int | None = None,
        damping: float = 0.3,
        kernel: str = "linear",
        gamma: float | None = None,
        degree: int | None = None,
        n_landmarks: int | None = None,
        C: float | None = None,
        k: int | None = None,
        iterations: int | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.learner = learner
        self.inference = inference
        self.sweeps = sweeps
        self.damping = damping
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.n_landmarks = n_landmarks
        self.C = C
        self.k = k
        self.iterations = iterations
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    @property
    def classes_(self) -> list[Label]:
        return list(self._model.classes)

    def fit(self, X: Any, y: Any, *, dev: Any = None) -> Self:
        """With `dev`, a pair `(X, y)`, the iteration that is most accurate there is kept."""
        name, learner = self._learner(_LEARNERS)
        graphs, seed = graphs_of(X, "X", None), self._seed()
        labels = node_labels(y, graphs, "y")
        if not 0 < len(classes := labels.classes()) <= _MOST_LABELS:
            raise PartwiseError(f"y must have 1 to {_MOST_LABELS} labels; it has {len(classes):,}")
        kernel = Kernel.of(self.get_params(), [graph.nodes for graph in graphs], seed)
        model = _Model(classes, widths_of(graphs), kernel)
        methods, example = self._examples(model, graphs, labels, "X")
        known = np.split(labels.known(), node_offsets(graphs)[1:-1])
        used = [at for at in methods if known[at].any()]
        for method in learner.needs:
            for at in used:
                example(at).space.require(method, f"X[{at}]: the learner {name}")
        counts = dict(Counter(methods[at] for at in used))
        with self._training():
            ways = ", ".join(f"{count:,} by {method}" for method, count in counts.items())
            progress.say(f"Training by {name} on {len(used):,} graphs: {ways}.")
            result, self.n_iter_ = learner.train(
                Problem(OnDemand(len(used), lambda number: example(used[number]))),
                np.zeros(model.layout.rows * model.layout.width, np.float32),
                seed,
                None if dev is None else self._scorer(model, *dev_pair(dev), "dev"),
            )
            self._model, self._weights, self.learner_ = model, result.weights, name
            self.inference_ = counts
            sizes = {"graphs": len(used), "labelled nodes": int(labels.known().sum())}
            self._notes = Notes(
                sizes, {} if kernel else model.layout.strongest(self._weights, classes)
            )
            decoded = self._decoded(methods, example, self._weights, name == "crf")
            self.converged_ = float(np.mean([decoded[at][1] for at in used]))
        return self

    def predict(self, X: Any, *, keep: Any = None) -> list[Array]:
        """An array of labels for each graph. `keep`, in the form of `y`, pins labels.

        It warns if inference fails to converge on most graphs.
        """
        found = self._predicted(X, keep, False)
        return [np.array(self.classes_)[probabilities.argmax(axis=1)] for probabilities in found]

    def predict_proba(self, X: Any, *, keep: Any = None) -> list[Doubles]:
        """For each graph, `probabilities[node, label]` in the order of `classes_`."""
        return self._predicted(X, keep, True)

    def score(self, X: Any, y: Any) -> float:
        """The share of known labels that are predicted right."""
        self._check_fitted()
        return self._scorer(self._model, X, y, "X")(self._weights)

    def _predicted(self, X: Any, keep: Any, as_probabilities: bool) -> list[Doubles]:
        self._check_fitted()
        graphs = graphs_of(X, "X", self._model.widths)
        pins = None if keep is None or keep is False else node_labels(keep, graphs, "keep")
        if pins and (unseen := set(pins.classes()) - set(self.classes_)):
            raise PartwiseError(f"keep has the label {min(unseen)!r}, which training never saw")
        methods, example = self._examples(self._model, graphs, pins, "X")
        with progress.shown(self.verbose):
            by_marginals = as_probabilities or self.learner_ == "crf"
            decoded = self._decoded(methods, example, self._weights, by_marginals)
        if 2 * (failed := sum(not converged for _, converged in decoded.values())) > len(decoded):
            warn(
                f"inference did not converge on {failed:,} of {len(decoded):,} graphs; raise "
                "sweeps or damping"
            )
        nothing = np.zeros((0, len(self.classes_)))
        return [decoded[at][0] if at in decoded else nothing for at in range(len(graphs))]

    def _decoded(
        self,
        methods: Mapping[int, str],
        example: Callable[[int], Example],
        weights: Floats,
        by_marginals: bool,
    ) -> dict[int, tuple[Doubles, bool]]:
        """For each graph, its marginals or marks at its best labels, and whether they converged."""

        def decode(at: int) -> tuple[Doubles, bool]:
            own = example(at)
            space = copy(own.space)  # Threads must not share its report of convergence.
            assert isinstance(space, GraphSpace)
            scores = own.labels.penalised(own.score(weights), -np.inf).astype(np.float64)
            if by_marginals:
                return space.by_variable(space.marginals(scores)[1]), bool(space.converged)
            marks = np.bincount(space.best(scores), minlength=len(scores))
            return space.by_variable(marks), bool(space.converged)

        decoded = dict(zip(methods, ordered_map(decode, methods, self._threads()), strict=True))
        if not set(methods.values()) <= {"belief-propagation", "junction-tree"}:
            done = sum(converged for _, converged in decoded.values())
            progress.say(f"Inference converged on {done:,} of {len(decoded):,} graphs.")
        return decoded

    def _scorer(self, model: _Model, X: Any, y: Any, name: str) -> Callable[[Floats], float]:
        graphs = graphs_of(X, name, model.widths)
        labels = node_labels(y, graphs, "y")
        if not labels.known().any():
            raise PartwiseError(f"{name} has no labels to score against")
        methods, example = self._examples(model, graphs, None, name)
        options, by_marginals = labels.options(model.classes), self.learner in ("auto", "crf")

        def score(weights: Floats) -> float:
            decoded = self._decoded(methods, example, weights, by_marginals).values()
            guess = np.concatenate([probabilities.argmax(axis=1) for probabilities, _ in decoded])
            return float(options[labels.codes, guess][labels.known()].mean())

        return score

    def _examples(
        self, model: _Model, graphs: list[Graph], labels: TokenLabels | None, name: str
    ) -> tuple[dict[int, str], Callable[[int], Example]]:
        """The inference of each graph that has nodes, and a function that makes its example."""
        check_choice("inference", self.inference, INFERENCES)
        is_gibbs, layout = self.inference == "gibbs", model.layout
        sweeps = (200 if is_gibbs else 30) if self.sweeps is None else self.sweeps
        effort = checked_effort(sweeps, 0.3 if is_gibbs else _TOLERANCE, self.damping, self._seed())
        spaces, offsets = layout.spaces(graphs, self.inference, effort, name), node_offsets(graphs)
        nodes = [graphs[at].nodes for at in spaces]
        nodes = model.kernel.mapped(nodes) if model.kernel else nodes
        allowed = labels and labels.options(model.classes)[labels.codes] & labels.known()[:, None]
        parts = {}
        for (at, (_, space)), own in zip(spaces.items(), nodes, strict=True):
            known = UNLABELLED
            if allowed is not None:
                own_labels = allowed[offsets[at] : offsets[at + 1]]
                known = SlotLabels.of(own_labels, space.own_tables, space.parts)
            parts[at] = space, (rows_of(own), rows_of(graphs[at].edge_features)), known

        def example(at: int) -> Example:
            space, rows, known = parts[at]
            return Example(space, layout.sites(*rows), known)

        return {at: method for at, (method, _) in spaces.items()}, example

    def _export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        model = self._model
        fitted = {
            "learner": self.learner_,
            "iterations": self.n_iter_,
            "classes": model.classes,
            "widths": model.widths,
            "inference": self.inference_,
            "converged": self.converged_,
        }
        arrays = rows_to_arrays(self._weights, model.layout.width, "parts")
        return fitted, arrays | (model.kernel.export() if model.kernel else {})

    def _restore(self, fitted: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
        nodes, edges = map(int, fitted["widths"])
        classes = require_labels(fitted["classes"], _MOST_LABELS)
        self._model = _Model(classes, (nodes, edges), Kernel.restore(arrays, nodes))
        layout = self._model.layout
        require(min(nodes, edges) >= 0 and layout.rows < 2**31, "widths")
        self._weights = rows_from_arrays(arrays, "parts", layout.rows, layout.width)
        self.learner_, self.n_iter_ = fitted["learner"], fitted["iterations"]
        self.inference_, self.converged_ = fitted["inference"], fitted["converged"]
