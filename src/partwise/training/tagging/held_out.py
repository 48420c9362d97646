"""Taggers that are trained without some sentences, and their predictions for those."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from partwise.data.chunks import chunks_of
from partwise.data.duplicates import texts_of
from partwise.data.labels import TokenLabels
from partwise.data.table import Column, Table
from partwise.data.values import Label
from partwise.runtime.arrays import Array, Bools, Ints, first_items, ranks_of
from partwise.stages.sequence import StageSequence
from partwise.stages.stage import Want
from partwise.stages.tagging.decoding import ChainDecoder, Decoder
from partwise.stages.tagging.inputs import Sequences
from partwise.stages.tagging.stage import TaggerStage
from partwise.training import thresholds
from partwise.training.held_out import aside, folds_of, probes, temperature_for
from partwise.training.tagging.supervision import Supervision

Fit = Callable[[Supervision], TaggerStage]

_LEAST_SPANS = 10


class Tested(NamedTuple):
    """A fold's predictions in one column. `is_right` is about the tokens that are `scored`."""

    decoder: Decoder
    path: Ints
    cells: Column
    scored: Bools
    is_right: Bools
    gold: TokenLabels
    offsets: Ints


class HeldOut(NamedTuple):
    """For each column that a tagger writes, the folds."""

    columns: Sequence[Sequence[Tested]]

    @staticmethod
    def of(
        given: Supervision, fit: Fit, for_spans: bool = False, hides_optional: bool = False
    ) -> "HeldOut":
        found = []
        wanted = (
            thresholds.WORDS_TO_HOLD_OUT_FOR_SPANS if for_spans else thresholds.WORDS_TO_HOLD_OUT
        )
        with aside():
            lengths, most = np.diff(given.offsets), thresholds.WORDS_FOR_TAGGER_PROBES
            for train, test in probes(_folds(given), given.labelled, lengths, most, wanted):
                stage, some = fit(given.take(train)), given.take(test)
                sentences = replace(some.inputs[0], hides_optional=hides_optional)
                found.append(tested(stage, sentences, _by_column(stage, some.labels)))
        return HeldOut(list(zip(*found, strict=True)))

    @property
    def is_right(self) -> Bools:
        """In the first column."""
        return _is_right(self.columns[0] if self.columns else [])

    @property
    def are_right(self) -> Bools:
        """In every column in turn."""
        return _is_right([fold for folds in self.columns for fold in folds])

    def temperatures(self) -> list[float]:
        def confidences(folds: Sequence[Tested], temperature: float) -> Array:
            return np.concatenate(
                [f.decoder.confidences(f.path, temperature, f.cells.codes)[f.scored] for f in folds]
            )

        with aside():
            return [temperature_for(partial(confidences, f), _is_right(f)) for f in self.columns]

    def span_temperature(self) -> float | None:
        """The temperature at which the predicted spans' mean probability is their precision."""
        folds = (
            [f for f in self.columns[0] if isinstance(f.decoder, ChainDecoder)]
            if self.columns
            else []
        )
        judged = list(map(_judged_spans, folds))

        def confidences(temperature: float) -> Array:
            found = (cast(ChainDecoder, f.decoder).spans(temperature)[1] for f in folds)
            return np.concatenate([p[known] for p, (known, _) in zip(found, judged, strict=True)])

        is_right = np.concatenate([np.zeros(0, np.bool_), *(right for _, right in judged)])
        with aside():
            return temperature_for(confidences, is_right) if len(is_right) >= _LEAST_SPANS else None


def _judged_spans(fold: Tested) -> tuple[Bools, Bools]:
    """The predicted spans that can be judged, and which of those are right."""
    classes = fold.decoder.classes
    chunks, opens = chunks_of(tuple(classes)), first_items(fold.offsets)
    gold = np.where(fold.scored, fold.gold.single(list(map(str, classes))), -1)
    right = set(zip(*chunks.spans(np.maximum(gold, 0), opens), strict=True))
    spans = list(zip(*chunks.spans(fold.path, opens), strict=True))
    known = np.array([gold[max(a - 1, 0) : b + 2].min() >= 0 for a, b, _ in spans], np.bool_)
    return known, np.array([span in right for span in spans], np.bool_)[known]


def jackknifed(given: Supervision, fit: Fit) -> Table:
    """The corpus with predicted tags: each fold is tagged by a model that has not seen it."""
    table, folds = given.inputs[0].table, _folds(given)
    if len(np.unique(folds[given.labelled])) < 2:
        return table

    def tag(fold: int) -> Table:
        stages = StageSequence([fit(given.take(np.flatnonzero(folds != fold)))])
        return stages.predict(table.take(np.flatnonzero(folds == fold)), Want())[0]

    with aside():
        tagged = list(map(tag, np.unique(folds).tolist()))
    return Table.concatenate(tagged).take(ranks_of(folds))


def _folds(given: Supervision) -> Ints:
    texts = texts_of(given.text) if given.has_words else range(len(given.labelled))
    return folds_of(texts, given.labelled)


def tested(
    stage: TaggerStage, given: Sequences, columns: Sequence[TokenLabels | None]
) -> list[Tested]:
    """`columns` has what is known of each column that the tagger writes."""
    decoder = stage.decoder_of(given, stage.features.extractor(given))
    path, found = decoder.best(), []
    for cells, labels in zip(stage.cells(decoder), columns, strict=True):
        labels = labels or TokenLabels.unknown(given.size)
        right = [set(map(str, choice)) for choice in labels.choices]
        golds = [right[code] for code in labels.codes.tolist()]
        scored = np.array([len(gold) == 1 for gold in golds], np.bool_)
        pairs = zip(cells.take(path).strings(), golds, strict=True)
        is_right = np.array([cell in gold for cell, gold in pairs], np.bool_)
        found.append(Tested(decoder, path, cells, scored, is_right[scored], labels, given.offsets))
    return found


def _by_column(stage: TaggerStage, labels: TokenLabels) -> list[TokenLabels]:
    def cells(number: int) -> list[frozenset[Label]]:
        return [frozenset(stage.cell_of(str(x), number) for x in each) for each in labels.choices]

    return [labels._replace(choices=cells(number)) for number in range(len(stage.label_columns))]


def _is_right(folds: Sequence[Tested]) -> Bools:
    return np.concatenate([np.zeros(0, np.bool_), *(fold.is_right for fold in folds)])
