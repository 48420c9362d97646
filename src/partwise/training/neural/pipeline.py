"""Training a pipeline whose stages share a network."""

from dataclasses import replace

from partwise.neural.head import Head
from partwise.neural.network import Network
from partwise.neural.vectors import Vectors
from partwise.runtime import progress
from partwise.stages.mixing import HEADS, LABELS, RELATIONS, Mixing
from partwise.stages.record import Decision, Trained
from partwise.stages.sequence import StageSequence
from partwise.stages.stage import Stage
from partwise.training.neural.borrowed_labels import with_borrowed_labels
from partwise.training.neural.fitting import NetworkData, Schedule, fitted, head_for
from partwise.training.neural.weighing import probes_for, weighed
from partwise.training.options import DecisionLog, Options
from partwise.training.pipeline import LinearPipeline


def with_network(
    linear: LinearPipeline, vectors: Vectors, base: Mixing | None, options: Options
) -> Trained:
    (stages, record, segmenter, _), given, log = linear.trained, linear.given, DecisionLog()
    base_head, seed = base and base.network.head, options.seed
    given = given.blanked({"upos", "xpos", "feats"} - stages.writes)
    progress.say(f"Encoding {given.size:,} words by {vectors.name}.")
    data = NetworkData.of_treebank(given, vectors.of(given, options.n_jobs))
    start = head_for(data, base_head, seed)

    def borrowing(stages: StageSequence) -> list[Stage]:
        return [with_borrowed_labels(each, base_head, given) for each in stages.stages]

    def train(data: NetworkData, head: Head = start) -> Network:
        schedule = Schedule.for_size(data.table.size, head is start and not base)
        return Network(vectors, fitted(head, data, schedule, seed))

    default = dict(base.weights if base else {})
    default |= {LABELS: (0.5, 0.5)} if data.labels else {}
    default |= dict.fromkeys([HEADS, RELATIONS] * data.has_trees, (0.5, 0.5))
    probes = probes_for(data, lambda some: borrowing(linear.refit(some)), train, options.n_jobs)
    found = weighed(probes, default, log)
    stages = replace(stages, stages=list(map(found.calibrated, borrowing(stages))))
    mixing = Mixing(train(data), found.weights)
    plan = [*record.plan, *(Decision(f"network: {d.name}", *d[1:]) for d in log)]
    return Trained(mixing.applied(stages), record._replace(plan=plan), segmenter, mixing)
