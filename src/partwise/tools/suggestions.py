"""`suggest`: the sentences to annotate next, pre-annotated, with their doubtful tokens marked."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from partwise.data.annotations import (
    DOUBTFUL,
    HEAD_CONFIDENCE,
    confidences_of,
    tag_confidence_key,
    with_misc,
    with_suggestion,
)
from partwise.data.conllu import as_conllu, spelled
from partwise.data.corpus import Corpus, Sentence, as_corpus, as_table
from partwise.data.table import Column, Table, confidence_column
from partwise.estimators.parser import Parser
from partwise.estimators.tagger import Tagger, check_tagger
from partwise.features.properties import hash_properties
from partwise.features.words import paired
from partwise.runtime import progress
from partwise.runtime.arrays import Doubles, Ints, Keys, batches, spans
from partwise.runtime.errors import PartwiseError, check_count, warn
from partwise.tools.variety import Variety

# Nobody wants to annotate more in one piece, and it is seldom one sentence.
_LONGEST = 200
# Parsing is slow, so it is spent on the sentences that look best without it.
_MOST_WORDS_PARSED = 80_000
_BATCH = 100_000
# A label is marked if its probability is below this.
_SURE = 0.8


def suggest(
    model: Parser | Tagger,
    X: Iterable[Sentence],
    n: int = 20,
    *,
    tagger: Tagger | None = None,
    annotated: Iterable[Sentence] | None = None,
) -> Corpus:
    """The `n` sentences of `X` that are most worth annotating for a parser or tagger, best first.

    They have the model's labels, with the doubtful ones marked. Labels in `X` are ignored.
    A `tagger` tags `X` for a parser, and its doubts count too. Sentences that are `annotated`
    already are left out, and what they hold counts for less.
    """
    check_count("n", n)
    tagger, parser = _stages(model, tagger)
    pool, done = as_table(X), as_table(annotated or [])
    pool = _candidates(as_conllu(pool) if tagger and parser else pool, done)
    if not len(pool):
        raise PartwiseError(f"{pool.name}: there is no sentence left to suggest")
    progress.say(f"Ranking {len(pool):,} sentences, of {pool.size:,} words.")
    doubts, sentences = np.zeros(pool.size), np.arange(len(pool))
    if tagger:
        pool, doubts = _doubts(tagger, pool)
    variety = Variety(zip(_traits(pool, parser), _traits(done, parser), strict=True), pool.offsets)
    if parser:
        if pool.size > _MOST_WORDS_PARSED:
            sentences = _shortlist(variety.ranking(doubts + 0.25, sentences), pool.lengths, n)
        tokens = spans(pool.offsets[sentences], pool.lengths[sentences])
        doubts[tokens] += _doubts(parser, pool.take(sentences))[1]
    chosen = np.array(list(islice(variety.ranking(doubts, sentences), n)))
    return as_corpus(_marked(pool.take(chosen), tagger, parser))


def _stages(model: Any, tagger: Any) -> tuple[Tagger | None, Parser | None]:
    if not isinstance(model, Parser | Tagger):
        raise PartwiseError(f"suggest takes a parser or a tagger, not a {type(model).__name__}")
    if tagger is not None:
        check_tagger(tagger)
        if not isinstance(model, Parser):
            raise PartwiseError("suggest takes a second tagger only with a parser")
    for each in filter(None, (model, tagger)):
        each._check_fitted()
        if not each._has_confidences:
            warn(f"this {type(each).__name__} gives no confidences, so only variety counts for it")
    if isinstance(model, Tagger):
        return model, None
    return tagger, model._served_by(tagger) if tagger else model


def _candidates(pool: Table, done: Table) -> Table:
    """Each sentence once, whichever way its words are cut."""
    seen, kept = set(spelled(done)), []
    for number, text in enumerate(spelled(pool)):
        if text not in seen:
            seen.add(text)
            kept.append(number)
    numbers = np.array(kept, np.int64)
    return pool.take(numbers[pool.lengths[numbers] <= _LONGEST])


def _doubts(model: Parser | Tagger, table: Table) -> tuple[Table, Doubles]:
    """The table with a tagger's tags, and how much the model doubts each label."""
    column = model._target.column(table) if isinstance(model, Tagger) and table.is_conllu else None
    tags, doubts = [], []
    for batch in batches(np.arange(len(table)), table.lengths, _BATCH):
        labelled, probabilities = _predicted(model, table.take(batch))
        tags += [labelled.columns[column]] if column else []
        # This peaks at a half: what a model cannot make anything of is mostly noise.
        probabilities = np.nan_to_num(probabilities, nan=0.5)
        doubts.append(np.sqrt(0.001 + probabilities * (1 - probabilities)))
    tagged = table.with_columns({column: Column.concatenate(tags)}) if column else table
    return tagged, np.concatenate(doubts)


def _predicted(model: Parser | Tagger, table: Table) -> tuple[Table, Doubles]:
    """With NaN for the probabilities of a model that has none."""
    labelled = as_table(model.predict(as_corpus(table), confidence=model._has_confidences))
    if not model._has_confidences:
        return labelled, np.full(table.size, np.nan)
    key = HEAD_CONFIDENCE
    if isinstance(model, Tagger):
        key = tag_confidence_key(table, model._target.column(table))
    return labelled.without_columns([confidence_column(labelled)]), confidences_of(labelled, key)


def _traits(table: Table, parser: Parser | None) -> Iterator[Keys]:
    """Each token's word and, for a parser, its tag with one and with both of its neighbours'."""
    yield hash_properties(table, {"word": "form"}, ["word"])[1:, 0]
    if parser:
        tags = hash_properties(as_conllu(table), parser._roles, ["tag"])[1:, 0]
        first = table.positions() == 1
        yield (pairs := paired(tags, np.roll(tags, 1) * ~first))
        yield paired(pairs, np.roll(tags * ~first, -1))


def _shortlist(ranking: Iterator[int], lengths: Ints, least: int) -> Ints:
    chosen, size = [], 0
    for sentence in ranking:
        chosen.append(sentence)
        if (size := size + lengths[sentence]) >= _MOST_WORDS_PARSED and len(chosen) >= least:
            break
    return np.sort(chosen)


def _marked(table: Table, tagger: Tagger | None, parser: Parser | None) -> Table:
    doubtful = np.zeros(table.size, np.int32)
    for model, bit in ((tagger, 1), (parser, 2)):
        if model:
            table, probabilities = _predicted(model, table)
            doubtful += bit * (probabilities < _SURE)
    if table.is_conllu:
        table = with_misc(table, DOUBTFUL, Column(doubtful, ["", "Tag", "Head", "Head,Tag"]))
    before = table.before.strings()
    for rank, (start, stop) in enumerate(table.bounds(), 1):
        words = " ".join(map(str, 1 + np.flatnonzero(doubtful[start:stop]))) or "none"
        before[start] = with_suggestion(before[start], rank, words)
    return replace(table, before=Column.of(before))
