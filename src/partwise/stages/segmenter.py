"""How a treebank cuts text into sentences and words, learned as its departures from the rules."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from partwise.data.chunks import Chunks
from partwise.data.lookalikes import respelled
from partwise.data.model_file import require, require_strings
from partwise.data.pieces import CUT, INNER, JOINED, SPACE, SPACE_IN_WORD, Pieces
from partwise.data.table import Column, Table
from partwise.data.tokens import BETWEEN_WORDS
from partwise.features.attributes import Attributes
from partwise.features.gaps import gap_columns, sentence_columns
from partwise.features.window import Window
from partwise.runtime.arrays import Array, Bools, Ints, Keys, offsets_of, rolled, runs
from partwise.runtime.hashing import hash_text
from partwise.runtime.memo import Memo
from partwise.stages.multiword import MultiwordTokens
from partwise.stages.stage import State, nested, within
from partwise.stages.tagging.chain_model import ChainModel
from partwise.stages.tagging.inputs import Sequences
from partwise.stages.tagging.rewriter import Rewriter
from partwise.stages.tagging.stage import TaggerStage

# The labels of a gap: as the rules have it, the opposite, or between two words of one token.
GAP_LABELS = KEPT, FLIPPED, WITHIN_TOKEN = range(3)
_BATCH, _NO_RULES = 20_000, Chunks(GAP_LABELS).rules(None)


class Gaps(NamedTuple):
    """The pieces of a text as a table. `is_open` marks those whose following gap a model labels."""

    table: Table
    is_open: Bools

    @staticmethod
    def in_words(pieces: Pieces) -> "Gaps":
        return Gaps(gap_columns(pieces), pieces.gaps != SPACE)

    @staticmethod
    def at_spaces(pieces: Pieces) -> "Gaps":
        return Gaps(gap_columns(pieces), (pieces.gaps == SPACE) & ~pieces.lasts())

    @staticmethod
    def of_sentences(pieces: Pieces, by_rules: Bools, lower: Keys) -> "Gaps":
        """`lower` has the hashes of words that the treebank writes in lower case."""
        after_mark = (pieces.gaps == CUT) & (pieces.texts.integers(lambda t: t[0].isalnum()) == 0)
        is_open = (by_rules | after_mark | (pieces.gaps == SPACE)) & ~pieces.lasts()
        # A list item keeps its bullet or number.
        table = sentence_columns(pieces, by_rules, lower)
        is_marker = pieces.texts.integers(lambda text: text.isdigit() or len(text) == 1) > 0
        opens = is_marker & (table.positions() == 1)
        in_marker = opens | (is_marker & rolled(opens & (pieces.gaps != SPACE), 1))
        return Gaps(table, is_open & (by_rules | ~in_marker))

    def batches(self, templates: Sequence[str]) -> Iterator[tuple[Attributes, Ints]]:
        """The features of the open gaps, and the offsets of their sequences."""
        roles = {"word" if name == "form" else name: name for name in self.table.columns}
        window = Window(templates, self.table, roles)
        for run in runs(self.table.offsets, _BATCH):
            offsets = self.table.offsets[run]
            is_open = self.is_open[offsets[0] : offsets[-1]]
            starts, keys, values = window.attributes(offsets)
            keys = keys.reshape(len(is_open), -1)[is_open].reshape(-1)
            sequences = np.unique(offsets_of(is_open)[offsets - offsets[0]])
            yield Attributes(starts[: is_open.sum() + 1], keys, values), sequences


class GapModel(NamedTuple):
    templates: Sequence[str]
    chain: ChainModel

    def labels(self, gaps: Gaps) -> Ints:
        """For every piece."""
        found = np.full(len(gaps.is_open), KEPT)
        if gaps.is_open.any():
            paths = [
                self.chain.decode(*each, _NO_RULES, None) for each in gaps.batches(self.templates)
            ]
            found[gaps.is_open] = np.concatenate(paths)
        return found


@dataclass(frozen=True)
class Segmenter:
    """`models` decide on "sentences", on the gaps in "words", and on "spaces" within words. Where a
    model is missing, the rules decide.

    `splits` has the words of multi-word tokens, and a `splitter` finds those of other tokens. Only
    a pipeline's segmenter has that, a `language`, and a model of sentences, which reads `lower`.
    It also has the hashes of a `vocabulary`, and `lookalikes` for the marks that it has not seen.

    A column file does not show its spaces. It only tells the `joiners`: marks that stay in a word.
    """

    name: ClassVar[str] = "segmenter"

    models: Mapping[str, GapModel]
    splits: MultiwordTokens
    splitter: TaggerStage | None
    lower: Keys
    language: str | None
    vocabulary: Keys = field(default_factory=lambda: np.zeros(0, np.uint64))
    lookalikes: Mapping[str, str] = field(default_factory=dict)
    joiners: str = ""

    @property
    def has_learned(self) -> bool:
        return bool(self.models or self.splits.recipes or self.splitter)

    def knows(self, word: str) -> bool:
        """Whether a word in lower case occurred in training."""
        at = int(np.searchsorted(self.vocabulary, key := hash_text([word])[0]))
        return key in self.vocabulary[at : at + 1]

    def sentence_ends(self, pieces: Pieces, by_rules: Bools) -> Bools:
        pieces = pieces._replace(texts=respelled(pieces.texts, self.lookalikes))
        if not (model := self.models.get("sentences")):
            return by_rules
        labels = model.labels(Gaps.of_sentences(pieces, by_rules, self.lower))
        return np.asarray(by_rules ^ (labels == FLIPPED))

    def gaps(self, pieces: Pieces) -> Ints:
        pieces = pieces._replace(texts=respelled(pieces.texts, self.lookalikes))
        gaps, (codes, texts) = pieces.gaps.astype(np.int64), pieces.texts
        for mark in set(self.joiners).intersection(texts):
            for at in (codes[1:-1] == texts.index(mark)).nonzero()[0].tolist():
                is_inside = texts[codes[at]].isalnum() and texts[codes[at + 2]].isalnum()
                if is_inside and SPACE not in pieces.gaps[at : at + 2]:
                    gaps[at : at + 2] = JOINED
        if (model := self.models.get("words")) and (pieces.gaps != SPACE).any():
            gaps = np.choose(
                model.labels(Gaps.in_words(pieces)), [gaps, JOINED + CUT - gaps, INNER]
            )
        if model := self.models.get("spaces"):
            gaps[model.labels(Gaps.at_spaces(pieces)) == FLIPPED] = SPACE_IN_WORD
        return gaps

    def words_of(self, tokens: Column, offsets: Ints) -> Column:
        if not (self.splits.recipes or self.splitter):
            return tokens
        usual = respelled(tokens, self.lookalikes)
        words = self._split(usual, offsets)
        return words if usual is tokens else tokens.where(words.equal(usual), words)

    def _split(self, tokens: Column, offsets: Ints) -> Column:
        looked_up = self._memo.of(tokens.values, lambda texts: map(self._look_up, texts))
        words = Column.of(each for each, _ in looked_up).take(tokens.codes)
        may_split = np.array([each for _, each in looked_up], np.bool_)[tokens.codes]
        if not (self.splitter and may_split.any()):
            return words
        spelled = tokens.map(lambda token: token.replace(BETWEEN_WORDS, ""))
        given = Sequences.of_table(Table.of({"form": spelled}, offsets, ""))
        # The other tokens are only context. They are replaced by one empty word, to save time.
        chosen = Column(np.where(may_split, spelled.codes + 1, 0), ["", *spelled.values])
        some = Sequences.of_table(given.table.with_columns({"form": chosen}))
        decoder = self.splitter.decoder_of(some, self.splitter.features.extractor(given))
        found = self.splitter.cells(decoder)[0].take(decoder.best()).compact()
        found = found.map(lambda text: BETWEEN_WORDS.join(text.split()))
        is_split = found.integers(lambda text: BETWEEN_WORDS in text) > 0
        return found.where(is_split, words).compact() if is_split.any() else words

    def _look_up(self, token: str) -> tuple[str, bool]:
        """Its listed words, and whether it has none and the splitter could find some."""
        if len(token.split()) > 1:
            return token, False
        words, model = self.splits.words_of(token), self.splitter and self.splitter.model
        is_open = len(words) == 1 and isinstance(model, Rewriter) and model.may_give(token, " ")
        return BETWEEN_WORDS.join(words), is_open

    @cached_property
    def _memo(self) -> Memo[str, tuple[str, bool]]:
        return Memo()

    def state(self) -> State:
        states = {
            name: ({"templates": t}, chain.export()) for name, (t, chain) in self.models.items()
        }
        values, arrays = nested(
            states | ({"splitter": self.splitter.state()} if self.splitter else {})
        )
        values |= {"tokens": self.splits.recipes, "language": self.language}
        values |= {"lookalikes": self.lookalikes, "joiners": self.joiners}
        return values, arrays | {"lower": self.lower, "vocabulary": self.vocabulary}

    @staticmethod
    def restore(values: Mapping[str, Any], arrays: Mapping[str, Array]) -> "Segmenter":
        models = {
            name: GapModel(
                require_strings(values[name]["templates"], "templates"),
                ChainModel.restore(within(name, arrays), len(GAP_LABELS)),
            )
            for name in ("sentences", "words", "spaces")
            if name in values
        }
        splitter, language = None, values["language"]
        if "splitter" in values:
            splitter = TaggerStage.restore(values["splitter"], within("splitter", arrays))
        require(language is None or re.fullmatch(r"[^\s]+", language), "language")
        lower, vocabulary = (arrays[name].astype(np.uint64) for name in ("lower", "vocabulary"))
        splits, lookalikes = MultiwordTokens.restore(values["tokens"]), dict(values["lookalikes"])
        marks = require_strings([*lookalikes, *lookalikes.values()], "marks")
        require(vocabulary.ndim == 1 and all(len(m.strip()) == len(m) == 1 for m in marks), "marks")
        (joiners,) = require_strings([values.get("joiners", "")], "marks")
        found = Segmenter(
            models, splits, splitter, lower, language, vocabulary, lookalikes, joiners
        )
        pieces = Pieces.of(["a-b c"])
        # This compiles the templates, and so checks them.
        found.sentence_ends(pieces, pieces.lasts()), found.gaps(pieces)
        return found
