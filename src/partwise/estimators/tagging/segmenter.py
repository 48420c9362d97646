"""How a treebank cuts text into words, learned as its departures from Unicode's rules."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from partwise.data.chunks import Chunks
from partwise.data.conllu import NO_SPACE, multiword_tokens
from partwise.data.labels import TokenLabels
from partwise.data.model_file import require_strings
from partwise.data.pieces import CUT, INNER, JOINED, SPACE, Pieces
from partwise.data.table import Column, Table
from partwise.estimators.tagging.chain_model import ChainModel, train_chain
from partwise.estimators.tagging.multiword import MultiwordTokens
from partwise.estimators.tagging.problem import Indexer, TrainingData
from partwise.features.attributes import Attributes
from partwise.features.naming import are_common
from partwise.features.tagger_templates import GAPS
from partwise.features.window import Window
from partwise.learners.crf import OnlineCrf
from partwise.runtime import checkpoints, shards
from partwise.runtime.arrays import Array, Codes, Ints, offsets_of, runs

# The labels of a gap: as Unicode has it, the opposite, or between two words of one token.
_LABELS = _KEPT, _FLIPPED, _INNER = range(3)
_LEARNER = OnlineCrf(iterations=5, rate=0.4, cost=1.0)
_MOST_WORDS, _BATCH = 40_000, 20_000


@dataclass(frozen=True)
class Segmenter:
    """`splits` has the words of multi-word tokens. Without a `model`, Unicode's gaps stand."""

    templates: Sequence[str]
    model: ChainModel | None
    splits: MultiwordTokens

    @staticmethod
    def train(table: Table) -> "Segmenter | None":
        """Only sentences with a SpaceAfter=No show where words end without a space."""
        if not table.is_conllu:
            return None
        glued = table.per_sentence(table.columns["misc"].integers(lambda misc: NO_SPACE in misc))
        telling = np.random.default_rng(0).permutation(np.flatnonzero(glued))
        sample = table.take(telling[np.cumsum(table.lengths[telling]) <= _MOST_WORDS])
        model, splits = _trained(sample) if len(sample) else None, _splits(table)
        return Segmenter(GAPS, model, splits) if model or splits.recipes else None

    def gaps(self, pieces: Pieces) -> Codes:
        if not (self.model and (open_ := pieces.gaps != SPACE).any()):
            return pieces.gaps
        rules, gaps = Chunks(_LABELS).rules(None), pieces.gaps.copy()
        batches = _open_gaps(pieces, self.templates)
        labels = np.concatenate([self.model.decode(*batch, rules, None) for batch in batches])
        gaps[open_] = np.choose(labels, [gaps[open_], JOINED + CUT - gaps[open_], INNER])
        return gaps

    def words_of(self, token: str) -> list[str]:
        return self.splits.words_of(token)

    def export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        arrays = {f"gaps.{k}": v for k, v in self.model.export().items()} if self.model else {}
        return {"templates": self.templates, "tokens": self.splits.recipes}, arrays

    @staticmethod
    def restore(fitted: Mapping[str, Any], arrays: Mapping[str, Array]) -> "Segmenter":
        own = {k.removeprefix("gaps."): v for k, v in arrays.items() if k.startswith("gaps.")}
        if "splits" in fitted:  # Format 3 has the tokens and their words as text.
            words = {word for own in fitted["splits"].values() for word in own}
            fitted = {**fitted, "tokens": MultiwordTokens.of(fitted["splits"], words).recipes}
        model = ChainModel.restore(own, len(_LABELS)) if own else None
        templates = require_strings(fitted["templates"], "templates")
        found = Segmenter(templates, model, MultiwordTokens.restore(fitted["tokens"]))
        found.gaps(Pieces.of(["a-b"]))  # This compiles the templates, and so checks them.
        return found


def _trained(table: Table) -> ChainModel | None:
    pieces, right = _as_written(table)
    open_ = pieces.gaps != SPACE
    labels = np.select([right == INNER, right != pieces.gaps], [_INNER, _FLIPPED], _KEPT)[open_]
    if not labels.any():
        return None
    indexer, lengths = Indexer(len(_LABELS)), []
    for attributes, offsets in _open_gaps(pieces, GAPS):
        indexer.add(attributes)
        lengths.append(np.diff(offsets))
    offsets, known = offsets_of(np.concatenate(lengths)), [frozenset([each]) for each in _LABELS]
    data = TrainingData(
        _LABELS, TokenLabels(labels, known), offsets, np.ones(len(offsets) - 1), *indexer.finish()
    )
    with checkpoints.suspended(), shards.running(1):
        model = train_chain(data, _LEARNER, None, 0, None)[0].pruned(0.02)
    # Where Unicode is mostly right, a few examples must not overrule it for gaps unlike them.
    model.links[:, _KEPT] += np.clip(4 * (np.mean(labels == _KEPT) - 0.6), 0, 1)
    return model


def _open_gaps(pieces: Pieces, templates: Sequence[str]) -> Iterator[tuple[Attributes, Ints]]:
    """In batches, the features of the gaps without a space, as a sequence for each sentence."""
    columns = {"form": pieces.texts, "column2": Column(pieces.gaps, "0123")}
    table = Table.of(columns, pieces.offsets, "")
    window = Window(templates, table, {"word": "form", "column2": "column2"})
    for run in runs(pieces.offsets, _BATCH):
        offsets = pieces.offsets[run]
        open_ = pieces.gaps[offsets[0] : offsets[-1]] != SPACE
        starts, keys, values = window.attributes(offsets)
        own = Attributes(starts[: open_.sum() + 1], keys[np.repeat(open_, len(templates))], values)
        yield own, np.unique(offsets_of(open_)[offsets - offsets[0]])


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
