"""Attachment scores, as the CoNLL 2018 shared task defines them."""

import numpy as np

from partwise.data.table import UNKNOWN, Table
from partwise.data.trees import NO_HEAD, heads_of
from partwise.metrics.alignment import Alignment
from partwise.metrics.evidence import Evidence, Paired
from partwise.runtime.arrays import Bools, Ints


def attachment_scores(
    gold: Table, predicted: Table, evidence: Evidence, alignment: Alignment | None = None
) -> dict[str, float]:
    """UAS and LAS over the words with a gold head, punctuation included and subtypes ignored.

    Both are F1, which is the share of right words if the words are the same.
    """
    aligned = alignment or Alignment.identity(gold.offsets)

    def f1(name: str, right: Bools, scored: Bools) -> float:
        evidence.scored[name] = gold.per_sentence(scored)
        return evidence.ratio(name, aligned.tally(right & scored, scored, scored[aligned.anchors]))

    scored, attached = heads_of(gold) != NO_HEAD, rightly_attached(gold, predicted, aligned)
    scores = {"uas": f1("uas", attached, scored)}
    if (scored := scored & gold.columns["deprel"].known()).any():
        columns = [table.columns["deprel"].map(main_relation) for table in (gold, predicted)]
        names = sorted({*columns[0].values, *columns[1].values} - {UNKNOWN})
        truth, guess = (column.indices_in(names) for column in columns)
        scored &= truth >= 0
        right = attached & aligned.agree(truth, guess)
        scores["las"] = f1("las", right, scored)
        truth = np.where(scored, truth, -1)
        evidence.labels["relation"] = Paired.of(names, truth, guess, right, aligned)
    return scores


def rightly_attached(gold: Table, predicted: Table, alignment: Alignment) -> Bools:
    """Mark the gold words whose aligned predicted word has the right head."""
    # The root and an unknown head follow the words, as in `head_words`.
    lost = -1
    as_gold = np.append(alignment.at_predicted(np.arange(gold.size), lost), [gold.size, lost])
    return alignment.agree(head_words(gold), as_gold[head_words(predicted)])


def head_words(table: Table) -> Ints:
    """Each head's place in the whole table. The root is `size`, and an unknown head `size + 1`."""
    heads = heads_of(table)
    return np.where(heads > 0, table.per_token(table.offsets[:-1]) + heads - 1, table.size - heads)


def main_relation(relation: str) -> str:
    return relation.partition(":")[0]
