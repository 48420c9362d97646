"""Training a summarizer on reference summaries, with ROUGE as the loss."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np

from partwise.data.duplicates import texts_of, usable_as_dev
from partwise.data.prose import word_count, words_of
from partwise.features.naming import largest
from partwise.features.summaries.terms import terms_of
from partwise.features.words import Words
from partwise.learners.mira import Mira
from partwise.learners.problem import Example, Problem
from partwise.runtime import progress
from partwise.runtime.arrays import Doubles, Floats, Ints, Keys
from partwise.stages.record import Record, Trained
from partwise.stages.summarizing.candidates import Candidates, mean_rouge, usable_sources
from partwise.stages.summarizing.defaults import WEIGHTS
from partwise.stages.summarizing.stage import Search, SummarizerStage, referenced
from partwise.structures.subset.layout import SubsetLayout
from partwise.structures.subset.subset import SubsetSpace
from partwise.training.options import LearnerPlan, Options, dev_pair

# The oracle's length penalties per word, as shares of the gain for matching a reference word.
_ORACLE_PRICES = (0.15, 0.3, 0.45)
_LOSS_SCALE = 100.0
# A term gets a weight of its own if this many training documents have it.
_LEAST_DOCUMENTS = 3


@dataclass(frozen=True)
class SummarizerOptions(Options):
    learners = ("mira",)

    words: int | None = None
    language: str = "en"


def train_summarizer(
    options: SummarizerOptions,
    search: Search,
    X: Any,
    y: Any,
    dev: Any,
    vocabulary: Keys | None = None,
) -> Trained:
    """With a `vocabulary`, no other terms get weights of their own."""
    plan = LearnerPlan.of(options, {"mira": Mira(c=0.01)})
    documents, references = referenced(X, y, "X", options.language)
    usual = round(np.mean([word_count(text) for text in chain(*references)]))
    words = int(plan.decisions.choose("words", options.words, usual, "the references' mean length"))
    sources, references = usable_sources(documents, references, words)
    terms, counts = np.unique(
        np.concatenate([each.description.terms.keys for each in sources]), return_counts=True
    )
    terms = terms[counts >= _LEAST_DOCUMENTS]
    if vocabulary is not None:
        terms = np.intersect1d(terms, vocabulary)
    start = np.append(list(WEIGHTS.values()), np.zeros(len(terms))).astype(np.float32)
    narrows = not any(source.passage.query for source in sources)
    stage, examples = SummarizerStage(tuple(WEIGHTS), terms, start, words, narrows=narrows), []
    for source, texts in zip(sources, references, strict=True):
        space, sites = source.space("greedy", 1), source.sites(stage.names, stage.slots)
        labels = RougeLabels.of(source, space, texts)
        examples.append(Example(space, sites, labels, offset=source.offset(sites.size)))
    dev_score = None
    if dev is not None:
        held_out, references = referenced(*dev_pair(dev), "dev", options.language)
        usable = usable_as_dev(
            texts_of(held_out), texts_of(documents), np.ones(len(held_out), bool)
        )
        dev_score = stage.scorer(
            [*compress(held_out, usable)], [*compress(references, usable)], search
        )
    progress.say(f"Training by mira on {len(sources):,} summaries of {words} words.")
    result, iterations = plan.learner.train(Problem(examples), start, options.seed, dev_score)
    named = {
        "what counts for a sentence": largest(
            result.weights[: len(WEIGHTS)], stage.names.__getitem__
        )
    }
    record = Record(
        {"learner": "mira", "n_iter": iterations},
        {"documents": len(sources)},
        named,
        plan.decisions,
    )
    return Trained(replace(stage, weights=result.weights), record)


class RougeLabels(NamedTuple):
    """The loss is how far a summary's ROUGE-1 and ROUGE-2 fall short of the oracle's."""

    gold: Ints
    source: Candidates
    layout: SubsetLayout
    references: Sequence[str]
    gains: Floats
    best: float

    @staticmethod
    def of(source: Candidates, space: SubsetSpace, references: Sequence[str]) -> "RougeLabels":
        described, count = source.description, len(source.texts)
        wanted = [
            np.isin(described.terms.keys, terms_of(Words.of([words_of(r)]))[0]) for r in references
        ]
        worth = np.mean(wanted, axis=0)
        gains = np.zeros(count + len(space.layout.group_starts) - 1)
        gains[:count] = described.terms.sentence_sums(worth)
        gains[count : count + len(worth)] = -worth
        prices = np.pad(described.lengths, (0, len(gains) - count))
        found = [space.best(gains - p * prices + source.offset(len(gains))) for p in _ORACLE_PRICES]
        reached = [mean_rouge(source.summary(space.layout.chosen(p)), references) for p in found]
        best = int(np.argmax(reached))
        size = space.budget + np.mean([len(words_of(each)) for each in references])
        linear: Doubles = (gains - _ORACLE_PRICES[best] * prices) * _LOSS_SCALE / size
        return RougeLabels(
            found[best], source, space.layout, references, linear.astype("f4"), reached[best]
        )

    def penalised(self, scores: Floats, scale: float) -> Floats:
        """ROUGE is no sum over parts, but the terms shared with the references come close."""
        return scores - np.float32(scale) * self.gains

    def loss(self, parts: Ints) -> float:
        reached = mean_rouge(self.source.summary(self.layout.chosen(parts)), self.references)
        return _LOSS_SCALE * max(self.best - reached, 0.0)
