"""`evaluate`: every score that a pair of corpora allows."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from partwise.data.corpus import as_table, is_corpus, listed
from partwise.data.documents import are_documents
from partwise.data.label_checks import check_chunk_labels
from partwise.data.labels import TokenLabels, check_same_shape, placer
from partwise.metrics.corpora import corpus_scores, with_labels_as_in, withhold_copied
from partwise.metrics.documents import document_scores
from partwise.metrics.entities import are_to_be_scored, entity_scores
from partwise.metrics.evidence import Evidence
from partwise.metrics.scores import Scores
from partwise.metrics.shared_task import ROWS
from partwise.metrics.tagging import label_scores
from partwise.runtime.errors import PartwiseError
from partwise.runtime.seeds import seed_of


def evaluate(
    gold: Iterable[Any],
    predicted: Iterable[Any],
    *,
    column: str | int | None = None,
    stem: bool = False,
    by_label: bool = False,
    confusions: bool = False,
    against: Iterable[Any] | None = None,
    random_state: int | None = 0,
) -> Scores:
    """Score predictions against gold labels: corpora, documents, or lists of lists of labels.

    Unknown gold labels are skipped, and "words" counts the others. "columns" names what was scored.
    A column that is identical to gold while another differs was probably copied and not predicted,
    so its scores are None. Documents are matched by their texts, in whichever order they come.
    An entity by offsets is right if a gold one has the same ends and label.

    Two corpora must hold the same text. If they cut it into other sentences or words, they are
    aligned and get the F1 rows of the CoNLL 2018 scorer, from "tokens_f1" to "blex". So does a
    prediction on gold words that differs in several of the tags, the lemmas and the tree.

    `column` says which tags of a corpus to score: by default the last of a column file, and in
    CoNLL-U, the first of UPOS, XPOS, FEATS and LEMMA that differs. Summaries are scored by ROUGE
    against "references"; `stem` reduces English words to stems first.

    `by_label` adds precision, recall and F1 for each label, and `confusions` the commonest mix-ups.
    `against` is another system's output, which a paired bootstrap compares with `predicted`.
    """
    gold, evidence = listed(gold), Evidence()
    scores = _scores(gold, listed(predicted), column, stem, evidence)
    for kind, paired in evidence.labels.items():
        if by_label:
            scores.setdefault(f"by_{kind}", paired.by_label())
        if confusions:
            scores[f"{kind}_confusions"] = paired.confusions()
    if against is not None:
        _scores(gold, listed(against), column or scores.get("tags"), stem, other := Evidence())
        if not (found := evidence.against(other, seed_of(random_state))):
            raise PartwiseError("the two systems have no score in common")
        scores["against"] = found
    return scores


def _scores(
    gold: Any, predicted: Any, column: str | int | None, stem: bool, evidence: Evidence
) -> Scores:
    if are_to_be_scored(gold, predicted):
        return Scores(entity_scores(gold, predicted, evidence))
    if are_documents(gold) or are_documents(predicted):
        return Scores(document_scores(gold, predicted, stem, evidence))
    if is_corpus(gold):
        truth, guess = as_table(gold), as_table(predicted)
        guess = with_labels_as_in(truth, guess, column)
        scores = corpus_scores(truth, guess, column, evidence)
        withhold_copied(scores, truth, guess, evidence)
        scores["columns"] = list(map(truth.title_of, scores["columns"]))
        if not evidence.scored:  # Only the segmentation was scored.
            return Scores(scores | {"sentences": len(truth), "words": truth.size})
    else:
        right, offsets = TokenLabels.of_lists(gold, "gold")
        guessed, other_offsets = TokenLabels.of_lists(predicted, "predicted")
        check_same_shape(("gold", "predicted"), offsets, other_offsets)
        check_chunk_labels(right, placer("gold", offsets))
        scores = label_scores(right, guessed, offsets, evidence)
    return Scores(scores | _counts(evidence, scores))


def _counts(evidence: Evidence, scores: Mapping[str, Any]) -> dict[str, int]:
    """What was really scored. A score that saw more or fewer words has a count of its own."""
    scored = {k: v for k, v in evidence.scored.items() if scores[k] is not None} or evidence.scored
    # The totals go with accuracy, UAS and LAS, even if more words have a lemma or another tag.
    most = max([v for k, v in scored.items() if k not in ROWS] or scored.values(), key=np.sum)
    counts = {"sentences": int((most > 0).sum()), "words": int(most.sum())}
    return counts | {f"{k}_words": int(v.sum()) for k, v in scored.items() if v.sum() != most.sum()}
