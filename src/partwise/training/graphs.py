"""Training a labeller of graphs."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from partwise.features.kernels import Kernel
from partwise.learners.crf import OnlineCrf
from partwise.learners.learner import Learner
from partwise.learners.problem import Example, OnDemand, Problem
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError
from partwise.stages.graphs.inputs import graphs_of, node_labels, node_offsets, widths_of
from partwise.stages.graphs.stage import MOST_LABELS, GraphStage, Inference
from partwise.stages.record import Record, Trained
from partwise.training.options import MARGIN_LEARNERS, KernelOptions, LearnerPlan, dev_pair

_LEARNERS: dict[str, Learner] = {
    "crf": OnlineCrf(iterations=25, rate=0.2, cost=3.0),
    **MARGIN_LEARNERS,
}


class GraphOptions(KernelOptions):
    learners = _LEARNERS


def train_graphs(options: GraphOptions, inference: Inference, X: Any, y: Any, dev: Any) -> Trained:
    plan, graphs = LearnerPlan.of(options, _LEARNERS), graphs_of(X, "X", None)
    labels = node_labels(y, graphs, "y")
    if not 0 < len(classes := labels.classes()) <= MOST_LABELS:
        raise PartwiseError(f"y must have 1 to {MOST_LABELS} labels; it has {len(classes):,}")
    kernel = Kernel.of(vars(options), [graph.nodes for graph in graphs], options.seed)
    stage = GraphStage(classes, widths_of(graphs), kernel, plan.name == "crf", np.zeros(0, "f4"))
    examples = stage.examples(graphs, labels, inference, "X")
    known = np.split(labels.known(), node_offsets(graphs)[1:-1])
    used = [at for at in examples.methods if known[at].any()]
    for method in plan.learner.needs:
        for at in used:
            examples.make(at)[0].require(method, f"X[{at}]: the learner {plan.name}")
    counts = dict(Counter(examples.methods[at] for at in used))
    ways = ", ".join(f"{count:,} by {method}" for method, count in counts.items())
    progress.say(f"Training by {plan.name} on {len(used):,} graphs: {ways}.")
    (weights, *_), iterations = plan.learner.train(
        Problem(OnDemand(len(used), lambda number: Example(*examples.make(used[number])))),
        np.zeros(stage.layout.rows * stage.layout.width, np.float32),
        options.seed,
        None if dev is None else stage.scorer(*dev_pair(dev), inference, "dev"),
    )
    decoded = examples.decoded(weights, stage.by_marginals)
    fitted = {"learner": plan.name, "n_iter": iterations, "inference": counts}
    fitted["converged"] = float(np.mean([decoded[at][1] for at in used]))
    sizes = {"graphs": len(used), "labelled nodes": int(labels.known().sum())}
    named = {} if kernel else stage.layout.strongest(weights, classes)
    return Trained(replace(stage, weights=weights), Record(fitted, sizes, named, plan.decisions))
