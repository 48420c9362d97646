"""Attachment scores, as the CoNLL 2018 shared task defines them for equal tokenisations."""

from partwise.data.table import UNKNOWN, Table
from partwise.data.trees import NO_HEAD, heads_of
from partwise.metrics.evidence import Evidence, Paired


def attachment_scores(gold: Table, predicted: Table, evidence: Evidence) -> dict[str, float]:
    """UAS and LAS over the words with a gold head, punctuation included and subtypes ignored."""
    heads = heads_of(gold)
    scored, attached = heads != NO_HEAD, heads == heads_of(predicted)
    scores = {"uas": evidence.share("uas", attached & scored, scored, gold.offsets)}
    if (scored := scored & gold.columns["deprel"].known()).any():
        columns = [table.columns["deprel"].map(main_relation) for table in (gold, predicted)]
        names = sorted({*columns[0].values, *columns[1].values} - {UNKNOWN})
        truth, guess = (column.indices_in(names) for column in columns)
        scored &= truth >= 0
        right = scored & attached & (truth == guess)
        scores["las"] = evidence.share("las", right, scored, gold.offsets)
        evidence.labels["relation"] = Paired(names, truth[scored], guess[scored], right[scored])
    return scores


def main_relation(relation: str) -> str:
    return relation.partition(":")[0]
