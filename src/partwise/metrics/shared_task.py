"""The rows of the CoNLL 2018 shared task's scorer, besides UAS and LAS (Zeman et al. 2018)."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from partwise.data.labels import TokenLabels
from partwise.data.table import Table
from partwise.metrics.alignment import Alignment, marked
from partwise.metrics.attachment import head_words, main_relation, rightly_attached
from partwise.metrics.characters import WordRanges
from partwise.metrics.evidence import Evidence
from partwise.metrics.pairing import matches
from partwise.runtime.arrays import Bools, Ints

TREE, _TAGS = ("head", "deprel"), ("upos", "xpos", "feats")
SEGMENTATION_ROWS = ("tokens_f1", "sentences_f1", "words_f1")
# The other rows, each with the columns that it is about. If those were all copied, it is no score.
ROWS: dict[str, tuple[str, ...]] = {
    "upos": ("upos",),
    "xpos": ("xpos",),
    "ufeats": ("feats",),
    "alltags": _TAGS,
    "lemmas": ("lemma",),
    "clas": TREE,
    "mlas": TREE,
    "blex": TREE,
}

# The shared task fixed these lists. Punctuation is neither a content word nor a function word.
_CONTENT = (
    "acl advcl advmod amod appos ccomp compound conj csubj dep discourse dislocated expl fixed "
    "flat goeswith iobj list nmod nsubj nummod obj obl orphan parataxis reparandum root vocative "
    "xcomp"
)
_FUNCTION = "aux case cc clf cop det mark"
_FEATURES = (
    "Abbr Animacy Aspect Case Definite Degree Evident Foreign Gender Mood NumType Number Person "
    "Polarity Polite Poss PronType Reflex Tense VerbForm Voice"
)
# Treebanks leave a few lemmas out, and the scorer accepts any for those. If more than this share
# are missing, that would flatter the prediction, so the words are skipped.
_MOST_FREE_LEMMAS = 0.05

_Tally = tuple[Ints, Ints]


def available_rows(gold: Table, predicted: Table) -> list[str]:
    """A treebank may have no XPOS or no features. AllTags and MLAS then do without them."""
    if not (gold.is_conllu and predicted.is_conllu):
        return []
    tags = list(filter(gold.has, _TAGS))
    needs = ROWS | {
        "alltags": tags if len(tags) > 1 else _TAGS,
        "mlas": (*TREE, "upos", *{"feats"}.intersection(tags)),
        "blex": (*TREE, "lemma"),
    }
    shared = set(filter(predicted.has, filter(gold.has, (*_TAGS, *TREE, "lemma"))))
    return [row for row, columns in needs.items() if shared.issuperset(columns)]


def shared_task_scores(
    gold: Table, predicted: Table, rows: Collection[str], alignment: Alignment, evidence: Evidence
) -> dict[str, float]:
    """F1 for some rows. One is left out if no gold word has all that it needs."""
    scores, words = {}, _Comparison(gold, predicted, alignment)
    for row in rows:
        if row in SEGMENTATION_ROWS:
            tally = _segmentation(row, alignment)
        elif ROWS[row] == TREE:
            tally = words.content_words(row)
        else:
            right, known = words.labels(*ROWS[row])
            tally = alignment.tally(right & known, known, known[alignment.anchors])
            if known.any():
                evidence.scored[row] = gold.per_sentence(known)
        if tally[1].any():
            scores[row] = evidence.ratio(row, tally)
    return scores


def _segmentation(row: str, alignment: Alignment) -> _Tally:
    gold_size, size = alignment.gold_size, len(alignment.anchors)
    if row == "words_f1":
        return alignment.tally(
            ~alignment.missed(), np.ones(gold_size, np.bool_), np.ones(size, np.bool_)
        )

    def units(layout: WordRanges, offsets: Ints) -> tuple[Ints, Ints]:
        """The first word of each token or sentence, and its range."""
        edges = (
            np.flatnonzero(np.append(layout.opens_token, True)) if row == "tokens_f1" else offsets
        )
        return edges[:-1], layout.ranges(edges[:-1], edges[1:] - 1)

    gold_firsts, gold_ranges = units(alignment.gold_layout, alignment.gold_offsets)
    firsts, ranges = units(alignment.layout, alignment.offsets)
    right = marked(gold_firsts[matches(gold_ranges, ranges) >= 0], gold_size)
    return alignment.tally(right, marked(gold_firsts, gold_size), marked(firsts, size))


@dataclass
class _Comparison:
    """Says of each gold word whether the prediction has it right, and whether that is known."""

    gold: Table
    predicted: Table
    alignment: Alignment

    def labels(self, *names: str) -> tuple[Bools, Bools]:
        right, known = zip(*map(self._label, filter(self.gold.has, names)), strict=True)
        return np.logical_and.reduce(right), np.logical_and.reduce(known)

    def content_words(self, row: str) -> _Tally:
        right, known = self._arcs
        if row != "clas":
            also_right, also_known = self._morphology() if row == "mlas" else self._label("lemma")
            right, known = right & also_right, known & also_known
        gold = known & _has_relation(self.gold, _CONTENT)
        predicted = known[self.alignment.anchors] & _has_relation(self.predicted, _CONTENT)
        return self.alignment.tally(right & gold, gold, predicted)

    @cached_property
    def _arcs(self) -> tuple[Bools, Bools]:
        attached = rightly_attached(self.gold, self.predicted, self.alignment)
        known = self.gold.columns["head"].known() & self.gold.columns["deprel"].known()
        return attached & self._same("deprel", main_relation), known

    def _morphology(self) -> tuple[Bools, Bools]:
        """For MLAS, a word's tags must be right, and so must be all its function words."""
        gold, (right, known) = self.gold, self.labels("upos", "feats")
        is_function = _has_relation(gold, _FUNCTION)
        expected = _dependents(gold, is_function)
        found = _dependents(self.predicted, _has_relation(self.predicted, _FUNCTION))
        complete = _dependents(gold, is_function & right & self._arcs[0]) == expected
        # Any word that is not annotated might be a function word of any other in its sentence.
        whole = gold.per_token(gold.per_sentence(~(known & self._arcs[1])) == 0)
        return right & complete & self.alignment.agree(expected, found), whole

    def _label(self, name: str) -> tuple[Bools, Bools]:
        gold = self.gold
        filled, tagged = gold.columns[name].known(), gold.columns["upos"].known()
        if name == "feats":
            return self._same(name, _universal), TokenLabels.of_table(gold, name).known()
        if name == "lemma":
            free = ~filled & tagged
            free &= free.sum() <= _MOST_FREE_LEMMAS * tagged.sum()
            return self._same(name) | (free & ~self.alignment.missed()), filled | free
        # Some treebanks give an XPOS to only some kinds of word, so `_` is a tag like any other.
        files = gold.files.codes
        return self._same(name), filled | (tagged & np.isin(files, files[filled]))

    def _same(self, name: str, simplified: Callable[[str], str] = str) -> Bools:
        ours, theirs = (each.columns[name].map(simplified) for each in (self.gold, self.predicted))
        return self.alignment.agree(ours.codes, theirs.indices_in(ours.values))


def _has_relation(table: Table, relations: str) -> Bools:
    return table.columns["deprel"].map(main_relation).indices_in(relations.split()) >= 0


def _dependents(table: Table, counted: Bools) -> Ints:
    return np.bincount(head_words(table)[counted], minlength=table.size)[: table.size]


def _universal(features: str) -> str:
    names = _FEATURES.split()
    return "|".join(sorted(f for f in features.split("|") if f.partition("=")[0] in names))
