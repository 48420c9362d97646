"""Tags as a tagger would get them wrong: each sentence's from a model that has not seen it."""

from dataclasses import replace

import numpy as np

from partwise.data.corpus import as_corpus
from partwise.data.duplicates import first_alike, texts_of
from partwise.data.labels import TokenLabels
from partwise.data.table import Table
from partwise.estimators.tagging import fitting, layout
from partwise.estimators.tagging.decoding import Decoder
from partwise.estimators.tagging.inputs import Sequences, TokenFeatures
from partwise.estimators.tagging.supervision import Supervision
from partwise.runtime import checkpoints, shards

_FOLDS = 5


def jackknifed(table: Table, column: str, reading: TokenFeatures, seed: int) -> Table:
    """The folds are stretches of the corpus, so that each is as new as another text would be.
    A repeated sentence goes with its first occurrence.
    """
    labels = TokenLabels.of_table(table, column)
    given, classes = Supervision.of([_sequences(table)], labels, None), labels.classes()
    count = int(given.labelled.sum())
    folds = np.maximum(np.cumsum(given.labelled) - 1, 0) * min(_FOLDS, count) // max(count, 1)
    folds = folds[first_alike(texts_of(table))]
    if len(np.unique(folds[given.labelled])) < 2:
        return table
    data = fitting.training_data(given, reading, classes)
    learner, path = fitting.default("crf", table.size), np.zeros(table.size, np.int64)
    with checkpoints.suspended(), shards.running(1):
        for fold in np.unique(folds):
            others = replace(data, sample_weight=1.0 * (folds != fold))
            model = fitting.train(learner, others, None, None, seed, None)[0]
            own = _sequences(table.take(np.flatnonzero(folds == fold)))
            best = Decoder(model, classes, None, own, reading.extractor(own)).best()
            path[table.per_token(folds == fold)] = best
    return layout.with_labels(table, column, classes, path)


def _sequences(table: Table) -> Sequences:
    return Sequences.of(as_corpus(table), table.name)
