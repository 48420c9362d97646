"""Learning from a treebank where it ends words, and how it splits multi-word tokens."""

import unicodedata
from collections import Counter

import numpy as np

from partwise.data.conllu import NO_SPACE, multiword_tokens
from partwise.data.labels import TokenLabels
from partwise.data.pieces import CUT, INNER, JOINED, SPACE, Pieces
from partwise.data.table import Column, Table
from partwise.features.naming import are_common
from partwise.features.tagger_templates import GAPS
from partwise.learners.crf import OnlineCrf
from partwise.runtime import checkpoints, shards
from partwise.runtime.arrays import Ints, offsets_of
from partwise.stages.multiword import MultiwordTokens
from partwise.stages.segmenter import FLIPPED, GAP_LABELS, KEPT, WITHIN_TOKEN, Segmenter, open_gaps
from partwise.stages.tagging.chain_model import ChainModel
from partwise.training import thresholds
from partwise.training.tagging.chain import train_chain
from partwise.training.tagging.problem import Indexer, TrainingData

_LEARNER = OnlineCrf(iterations=5, rate=0.4, cost=1.0)


def train_segmenter(table: Table) -> Segmenter | None:
    """Only sentences with a SpaceAfter=No show where words end without a space."""
    if not table.is_conllu:
        return None
    glued = table.per_sentence(table.columns["misc"].integers(lambda misc: NO_SPACE in misc))
    telling = np.random.default_rng(0).permutation(np.flatnonzero(glued))
    sample = table.take(
        telling[np.cumsum(table.lengths[telling]) <= thresholds.WORDS_FOR_SEGMENTER]
    )
    model, splits = _trained(sample) if len(sample) else None, _splits(table)
    return Segmenter(GAPS, model, splits) if model or splits.recipes else None


def _trained(table: Table) -> ChainModel | None:
    pieces, right = _as_written(table)
    open_ = pieces.gaps != SPACE
    labels = np.select([right == INNER, right != pieces.gaps], [WITHIN_TOKEN, FLIPPED], KEPT)[open_]
    if not labels.any():
        return None
    indexer, lengths = Indexer(len(GAP_LABELS)), []
    for attributes, offsets in open_gaps(pieces, GAPS):
        indexer.add(attributes)
        lengths.append(np.diff(offsets))
    offsets, known = offsets_of(np.concatenate(lengths)), [frozenset([each]) for each in GAP_LABELS]
    data = TrainingData(
        GAP_LABELS,
        TokenLabels(labels, known),
        offsets,
        np.ones(len(offsets) - 1),
        *indexer.finish(),
    )
    with checkpoints.suspended(), shards.running(1):
        model = train_chain(data, _LEARNER, None, 0, None)[0].pruned(0.02)
    # Where Unicode is mostly right, a few examples must not overrule it for gaps unlike them.
    model.links[:, KEPT] += np.clip(4 * (np.mean(labels == KEPT) - 0.6), 0, 1)
    return model


def _as_written(table: Table) -> tuple[Pieces, Ints]:
    """The pieces of a treebank's text, and the gap that the treebank has after each."""
    forms = table.columns["form"].map(_normal).strings()
    gaps = table.columns["misc"].integers(lambda misc: CUT if NO_SPACE in misc else SPACE)
    for first, stop, token, rest in multiword_tokens(table):
        if "".join(forms[first:stop]) == (token := _normal(token)):
            gaps[first:stop] = INNER
        else:
            forms[first:stop], gaps[first:stop] = [token] + [""] * (stop - first - 1), JOINED
        gaps[stop - 1] = CUT if NO_SPACE in rest else SPACE
    spaced = [form + " " * (gap == SPACE) for form, gap in zip(forms, gaps.tolist(), strict=True)]
    texts = ["".join(spaced[start:stop]) for start, stop in table.bounds()]
    pieces = Pieces.of(list(filter(str.strip, texts)))
    # Places are counted in characters, without spaces.
    ends = np.cumsum(Column.of(forms).integers(lambda form: len("".join(form.split()))))
    at_place = np.full(ends[-1] + 1, JOINED)
    np.maximum.at(at_place, ends, np.minimum(gaps, CUT))
    return pieces, at_place[np.cumsum(pieces.texts.integers(len))]


def _splits(table: Table) -> MultiwordTokens:
    """The commonest words of each multi-word token that is not more often one word."""
    forms = table.columns["form"].map(_normal)
    whole = dict(zip(forms.values, np.bincount(forms.codes).tolist(), strict=False))
    seen = Counter(
        (_normal(token), *forms.strings(a, b)) for a, b, token, _ in multiword_tokens(table)
    )
    splits = {
        token: words
        for (token, *words), count in reversed(seen.most_common())
        if count > whole.get(token, 0) and all(map(_is_form, words))
    }
    if not splits:
        return MultiwordTokens({})
    is_common = are_common(forms.codes, table.per_token(np.arange(len(table))))
    return MultiwordTokens.of(splits, set(forms.take(is_common).compact().values))


def _normal(form: str) -> str:
    return unicodedata.normalize("NFC", form)


def _is_form(word: str) -> bool:
    return word.split() == [word]
