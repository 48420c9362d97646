"""The sentences to annotate next, pre-annotated, with their uncertain labels marked."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from partwise.data.annotations import (
    DOUBTFUL,
    with_misc,
    with_suggestion,
)
from partwise.data.conllu import as_conllu, spelled
from partwise.data.corpus import Corpus, Sentence, as_corpus, as_table
from partwise.data.table import Column, Table
from partwise.estimators.access import pipeline_of
from partwise.features.properties import hash_properties
from partwise.features.words import paired
from partwise.runtime import progress
from partwise.runtime.arrays import Doubles, Ints, Keys, batches, spans
from partwise.runtime.errors import PartwiseError, warn
from partwise.stages.parsing.stage import ParserStage
from partwise.stages.sequence import StageSequence
from partwise.stages.stage import Prediction, Want
from partwise.stages.writing import written
from partwise.tools.suggesting.variety import Variety

# Sentences of more words are never suggested. Most of them are errors of sentence splitting.
_LONGEST = 200
# Parsing is slow and encoding slower, so they run only on a shortlist from a cheaper ranking.
_MOST_WORDS_PARSED, _MOST_WORDS_ENCODED = 80_000, 30_000
_BATCH = 100_000
# A label is marked if its probability is below this.
_SURE = 0.8
_MARKS = ["", "Tag", "Head", "Head,Tag", "Lemma", "Lemma,Tag", "Head,Lemma", "Head,Lemma,Tag"]


def suggest_sentences(
    model: Any, X: Iterable[Sentence], n: int, tagger: Any, annotated: Iterable[Sentence]
) -> Corpus:
    pipeline, done = _pipeline(model, tagger), as_table(annotated or [])
    pool = _candidates(pipeline.prepared(as_table(X)), done)
    if not len(pool):
        raise PartwiseError(f"{pool.name}: there is no sentence left to suggest")
    if pipeline.has_network and pool.size > _MOST_WORDS_ENCODED:
        ranking = variety_of(pool, done).ranking(np.ones(pool.size), np.arange(len(pool)))
        pool = pool.take(_shortlist(ranking, pool.lengths, n, _MOST_WORDS_ENCODED))
    progress.say(f"Ranking {len(pool):,} sentences, of {pool.size:,} words.")
    uncertainty, sentences, last = np.zeros(pool.size), np.arange(len(pool)), pipeline.stages[-1]
    for number, stage in enumerate(pipeline.stages):
        if stage.name == "tagger":
            pool, more = _uncertainty(pipeline, number, pool)
            uncertainty += 0 if number else more  # Lemmas are uncertain mostly where tags are.
    parser = last if isinstance(last, ParserStage) else None
    variety = variety_of(pool, done, parser)
    if parser:
        if pool.size > _MOST_WORDS_PARSED:
            ranking = variety.ranking(uncertainty + 0.25, sentences)
            sentences = _shortlist(ranking, pool.lengths, n, _MOST_WORDS_PARSED)
        tokens = spans(pool.offsets[sentences], pool.lengths[sentences])
        uncertainty[tokens] += _uncertainty(
            pipeline, len(pipeline.stages) - 1, pool.take(sentences)
        )[1]
    chosen = np.array(list(islice(variety.ranking(uncertainty, sentences), n)))
    return as_corpus(_marked(pool.take(chosen), pipeline))


def _pipeline(model: Any, tagger: Any) -> StageSequence:
    for stage in (pipeline := pipeline_of(model, tagger)).stages:
        if not stage.has_probabilities:
            warn(f"this {stage.name.title()} gives no confidences, so only variety counts for it")
    return pipeline


def _candidates(pool: Table, done: Table) -> Table:
    """Each sentence once, whichever way its words are cut."""
    seen, kept = set(spelled(done)), []
    for number, text in enumerate(spelled(pool)):
        if text not in seen:
            seen.add(text)
            kept.append(number)
    numbers = np.array(kept, np.int64)
    return pool.take(numbers[pool.lengths[numbers] <= _LONGEST])


def _uncertainty(pipeline: StageSequence, number: int, table: Table) -> tuple[Table, Doubles]:
    """Run one stage: the table, with its labels if it is CoNLL-U, and each one's uncertainty."""
    predictions, uncertainty = [], []
    for batch in batches(np.arange(len(table)), table.lengths, _BATCH):
        prediction, probabilities = _predicted(pipeline, number, table.take(batch))
        predictions.append(prediction.columns)
        uncertainty.append(uncertainty_of(probabilities))
    columns = {
        name: Column.concatenate([each[name] for each in predictions]) for name in predictions[0]
    }
    return table.with_columns(columns) if table.is_conllu else table, np.concatenate(uncertainty)


def uncertainty_of(probabilities: Doubles) -> Doubles:
    """Highest at a probability of 0.5. Tokens with a much lower one are mostly noise."""
    probabilities = np.clip(np.nan_to_num(probabilities, nan=0.5), 0, 1)
    return np.sqrt(0.001 + probabilities * (1 - probabilities))


def _predicted(pipeline: StageSequence, number: int, table: Table) -> tuple[Prediction, Doubles]:
    """With the probabilities rounded as a file shows them, or NaN from a stage that has none."""
    prediction = pipeline.apply(
        number, table, Want(False, pipeline.stages[number].has_probabilities)
    )
    found = next(iter(prediction.probabilities.values()), np.full(table.size, np.nan))
    return prediction, np.rint(np.clip(found, 0, 1) * 1000).astype(np.float64) / 1000


def variety_of(pool: Table, done: Table, parser: ParserStage | None = None) -> Variety:
    return Variety(zip(_traits(pool, parser), _traits(done, parser), strict=True), pool.offsets)


def _traits(table: Table, parser: ParserStage | None) -> Iterator[Keys]:
    """Each token's word and, for a parser, its tag with one and with both of its neighbours'."""
    yield hash_properties(table, {"word": "form"}, ["word"])[1:, 0]
    if parser:
        tags = hash_properties(as_conllu(table), parser.roles, ["tag"])[1:, 0]
        first = table.positions() == 1
        yield (pairs := paired(tags, np.roll(tags, 1) * ~first))
        yield paired(pairs, np.roll(tags * ~first, -1))


def _shortlist(ranking: Iterator[int], lengths: Ints, least: int, words: int) -> Ints:
    chosen, size = [], 0
    for sentence in ranking:
        chosen.append(sentence)
        if (size := size + lengths[sentence]) >= words and len(chosen) >= least:
            break
    return np.sort(chosen)


def _marked(table: Table, pipeline: StageSequence) -> Table:
    doubtful = np.zeros(table.size, np.int32)
    for number, stage in enumerate(pipeline.stages):
        prediction, probabilities = _predicted(pipeline, number, table)
        # A column file gets no confidences, which its user would have to correct around.
        shown = prediction if table.is_conllu else prediction._replace(probabilities={})
        table = written(table, shown, False, stage.reads)
        kind = 2 if stage.name == "parser" else 4 if number else 1
        doubtful |= kind * (probabilities < _SURE)
    if table.is_conllu:
        table = with_misc(table, DOUBTFUL, Column(doubtful, _MARKS))
    before = table.before.strings()
    for rank, (start, stop) in enumerate(table.bounds(), 1):
        words = " ".join(map(str, 1 + np.flatnonzero(doubtful[start:stop]))) or "none"
        before[start] = with_suggestion(before[start], rank, words)
    return replace(table, before=Column.of(before))
