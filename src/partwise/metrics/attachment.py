"""Attachment scores, as the CoNLL 2018 shared task defines them for equal tokenisations."""

from partwise.data.table import Column, Table
from partwise.data.trees import NO_HEAD, heads_of


def attachment_scores(gold: Table, predicted: Table) -> dict[str, float]:
    """UAS and LAS over the words with a gold head, punctuation included and subtypes ignored."""
    heads = heads_of(gold)
    scored, attached = heads != NO_HEAD, heads == heads_of(predicted)
    if not scored.any():
        return {}
    scores = {"uas": float(attached[scored].mean())}
    scored &= gold.columns["deprel"].known()
    if scored.any():
        relations = [table.columns["deprel"].map(_universal) for table in (gold, predicted)]
        scores["las"] = float((attached & Column.equal(*relations))[scored].mean())
    return scores


def _universal(relation: str) -> str:
    return relation.partition(":")[0]
