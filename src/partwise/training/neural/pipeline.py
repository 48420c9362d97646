"""Training a pipeline whose stages share a network."""

from dataclasses import replace

import numpy as np

from partwise.data.conllu import COLUMNS, as_conllu, check_treebank
from partwise.data.table import Table
from partwise.neural.vectors import Vectors
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError
from partwise.stages.mixing import Mixing
from partwise.stages.record import Trained
from partwise.stages.sequence import StageSequence
from partwise.stages.stage import Stage
from partwise.training.neural.borrowed_labels import with_borrowed_labels
from partwise.training.neural.fitting import NetworkData
from partwise.training.neural.network import LinearStages, with_network
from partwise.training.options import DecisionLog
from partwise.training.pipeline import PipelineOptions, linear_pipeline

_SCORED = ("upos", "xpos", "feats", "head")


def train_neural_pipeline(
    options: PipelineOptions, given: Table, text: Table, base: Trained | None
) -> Trained:
    """A base's network is tuned, and `options.encoder` may then name a copy of its encoder."""
    check_treebank(given)
    earlier: Mixing | None = base.mixing if base else None
    if earlier:
        known = earlier.network.vectors
        vectors = Vectors.for_training(options.encoder or known.name, known.record)
    elif not any(map(given.has, _SCORED)):
        raise PartwiseError(
            f"{given.name}: a new network needs some tags or heads to learn from; annotate a few "
            "sentences, or use --base universal in place of --encoder"
        )
    else:
        vectors = Vectors.for_training(options.encoder)
    linear, log = linear_pipeline(options, given, text, True, base), DecisionLog()
    stages, record, segmenter, _ = linear.trained
    given = linear.given.blanked(set(_SCORED) - stages.writes)
    is_labelled = given.per_sentence(np.any([given.columns[n].known() for n in _SCORED], 0)) > 0
    unlabelled = given.take(np.flatnonzero(~is_labelled)).blanked(COLUMNS[2:])
    raw = Table.concatenate([as_conllu(linear.raw), unlabelled])
    given = given.take(labelled := np.flatnonzero(is_labelled))
    if len(given):
        progress.say(f"Encoding {given.size:,} words by {vectors.name}.")
    data = NetworkData.of_treebank(given, vectors.of(given, options.n_jobs))

    def borrowing(stages: StageSequence) -> list[Stage]:
        head = earlier.network.head if earlier else None
        return [with_borrowed_labels(each, head, given) for each in stages.stages]

    found, mixing = with_network(
        LinearStages(borrowing(stages), lambda some: borrowing(linear.refit(labelled[some]))),
        data,
        raw,
        vectors,
        earlier,
        options,
        log,
    )
    plan = [*record.plan, *(each.under("network") for each in log)]
    return Trained(replace(stages, stages=found), record._replace(plan=plan), segmenter, mixing)
