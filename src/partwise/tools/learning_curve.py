"""Accuracy against the number of labels, to tell how many more are worth making."""

import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from partwise.data.corpus import Corpus, as_corpus, as_table
from partwise.data.documents import has_labels
from partwise.data.duplicates import are_new, held_out, texts_of
from partwise.data.label_checks import NothingToLearnError
from partwise.data.labels import label_column
from partwise.estimators.access import pipeline_of
from partwise.estimators.base import Estimator
from partwise.estimators.parser import Parser
from partwise.estimators.pipeline import Pipeline
from partwise.estimators.tagger import Tagger
from partwise.metrics.corpora import corpus_scores
from partwise.metrics.evidence import Evidence
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError
from partwise.stages.stage import Want
from partwise.tools.runs import Runs

ALONE, WITH_RAW_TEXT = "labels alone", "with raw text"
_FEWEST, _POINTS, _MOST_TESTED = 5, 6, 1000
_LEAST_STEP = 1.4


class Point(NamedTuple):
    """The scores, in percent, of runs on `size` labelled items, which had `words` on average."""

    size: int
    words: int | None
    scores: dict[str, list[float]]


class LearningCurve:
    """Each run shuffles the labelled items, and trains on ever more of them.

    Without `dev`, each run first sets another fifth aside, with all copies of its texts.
    Without `raw`, the labelled items that a model does not get stand in for raw text.
    """

    def __init__(self, model: Estimator[Any], given: Any, raw: Any, dev: Any, tagger: Any) -> None:
        self._model, self._dev, self._tagger = model, dev, tagger
        labelled = _are_labelled(model, given)
        self._labelled = _take(given, np.flatnonzero(labelled))
        self._raw = raw
        if not isinstance(given, Corpus):
            self._raw = [*_take(given, np.flatnonzero(~labelled)), *(raw or [])]
        elif raw is None:
            self._raw = given[np.flatnonzero(~labelled).tolist()]
        self._texts, count = _texts(self._labelled), len(self._labelled)
        self.measure, self.left_out = "accuracy", 0
        if dev is None:
            self.most = count - min(count // 5, _MOST_TESTED)
            self.tested = int(held_out(self._texts, np.arange(count), count - self.most).sum())
        else:
            if not (is_labelled := _are_labelled(model, dev)).any():
                raise PartwiseError("--dev has no labels to test on")
            self._dev = _take(dev, np.flatnonzero(is_labelled & are_new(_texts(dev), self._texts)))
            self.most, self.tested = count, len(self._dev)
            self.left_out = int(is_labelled.sum()) - self.tested
            if not self.tested:
                raise PartwiseError("all of --dev is trained on too; test on other texts")
        if self.most < 2 * _FEWEST - 2 or not self.tested:
            raise PartwiseError(
                f"a curve needs {2 * _FEWEST} labelled sentences or documents, and others to "
                f"test on; there are {count}, with {len(set(self._texts))} different texts"
            )

    def sizes(self, wanted: Sequence[int] | None) -> list[int]:
        if wanted and not 0 < min(wanted) <= max(wanted) <= self.most:
            raise PartwiseError(f"--sizes must be from 1 to {self.most:,}, all that there is")
        steps = min(int(math.log2(self.most / _FEWEST)) + 1, _POINTS)
        usual = np.geomspace(self.most, min(_FEWEST, self.most // 2), max(steps, 2)).round()
        return sorted(set(wanted or map(int, usual)))

    def point(self, size: int, runs: Runs) -> Point:
        with progress.hidden(), warnings.catch_warnings():
            # Warnings that few labels teach nothing would only repeat what the curve shows.
            warnings.filterwarnings("ignore", "this model is no better|the only label")
            words, scores = zip(*runs.of(lambda seed: self._run(size, seed)), strict=True)
        each = {name: [run[name] for run in scores] for name in scores[0]}
        return Point(size, round(float(np.mean(words))) or None, each)

    def _run(self, size: int, seed: int) -> tuple[int, dict[str, float]]:
        order = np.random.default_rng(seed).permutation(len(self._labelled))
        test = self._dev
        if test is None:
            is_tested = held_out(self._texts, order[::-1], len(order) - self.most)[order]
            test, order = _take(self._labelled, order[is_tested]), order[~is_tested]
        train = _take(self._labelled, order[:size])
        raw = self._raw or _take(self._labelled, order[size : self.most])
        scores = {ALONE: self._score(train, None, test, seed)}
        if raw:
            scores[WITH_RAW_TEXT] = self._score(train, raw, test, seed)
        return as_table(train).size if isinstance(train, Corpus) else 0, scores

    def _score(self, train: Any, raw: Any, test: Any, seed: int) -> float:
        model: Any = type(self._model)(**self._model.get_params())
        model.set_params(random_state=seed, n_jobs=1)
        if not isinstance(model, Pipeline | Parser | Tagger):
            return 100 * float(model.fit(train, unlabeled=raw).score(test))
        if isinstance(model, Parser) and self._tagger:
            # The given tagger may have seen the test sentences, and has seen more than `train`.
            (column,) = pipeline_of(self._tagger).stages[0].writes
            tagger = Tagger(column=column, random_state=seed, n_jobs=1).fit(train, unlabeled=raw)
            model.fit(train, unlabeled=raw, tagger=tagger)
            parsed = as_corpus(pipeline_of(model, tagger).predict(as_table(test), Want())[0])
        else:
            try:
                parsed = model.fit(train, unlabeled=raw).predict(test)
            except NothingToLearnError:  # A small sample may have no span.
                self.measure = "F1"
                return 0.0
        column = model.get_params().get("column")
        scores = corpus_scores(as_table(test), as_table(parsed), column, Evidence())
        keys = ("f1", "accuracy") if isinstance(model, Tagger) else ("las", "uas", "accuracy")
        key = next(filter(scores.__contains__, keys))
        self.measure = key if key == "accuracy" else key.upper()
        return 100 * float(scores[key])


def outlook(points: Sequence[Point], unit: str) -> Iterator[str]:
    """Extrapolate the score to more labels, if errors keep falling as in the curve's last step."""
    last = points[-1]
    pairs = [point.scores for point in points if WITH_RAW_TEXT in point.scores]
    if pairs and all(pair[WITH_RAW_TEXT] == pair[ALONE] for pair in pairs):
        yield "The raw text changed nothing."
    if not any(map(any, last.scores.values())):
        yield "Nothing was right. Do the test data have the same kind of labels?"
        return
    # A smaller step is mostly noise, which the doublings would magnify.
    if not (smaller := [point for point in points if point.size * _LEAST_STEP <= last.size]):
        return
    before = smaller[-1]
    step = f"From {before.size:,} to {last.size:,} {unit}"
    errors = [100 - max(map(np.mean, point.scores.values())) for point in (before, last)]
    if errors[1] <= 0:
        yield f"With {last.size:,} {unit}, no errors are left to remove."
        return
    if errors[1] >= errors[0]:
        yield f"{step}, the score did not rise."
        return
    shrink = (errors[1] / errors[0]) ** (1 / math.log2(last.size / before.size))
    twice, four_times = (100 - errors[1] * shrink**doublings for doublings in (1, 2))
    yield f"{step}, each doubling removed {1 - shrink:.0%} of the errors."
    yield (
        f"At that rate, {2 * last.size:,} would give about {twice:.0f}, "
        f"and {4 * last.size:,} about {four_times:.0f}."
    )


def curves_of(points: Sequence[Point]) -> Mapping[str, dict[int, list[float]]]:
    names = dict.fromkeys(name for point in points for name in point.scores)
    return {name: {p.size: p.scores[name] for p in points if name in p.scores} for name in names}


def _texts(items: Any) -> list[str]:
    return texts_of(as_table(items) if isinstance(items, Corpus) else items)


def _are_labelled(model: Estimator[Any], given: Any) -> Any:
    if not isinstance(model, Pipeline | Parser | Tagger):
        return np.array([has_labels(document) for document in given], np.bool_)
    table = as_table(given)
    if isinstance(model, Pipeline):
        column = next(filter(table.has, ("head", "upos", "xpos", "feats")), "lemma")
    else:
        column = "head" if isinstance(model, Parser) else label_column(table, model.column)
    if column not in table.columns:
        return np.zeros(len(table), np.bool_)
    return table.per_sentence(table.columns[column].known()) > 0


def _take(items: Any, numbers: Any) -> Any:
    return items[numbers] if isinstance(items, Corpus) else [items[at] for at in numbers]
