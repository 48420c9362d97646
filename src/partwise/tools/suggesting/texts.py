"""The texts in which to annotate entities next, with the tagger's guesses filled in."""

from itertools import islice
from typing import Any

import numpy as np

from partwise.data.annotated import annotated_texts, are_texts
from partwise.data.corpus import as_table
from partwise.data.documents import Document
from partwise.data.duplicates import first_alike, texts_of
from partwise.data.gold_texts import gold_texts
from partwise.data.table import Table
from partwise.data.text_words import TextWords
from partwise.estimators.access import finder_of
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError
from partwise.stages.tagging.inputs import Sequences
from partwise.tools.suggesting.sentences import uncertainty_of, variety_of


def suggest_texts(tagger: Any, X: Any, n: int, annotated: Any) -> list[Document]:
    """Texts that have entities already are skipped, unless all of them do."""
    (finder := finder_of(tagger)).check()

    def words_of(texts: list[str]) -> TextWords:
        return TextWords.of(texts, finder.language, finder.segmenter)

    pool = annotated_texts(X, "X")
    skipped = [each.text for each in pool if each.is_annotated]
    skipped = skipped if len(skipped) < len(pool) else []
    if are_texts(annotated):
        given = gold_texts(annotated_texts(annotated, "annotated"))
        skipped += [each.text for each in given if each.entities is not None]
    else:
        table = as_table(annotated)
        skipped += [" ".join(table.columns["form"].strings(*each)) for each in table.bounds()]
    keys = texts_of({"text": text} for text in ["", *skipped, *(each.text for each in pool)])
    firsts = first_alike(keys)[1 + len(skipped) :] - 1 - len(skipped)
    if not (pool := [each for at, each in enumerate(pool) if firsts[at] == at]):
        raise PartwiseError("there is no text without entities left to suggest")
    words, done = words_of([each.text for each in pool]), words_of(skipped).table("annotated")
    sentences = Sequences.of_table(words.table("X"))
    progress.say(f"Ranking {len(pool):,} texts, of {sentences.size:,} words.")
    stage, probabilities = finder.stage, np.full(sentences.size, np.nan)
    if stage.has_probabilities:
        decoder = stage.decoder(sentences, None, False, finder.n_jobs)
        probabilities = decoder.confidences(decoder.best(), stage.temperatures[0]).astype("f8")
    offsets = words.tokens.word_bounds()[:, 0].searchsorted(words.starts)
    whole = Table.of(sentences.table.columns, offsets, "X")
    ranking = variety_of(whole, done).ranking(uncertainty_of(probabilities), np.arange(len(pool)))
    chosen = [pool[at] for at in islice(ranking, n)]
    found = finder.entities([each.text for each in chosen])
    return [each.shape.written(each.document, own) for each, own in zip(chosen, found, strict=True)]
