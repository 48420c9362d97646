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
from partwise.tools.suggesting.sentences import traits_of, uncertainty_of
from partwise.tools.suggesting.variety import Variety


def suggest_texts(tagger: Any, X: Any, n: int, annotated: Any) -> list[Document]:
    """Texts that have entities already are passed over, unless all have."""
    (finder := finder_of(tagger)).check()

    def words_of(texts: list[str]) -> TextWords:
        return TextWords.of(texts, finder.language, finder.segmenter)

    pool = annotated_texts(X, "X")
    passed = [each.text for each in pool if each.is_annotated]
    passed = passed if len(passed) < len(pool) else []
    if are_texts(annotated):
        given = gold_texts(annotated_texts(annotated, "annotated"))
        passed += [each.text for each in given if each.entities is not None]
    else:
        table = as_table(annotated)
        passed += [" ".join(table.columns["form"].strings(*each)) for each in table.bounds()]
    keys = texts_of({"text": text} for text in ["", *passed, *(each.text for each in pool)])
    firsts = first_alike(keys)[1 + len(passed) :] - 1 - len(passed)
    if not (pool := [each for at, each in enumerate(pool) if firsts[at] == at]):
        raise PartwiseError("there is no text without entities left to suggest")
    words, done = words_of([each.text for each in pool]), words_of(passed).table("annotated")
    sentences = Sequences.of_table(words.table("X"))
    progress.say(f"Ranking {len(pool):,} texts, of {sentences.size:,} words.")
    stage, probabilities = finder.stage, np.full(sentences.size, np.nan)
    if stage.has_probabilities:
        decoder = stage.decoder(sentences, None, False, finder.n_jobs)
        probabilities = decoder.confidences(decoder.best(), stage.temperatures[0]).astype("f8")
    offsets = words.tokens.word_bounds()[:, 0].searchsorted(words.starts)
    whole = Table.of(sentences.table.columns, offsets, "X")
    variety = Variety(zip(traits_of(whole, None), traits_of(done, None), strict=True), offsets)
    ranking = variety.ranking(uncertainty_of(probabilities), np.arange(len(pool)))
    chosen = [pool[at] for at in islice(ranking, n)]
    found = finder.entities([each.text for each in chosen])
    return [each.shape.written(each.document, own) for each, own in zip(chosen, found, strict=True)]
