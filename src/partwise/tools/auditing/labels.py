"""The audit of one label for each word, such as a part of speech or an entity's tag."""

from collections.abc import Iterator

import numpy as np

from partwise.data.chunks import chunks_of
from partwise.data.corpus import as_corpus
from partwise.data.duplicates import texts_of
from partwise.data.label_checks import NothingToLearnError
from partwise.data.table import Table
from partwise.estimators.tagger import Tagger
from partwise.runtime.arrays import first_items, spans
from partwise.stages.tagging.labels import by_sentence
from partwise.tools.auditing.context import TreeFacts
from partwise.tools.auditing.findings import Finding, disagreements, splits, with_unseen


def audit_labels(table: Table, column: str, seed: int, n_jobs: int | None) -> Iterator[Finding]:
    """The tagger reads the words alone. In a treebank, the given tree counts beside it."""
    cells, forms = table.columns[column], table.columns["form"]
    classes = list(cells.take(cells.known()).compact().values)
    if len(classes) < 2:
        return
    given, scores = cells.indices_in(classes), np.zeros((table.size, len(classes)), np.float32)
    y = by_sentence([classes[at] if at >= 0 else None for at in given.tolist()], table.offsets)
    X = [sentence.words for sentence in as_corpus(table)]
    for train, test in splits(texts_of(table), table.per_sentence(given >= 0) > 0, table.name):
        tagger = Tagger(random_state=seed, n_jobs=n_jobs)
        try:
            tagger.fit([X[at] for at in train], [y[at] for at in train])
        except NothingToLearnError:  # All the entities are in this fold, so none can be judged.
            continue
        found = tagger.predict_marginals([X[at] for at in test])
        rows = np.log(np.add([list(each.values()) for own in found for each in own], 1e-30))
        places = [classes.index(str(label)) for label in found[0][0]]
        scores[spans(table.offsets[test], table.lengths[test])] = with_unseen(
            rows, places, len(classes)
        )
    has_tree = table.is_conllu and table.has("deprel") and table.has("head")
    others = TreeFacts(table).of_tags(given, len(classes)) if has_tree else []
    best, odds = disagreements([scores, *others], given)
    # An entity of the wrong type is one error, however many words it has.
    chunks = chunks_of(tuple(classes))
    if chunks.are_chunks:
        for first, last, _ in zip(
            *chunks.spans(given.clip(0), first_items(table.offsets)), strict=True
        ):
            odds[first : last + 1] *= np.arange(last + 1 - first) == odds[first : last + 1].argmax()
    sentences, words = table.per_token(np.arange(len(table))), table.positions()
    for at in np.flatnonzero(odds > 1).tolist():
        place = int(sentences[at]), int(words[at]), table.title_of(column)
        yield Finding(
            *place, cells.at(at), classes[best[at]], float(odds[at]), forms.at(at), table.place(at)
        )
