"""How well a tagger does on labelled input."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from partwise.data.corpus import is_corpus, listed
from partwise.data.duplicates import texts_of, usable_as_dev
from partwise.data.labels import TokenLabels
from partwise.estimators.tagging import layout
from partwise.estimators.tagging.decoding import Decoder, Model
from partwise.estimators.tagging.inputs import WORDS, Sequences
from partwise.estimators.tagging.supervision import Supervision
from partwise.estimators.tagging.target import Target
from partwise.metrics.evidence import Evidence
from partwise.metrics.tagging import label_scores
from partwise.runtime.errors import PartwiseError


def score_of(gold: TokenLabels, decoder: Decoder, given: Sequences, prefer_f1: bool) -> float:
    """Accuracy, or many-to-one for induced classes, which share no name with the labels."""
    guess = TokenLabels(decoder.best(), [frozenset([label]) for label in decoder.classes])
    scores = label_scores(gold, guess, given.offsets, Evidence())
    if decoder.classes[0] == "C1" and set(decoder.classes).isdisjoint(gold.classes()):
        return float(scores["many_to_one"])
    return float(scores["f1" if prefer_f1 and "f1" in scores else "accuracy"])


def dev_scorer(
    dev: Any, training: Supervision, target: Target, alternatives: bool, scheme: str | None
) -> Callable[[Model], float]:
    dev = listed(dev)
    if not is_corpus(dev) and not (isinstance(dev, tuple | list) and len(dev) == 2):
        raise PartwiseError("dev must be a corpus, or a pair (X, y)")
    X, y = (dev, None) if is_corpus(dev) else dev
    given = Sequences.of(X, "dev")
    column = target.checked(given.table) if given.is_corpus else None
    gold, classes = layout.gold_of(given, y, column, alternatives), target.classes
    if not (is_known := gold.single(gold.classes()) >= 0).any():
        raise PartwiseError(f"{given.name}: the dev data has no labels to score against")
    if given.kind == WORDS and training.has_words:
        seen = texts_of(training.text.take(np.flatnonzero(training.labelled)))
        words = given.table.words_alone()
        usable = usable_as_dev(texts_of(words), seen, words.per_sentence(is_known) > 0)
        gold = gold.only(words.per_token(usable))
    decoder = partial(Decoder, classes=classes, scheme=scheme, given=given)
    extract = target.reading.extractor(given)
    return lambda model: score_of(gold, decoder(model, extract=extract), given, prefer_f1=True)
