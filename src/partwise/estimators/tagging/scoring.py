"""How well a tagger does on labelled input."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from partwise.data.corpus import is_corpus, listed
from partwise.data.labels import Label, TokenLabels
from partwise.estimators.tagging import layout
from partwise.estimators.tagging.decoding import Decoder, Model
from partwise.estimators.tagging.inputs import Reading, Sequences
from partwise.metrics.evaluation import label_scores
from partwise.metrics.evidence import Evidence
from partwise.runtime.errors import PartwiseError


def score_of(gold: TokenLabels, decoder: Decoder, given: Sequences, prefer_f1: bool) -> float:
    """Accuracy, or many-to-one for induced classes, which share no name with the labels."""
    guess = TokenLabels(decoder.best(), [frozenset([label]) for label in decoder.classes])
    scores = label_scores(gold, guess, given.offsets, Evidence())
    if decoder.classes[0] == "C1" and set(decoder.classes).isdisjoint(gold.classes()):
        return float(scores["many_to_one"])
    return float(scores["f1" if prefer_f1 and "f1" in scores else "accuracy"])


def dev_scorer(
    dev: Any,
    column: str | None,
    alternatives: bool,
    reading: Reading,
    classes: Sequence[Label],
    scheme: str | None,
) -> Callable[[Model], float]:
    dev = listed(dev)
    if not is_corpus(dev) and not (isinstance(dev, tuple | list) and len(dev) == 2):
        raise PartwiseError("dev must be a corpus, or a pair (X, y)")
    X, y = (dev, None) if is_corpus(dev) else dev
    given = Sequences.of(X, "dev")
    target = layout.target_column(given.table, column, reading)
    gold = layout.labels_of(given, y, target, alternatives)
    if not (gold.single(gold.classes()) >= 0).any():
        raise PartwiseError(f"{given.name}: the dev data has no labels to score against")
    decoder = partial(Decoder, classes=classes, scheme=scheme, given=given)
    extract = reading.extractor(given)
    return lambda model: score_of(gold, decoder(model, extract=extract), given, prefer_f1=True)
