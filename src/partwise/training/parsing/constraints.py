"""Which of UD's constraints a treebank keeps."""

from collections.abc import Collection, Sequence

import numpy as np

from partwise.data.table import Table
from partwise.data.trees import NO_HEAD, heads_of
from partwise.metrics.attachment import main_relation
from partwise.stages.parsing.constraints import (
    NOMINAL,
    PROJECTIVE,
    constraints_on,
    kinds_of,
    obl_under_nominal,
    parents_of,
)
from partwise.stages.parsing.punctuation import crossing
from partwise.training import thresholds
from partwise.training.options import DecisionLog

_UNIVERSAL = """
    acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse
    dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis
    punct reparandum root vocative xcomp
"""
_OF_STRUCTURE = ("one ", "children of ", PROJECTIVE)


def kept_constraints(
    trees: Table, columns: Collection[str], relations: Sequence[str], decisions: DecisionLog
) -> list[str]:
    """The `trees` have the user's own labels, and the parser will read the `columns`."""
    heads, given = heads_of(trees), trees.columns["deprel"]
    codes = np.where(heads == NO_HEAD, -1, given.indices_in(relations))
    is_universal = given.map(main_relation).indices_in(_UNIVERSAL.split())[codes >= 0] >= 0
    if not len(is_universal) or is_universal.mean() < thresholds.UNIVERSAL_SHARE:
        decisions.take("constraints", "none", "the trees do not have UD's relations")
        return []
    kinds, parents = kinds_of(trees, columns, heads), parents_of(trees, heads)
    is_known, has_tags = (codes >= 0) & (heads > 0), "upos" in columns
    # The validator lets any function word be negated.
    is_negation = trees.columns["feats"].integers(lambda feats: "Polarity=Neg" in feats) > 0
    kept, dropped = [], []
    for name, (about, words, children, siblings) in constraints_on(relations).items():
        cases = is_known & about[codes]
        broken = words[kinds, codes] | (
            children[codes[parents], codes] & is_known[parents] & ~is_negation
        )
        if siblings.any():
            broken = cases & (np.bincount(parents, cases, trees.size)[parents] > 1)
            broken[np.flatnonzero(broken)[np.unique(parents[broken], return_index=True)[1]]] = False
        elif name == PROJECTIVE:
            broken = crossing(heads, trees.offsets, cases)
        elif name == NOMINAL:
            broken = obl_under_nominal(trees, heads, given)
        if (broken & is_known).sum() > thresholds.BROKEN_SHARES[
            not name.startswith(_OF_STRUCTURE)
        ] * cases.sum():
            dropped.append(name)
        elif has_tags or name not in (PROJECTIVE, NOMINAL):
            kept.append(name)
    reason = f"the trees break these too often: {', '.join(dropped)}"
    decisions.take("constraints", len(kept), reason if dropped else "the trees keep all of UD's")
    return kept
