"""Training a lone tagger with a network."""

import numpy as np

from partwise.data.table import Table
from partwise.neural.vectors import Vectors
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError
from partwise.stages.record import Trained
from partwise.training.neural.fitting import NetworkData
from partwise.training.neural.network import LinearStages, with_network
from partwise.training.options import DecisionLog
from partwise.training.tagging.plan import TaggerOptions
from partwise.training.tagging.supervision import Supervision
from partwise.training.tagging.tagger import TaggerData, gathered, tagger_for


def train_neural_tagger(options: TaggerOptions, data: TaggerData) -> Trained:
    given, column, segmenter = gathered(options, data, None)
    first = given.inputs[0]
    labels = given.labels._replace(codes=given.labels.codes[: first.size])
    own = Supervision([first], labels, given.weights[: len(first.offsets) - 1])
    _check(options, own, column)
    vectors = Vectors.for_training(options.encoder)
    trained, fit = tagger_for(options, given, column, data.dev)
    stage, log = trained.stage, DecisionLog(trained.record.plan)
    # The sum of the two models gets a temperature of its own.
    log[:] = [each for each in log if each.name != "temperature"]
    raw = given.text.take(np.flatnonzero(~given.labelled & (given.weights > 0)))
    if stage.reads != {"form"}:  # Raw text lacks the other columns.
        raw = Table.of({"form": raw.columns["form"].take(np.arange(0))}, raw.offsets[:1], "")
    own = own.take(np.flatnonzero(own.labelled))
    table = own.inputs[0].table
    progress.say(f"Encoding {table.size:,} words by {vectors.name}.")
    by_column = {stage.label_columns[0]: own.labels}
    known = NetworkData(table, vectors.of(table, options.n_jobs), by_column, False, stage.scheme)
    linear = LinearStages([stage], lambda some: [fit(own.take(some))])
    (stage,), mixing = with_network(linear, known, raw, vectors, None, options, log)
    return Trained(stage, trained.record._replace(plan=log), segmenter, mixing)


def _check(options: TaggerOptions, given: Supervision, column: str | None) -> None:
    name, weights = given.inputs[0].name, given.weights
    if not given.has_words:
        raise PartwiseError(f"an encoder reads words, and {name} holds {given.inputs[0].kind}")
    if not given.labelled.any():
        raise PartwiseError(f"{name}: a network needs some labels to learn from; label a few")
    if column == "lemma":
        raise PartwiseError("lemmas are made from a word's letters, without an encoder; name none")
    if options.learner in ("searn", "em"):
        raise PartwiseError(
            f"a network's scores cannot be added to the learner {options.learner}; use auto"
        )
    if len(set(weights[weights > 0])) > 1:
        raise PartwiseError("a network takes no sample_weight but 0; repeat sentences instead")
