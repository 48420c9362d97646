"""A trained labeller of graphs."""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from partwise.data.labels import TokenLabels
from partwise.data.model_file import require, require_labels
from partwise.data.values import Label
from partwise.features.kernels import Kernel
from partwise.linear.model import rows_from_arrays, rows_to_arrays
from partwise.linear.sites import Sites
from partwise.runtime import progress
from partwise.runtime.arrays import Array, Doubles, Floats
from partwise.runtime.errors import PartwiseError, check_choice, warn
from partwise.runtime.threads import ordered_map
from partwise.stages.graphs.inputs import Graph, graphs_of, node_labels, node_offsets
from partwise.stages.graphs.layout import GraphLayout, rows_of
from partwise.stages.stage import State
from partwise.structures.graph.approximate import Effort
from partwise.structures.graph.factors import GraphSpace
from partwise.structures.graph.graph import INFERENCES, checked_effort
from partwise.structures.labels import UNLABELLED, Labels, SlotLabels

MOST_LABELS, _TOLERANCE = 256, 1e-3

# A graph as a learner's example has it: its labellings, their features, and what is known.
GraphExample = tuple[GraphSpace, Sites, Labels]


class Inference(NamedTuple):
    method: str
    effort: Effort
    n_jobs: int | None

    @staticmethod
    def of(
        method: str, sweeps: int | None, damping: float, seed: int, n_jobs: int | None
    ) -> "Inference":
        check_choice("inference", method, INFERENCES)
        usual, tolerance = (200, 0.3) if method == "gibbs" else (30, _TOLERANCE)
        effort = checked_effort(usual if sweeps is None else sweeps, tolerance, damping, seed)
        return Inference(method, effort, n_jobs)


class GraphExamples(NamedTuple):
    """The inference method of each graph that has nodes, and a function that makes its example."""

    methods: Mapping[int, str]
    make: Callable[[int], GraphExample]
    n_jobs: int | None

    def decoded(self, weights: Floats, by_marginals: bool) -> dict[int, tuple[Doubles, bool]]:
        """For each graph, its marginals or one-hot best labels, and whether they converged."""

        def decode(at: int) -> tuple[Doubles, bool]:
            space, sites, labels = self.make(at)
            space = copy(space)  # Threads must not share its report of convergence.
            scores = labels.penalised(sites.score(weights), -np.inf).astype(np.float64)
            if by_marginals:
                return space.by_variable(space.marginals(scores)[1]), bool(space.converged)
            marks = np.bincount(space.best(scores), minlength=len(scores))
            return space.by_variable(marks), bool(space.converged)

        decoded = dict(
            zip(self.methods, ordered_map(decode, self.methods, self.n_jobs), strict=True)
        )
        if not set(self.methods.values()) <= {"belief-propagation", "junction-tree"}:
            done = sum(converged for _, converged in decoded.values())
            progress.say(f"Inference converged on {done:,} of {len(decoded):,} graphs.")
        return decoded


@dataclass(frozen=True)
class GraphStage:
    """`widths` count the features of nodes and edges. `by_marginals` gives each node its likeliest
    label, and otherwise its label in the best labelling.
    """

    name: ClassVar[str] = "graphs"

    classes: list[Label]
    widths: tuple[int, int]
    kernel: Kernel | None
    by_marginals: bool
    weights: Floats

    @property
    def layout(self) -> GraphLayout:
        nodes = self.kernel.whitening.shape[1] if self.kernel else self.widths[0]
        return GraphLayout(len(self.classes), nodes, self.widths[1])

    def predict(
        self, X: Any, keep: Any, inference: Inference, as_probabilities: bool
    ) -> list[Doubles]:
        """For each graph, a row for each node, whose largest entry is at its label."""
        graphs = graphs_of(X, "X", self.widths)
        pins = None if keep is None or keep is False else node_labels(keep, graphs, "keep")
        if pins and (unseen := set(pins.classes()) - set(self.classes)):
            raise PartwiseError(f"keep has the label {min(unseen)!r}, which training never saw")
        examples = self.examples(graphs, pins, inference, "X")
        decoded = examples.decoded(self.weights, as_probabilities or self.by_marginals)
        if 2 * (failed := sum(not converged for _, converged in decoded.values())) > len(decoded):
            warn(
                f"inference did not converge on {failed:,} of {len(decoded):,} graphs; raise "
                "sweeps or damping"
            )
        nothing = np.zeros((0, len(self.classes)))
        return [decoded[at][0] if at in decoded else nothing for at in range(len(graphs))]

    def scorer(self, X: Any, y: Any, inference: Inference, name: str) -> Callable[[Floats], float]:
        graphs = graphs_of(X, name, self.widths)
        if not (labels := node_labels(y, graphs, "y")).known().any():
            raise PartwiseError(f"{name} has no labels to score against")
        examples, options = (
            self.examples(graphs, None, inference, name),
            labels.options(self.classes),
        )

        def score(weights: Floats) -> float:
            decoded = examples.decoded(weights, self.by_marginals).values()
            guess = np.concatenate([rows.argmax(axis=1) for rows, _ in decoded])
            return float(options[labels.codes, guess][labels.known()].mean())

        return score

    def examples(
        self, graphs: list[Graph], labels: TokenLabels | None, inference: Inference, name: str
    ) -> GraphExamples:
        layout, offsets = self.layout, node_offsets(graphs)
        spaces = layout.spaces(graphs, inference.method, inference.effort, name)
        nodes = [graphs[at].nodes for at in spaces]
        nodes = self.kernel.mapped(nodes) if self.kernel else nodes
        allowed = labels and labels.options(self.classes)[labels.codes] & labels.known()[:, None]
        parts = {}
        for (at, (_, space)), features in zip(spaces.items(), nodes, strict=True):
            known = UNLABELLED
            if allowed is not None:
                known = SlotLabels.of(
                    allowed[offsets[at] : offsets[at + 1]], space.unary_tables, space.parts
                )
            parts[at] = space, (rows_of(features), rows_of(graphs[at].edge_features)), known

        def make(at: int) -> GraphExample:
            space, rows, known = parts[at]
            return space, layout.sites(*rows), known

        return GraphExamples(
            {at: method for at, (method, _) in spaces.items()}, make, inference.n_jobs
        )

    def facts(self) -> dict[str, Any]:
        return {}

    def state(self) -> State:
        values = {"classes": self.classes, "widths": self.widths, "by_marginals": self.by_marginals}
        arrays = rows_to_arrays(self.weights, self.layout.width, "parts")
        return values, arrays | (self.kernel.export() if self.kernel else {})

    @staticmethod
    def restore(values: Mapping[str, Any], arrays: Mapping[str, Array]) -> "GraphStage":
        nodes, edges = map(int, values["widths"])
        classes, kernel = (
            require_labels(values["classes"], MOST_LABELS),
            Kernel.restore(arrays, nodes),
        )
        stage = GraphStage(
            classes, (nodes, edges), kernel, bool(values["by_marginals"]), np.zeros(0, "f4")
        )
        layout = stage.layout
        require(min(nodes, edges) >= 0 and layout.rows < 2**31, "widths")
        return replace(stage, weights=rows_from_arrays(arrays, "parts", layout.rows, layout.width))
