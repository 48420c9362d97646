"""Learning from a treebank where it ends sentences and words, and how it splits tokens."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from partwise.data.labels import TokenLabels
from partwise.data.pieces import INNER, SPACE_IN_WORD, Pieces
from partwise.data.running_text import ends_by_rules
from partwise.data.table import Column, Table
from partwise.data.written import Written, spacing_of
from partwise.features.naming import are_common
from partwise.features.tagger_templates import GAPS, SENTENCE_ENDS, SPACES, SPLITS
from partwise.learners.crf import OnlineCrf
from partwise.linear.shrinking import NEGLIGIBLE_WEIGHT, rounded
from partwise.runtime import progress
from partwise.runtime.arrays import Ints, Keys, offsets_of
from partwise.runtime.hashing import hash_text
from partwise.stages.multiword import MultiwordTokens
from partwise.stages.segmenter import (
    FLIPPED,
    GAP_LABELS,
    KEPT,
    WITHIN_TOKEN,
    GapModel,
    Gaps,
    Segmenter,
)
from partwise.stages.tagging.inputs import WORDS, TokenFeatures
from partwise.stages.tagging.stage import TaggerStage
from partwise.training import thresholds
from partwise.training.held_out import aside
from partwise.training.options import DecisionLog
from partwise.training.tagging.chain import train_chain
from partwise.training.tagging.problem import Indexer, TrainingData
from partwise.training.tagging.rewriter import Rewriting

_LEARNER = OnlineCrf(iterations=5, rate=0.4, cost=1.0)
_SENTENCE_LEARNER = OnlineCrf(iterations=10, rate=0.8, cost=1.0)
# A few sentences must not undo what a base has learned from thousands.
_WARM_SENTENCE_LEARNER = replace(_SENTENCE_LEARNER, rate=0.2)
_GAPS_A_STEP = 30
_JOINERS = "-/&"
# Even where words keep their hyphens, a dash between spaces may be so many times as common.
_SPACED_DASHES = 4
_NO_KEYS = np.zeros(0, np.uint64)

Models = Mapping[str, GapModel]


def train_word_segmenter(table: Table) -> Segmenter | None:
    """A lone tagger's segmenter, which learns words from a sample, and leaves sentences to the
    rules.
    """
    if not (table.is_conllu and len(table)):
        return None
    spacing = spacing_of(table)
    with_spacing = np.random.default_rng(0).permutation(np.flatnonzero(spacing.is_known))
    with_spacing = with_spacing[
        np.cumsum(table.lengths[with_spacing]) <= thresholds.WORDS_FOR_SEGMENTER
    ]
    models = (
        _word_models(Written.of(table.take(with_spacing)).with_runs_joined(), {})
        if len(with_spacing)
        else {}
    )
    splits = _splits(Written.of(table), 0.5)
    return Segmenter(models, splits, None, _NO_KEYS, None) if models or splits.recipes else None


def train_column_segmenter(table: Table) -> Segmenter | None:
    """A mark stays inside words, as in "Jean-Michel", unless the file mostly has it alone."""
    codes, words = table.columns["form"].compact()
    counts, is_word = np.bincount(codes), np.array(list(map(str.isalnum, words)))[codes]
    between = codes[1:-1][is_word[:-2] & is_word[2:]]
    joiners = ""
    for mark in _JOINERS:
        inside = re.compile(rf"[^\W\d]{mark}\w|\w{mark}[^\W\d]")
        joined = sum(
            n for word, n in zip(words, counts, strict=True) if mark in word and inside.search(word)
        )
        alone = (between == words.index(mark)).sum() if mark in words else 0
        joiners += mark * bool(joined > alone / _SPACED_DASHES and joined > 1)
    return (
        Segmenter({}, MultiwordTokens({}), None, _NO_KEYS, None, joiners=joiners)
        if joiners
        else None
    )


def train_span_segmenter(table: Table) -> Segmenter | None:
    """For words that entities have cut, also inside a run of letters, as in "Berlin|s"."""
    table = table.take(np.flatnonzero(table.offsets[:-1] < thresholds.WORDS_FOR_PIPELINE_SEGMENTER))
    written = Written.of(table).with_runs_joined()
    splitter = _splitter(written, written.forms, None)
    splits = _splits(written, 0.99 if splitter else 0.5)
    found = Segmenter(_word_models(written, {}), splits, splitter, _NO_KEYS, None)
    return found if found.has_learned else None


def train_segmenter(
    table: Table,
    text: Column,
    language: str,
    decisions: DecisionLog,
    earlier: Segmenter | None = None,
) -> Segmenter:
    """A pipeline's segmenter, warm-started from any `earlier` one. `text` has more words of the
    language.
    """
    earlier = earlier or Segmenter({}, MultiwordTokens({}), None, _NO_KEYS, language)
    # The model of sentences corrects the rules of one language.
    models = {
        k: v
        for k, v in sorted(earlier.models.items())
        if k != "sentences" or earlier.language == language
    }
    if not len(table):
        return replace(earlier, models=models, language=language)
    table = table.take(np.flatnonzero(table.offsets[:-1] < thresholds.WORDS_FOR_PIPELINE_SEGMENTER))
    everything = Written.of(table).with_runs_joined()
    lower = np.union1d(earlier.lower, _lower_words(table))
    if len(with_spacing := np.flatnonzero(spacing_of(table).is_known)):
        written, inherited = everything, set(models)
        if len(with_spacing) < len(table):
            written = Written.of(table.take(with_spacing)).with_runs_joined()
        models |= _word_models(written, models) | _sentence_model(written, language, lower, models)
        for name in ("sentences", "words"):
            how, reason = ("learned", "depart from") if name in models else ("by rules", "follow")
            whose = "the base's" if name in inherited else f"the {len(with_spacing):,}"
            decisions.take(name, how, f"{whose} sentences {reason} the rules")
    elif not models:
        reason = "no sentence has `# text` or SpaceAfter=No, which show where spaces stand"
        decisions.take("sentences and words", "by rules", reason)
        progress.say(
            "The segmenter cannot learn where sentences and words end, and keeps to general "
            f"rules: {reason}."
        )
    splitter = _splitter(everything, text, earlier.splitter)
    splits = _splits(everything, 0.99 if splitter else 0.5)
    splits = earlier.splits.updated(splits, _whole_tokens(everything))
    words = Column.concatenate([everything.tokens, everything.forms, text]).compact().values
    vocabulary = np.union1d(earlier.vocabulary, hash_text(map(str.lower, words)))
    return Segmenter(models, splits, splitter, lower, language, vocabulary)


def _word_models(written: Written, earlier: Models) -> dict[str, GapModel]:
    pieces, right = written.pieces, written.gaps
    labels = np.select([right == INNER, right != pieces.gaps], [WITHIN_TOKEN, FLIPPED], KEPT)
    models = _trained("words", GAPS, Gaps.in_words(pieces), labels, earlier)
    if (right == SPACE_IN_WORD).any():
        models |= _trained(
            "spaces", SPACES, Gaps.at_spaces(pieces), 1 * (right == SPACE_IN_WORD), earlier
        )
    return models


def _sentence_model(
    written: Written, language: str, lower: Keys, earlier: Models
) -> dict[str, GapModel]:
    """The sentences are run together, as they would stand in one paragraph."""
    pieces = Pieces.of([text := written.paragraph])
    by_rules, places = (
        ends_by_rules(pieces, [text], language),
        np.cumsum(pieces.texts.integers(len)),
    )
    right = np.isin(places, written.sentence_ends)
    gaps = Gaps.of_sentences(pieces, by_rules, lower)
    # A heading has no full stop, and needs none where a blank line follows it.
    is_shown = np.isin(places, written.paragraph_ends) & ~by_rules
    gaps = gaps._replace(is_open=gaps.is_open & ~is_shown)
    return _trained("sentences", SENTENCE_ENDS, gaps, 1 * (right != by_rules), earlier)


def _trained(
    name: str, templates: Sequence[str], gaps: Gaps, labels: Ints, earlier: Models
) -> dict[str, GapModel]:
    """The model under its name. Empty if the rules are always right and no `earlier` one exists."""
    labels, (templates, start) = labels[gaps.is_open], earlier.get(name, (templates, None))
    if not (len(labels) if start else labels.any()):
        return {}
    indexer, lengths = Indexer(len(GAP_LABELS)), []
    for attributes, offsets in gaps.batches(templates):
        indexer.add(attributes)
        lengths.append(np.diff(offsets))
    offsets = offsets_of(np.concatenate(lengths))
    if len(gaps.table) == 1:
        offsets = np.union1d(offsets, np.arange(0, len(labels), _GAPS_A_STEP))
    known = TokenLabels(labels, [frozenset([each]) for each in GAP_LABELS])
    data = TrainingData(GAP_LABELS, known, offsets, np.ones(len(offsets) - 1), *indexer.finish())
    of_sentences = _WARM_SENTENCE_LEARNER if start else _SENTENCE_LEARNER
    learner = of_sentences if name == "sentences" else _LEARNER
    # Where the rules are mostly right, a few examples must not overrule them for gaps unlike those.
    # That bias is added after training, and is all that the last row of the links holds.
    bias = start.links[-1, KEPT] if start else np.clip(4 * (np.mean(labels == KEPT) - 0.6), 0, 1)
    start = start and replace(start, links=start.links - start.links[-1])
    with aside():
        model = train_chain(data, learner, start, 0, None)[0].pruned(NEGLIGIBLE_WEIGHT)
    model.features.weights[:] = model.features.weights if start else rounded(model.features.weights)
    model.links[:, KEPT] += bias
    return {name: GapModel(templates, model)}


def _lower_words(table: Table) -> Keys:
    """A capital on a word that is commonly without one tells of a new sentence. Rare words are left
    out, since in training they would always be found, and in new text seldom.
    """
    forms = table.columns["form"].compact()
    common = (w for w, n in zip(forms.values, np.bincount(forms.codes), strict=True) if n > 1)
    return np.unique(hash_text(filter(str.islower, common)))


def _splits(written: Written, least_share: float) -> MultiwordTokens:
    """The commonest words of each token that is split so in more than this share of its uses."""
    tokens, words = written.tokens, written.words
    several = np.flatnonzero(words.integers(lambda text: "\n" in text and " " not in text))
    seen = Counter(zip(tokens.take(several).strings(), words.take(several).strings(), strict=True))
    uses = dict(zip(tokens.values, np.bincount(tokens.codes).tolist(), strict=False))
    splits = {
        token: each.split()
        for (token, each), count in reversed(seen.most_common())
        if count > least_share * uses[token]
    }
    if not splits:
        return MultiwordTokens({})
    forms, table = written.forms, written.table
    is_common = are_common(forms.codes, table.per_token(np.arange(len(table))))
    return MultiwordTokens.of(splits, set(forms.take(is_common).compact().values))


def _whole_tokens(written: Written) -> set[str]:
    """The tokens that are never split. Sentences without any multi-word token may just not mark
    them.
    """
    tokens, is_split = written.tokens, ~written.words.equal(written.tokens)
    split = set(tokens.take(is_split).compact().values)
    return set(tokens.compact().values) - split if split else set()


def _splitter(written: Written, text: Column, earlier: TaggerStage | None) -> TaggerStage | None:
    """For multi-word tokens that are not cut at a mark, such as Hebrew words with prefixes."""
    words = written.words.map(lambda each: each.replace("\n", " "))
    is_plain = written.tokens.integers(lambda token: " " not in token) > 0
    known = np.flatnonzero(is_plain & ~written.is_cut_at_gaps)
    if words.take(known).equal(written.tokens.take(known)).all():
        return earlier
    table = Table.of({"form": written.tokens}, written.offsets, "")
    features = earlier.features if earlier else TokenFeatures(WORDS, SPLITS)
    start: Any = earlier and earlier.model
    with aside():
        trainer = Rewriting(keeps_rare_edits=False)
        model = trainer.train(table, words, known, features, text, 0, earlier=start)[0]
    return TaggerStage(model, features, ["="], None, None) if len(model.edits) > 1 else None
