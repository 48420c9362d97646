"""Tags as a tagger would get them wrong: each sentence's from a model that has not seen it."""

from dataclasses import replace

import numpy as np

from partwise.data.duplicates import first_alike, texts_of
from partwise.data.labels import TokenLabels
from partwise.data.table import Table
from partwise.runtime import checkpoints, shards
from partwise.stages.pipeline import Pipeline
from partwise.stages.stage import Want
from partwise.stages.tagging.inputs import Sequences, TokenFeatures
from partwise.stages.tagging.stage import TaggerStage
from partwise.training.tagging.chain import train_chain
from partwise.training.tagging.plan import default_crf
from partwise.training.tagging.problem import TrainingData
from partwise.training.tagging.supervision import Supervision

_FOLDS = 5


def jackknifed(table: Table, column: str, features: TokenFeatures, seed: int) -> Table:
    """The folds are stretches of the corpus, so that each is as new as another text would be.
    A repeated sentence goes with its first occurrence.
    """
    labels = TokenLabels.of_table(table, column)
    given, classes = Supervision.of([Sequences.of_table(table)], labels, None), labels.classes()
    count = int(given.labelled.sum())
    folds = np.maximum(np.cumsum(given.labelled) - 1, 0) * min(_FOLDS, count) // max(count, 1)
    folds = folds[first_alike(texts_of(table))]
    if len(np.unique(folds[given.labelled])) < 2:
        return table
    data, tagged = TrainingData.of(given, features, classes), []
    with checkpoints.suspended(), shards.running(1):
        for fold in np.unique(folds):
            others = replace(data, sample_weight=1.0 * (folds != fold))
            model = train_chain(others, default_crf(table.size), None, seed, None)[0]
            pipeline = Pipeline([TaggerStage(model, features, classes, None, column)])
            tagged.append(pipeline.predict(table.take(np.flatnonzero(folds == fold)), Want())[0])
    return Table.concatenate(tagged).take(np.argsort(np.argsort(folds, kind="stable")))
