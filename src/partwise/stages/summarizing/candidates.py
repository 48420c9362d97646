"""A document as a choice of sentences, with the features of its parts."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from scipy import sparse

from partwise.data.nodes import Nodes
from partwise.data.prose import words_of
from partwise.features.frequencies import language_of
from partwise.features.summaries.description import Description, describe
from partwise.features.summaries.query import about
from partwise.features.summaries.source import SourceText
from partwise.linear.index import look_up
from partwise.linear.sites import Sites
from partwise.metrics.rouge import rouge
from partwise.runtime.arrays import Floats, Ints, Keys
from partwise.runtime.errors import PartwiseError, warn_of_items
from partwise.runtime.printable import printable
from partwise.stages.summarizing.quality import QualityModel
from partwise.stages.summarizing.sentences import Candidate, as_given, tidied
from partwise.structures.subset.layout import SubsetLayout
from partwise.structures.subset.subset import SubsetSpace

_CUE_TIME = re.compile(r"[0-9]+(?::[0-9]{2})+")


class NothingToChooseError(PartwiseError):
    """Raised with a place and a cause. Other documents are still summarized."""

    def __str__(self) -> str:
        return printable(": ".join(self.args))


@dataclass(frozen=True)
class Candidates:
    """A document's groups are its terms, then its speakers, then its questions with answers."""

    sentences: Sequence[Candidate]
    passage: SourceText
    description: Description

    @staticmethod
    def of(
        document: Mapping[str, Any],
        query: str | None,
        budget: int,
        tidies: bool = True,
        narrows: bool = False,
    ) -> "Candidates":
        """If it `narrows`, only the sentences about the query are candidates, where there are any.
        What recurs among those is then what matters, and the query has no further part.
        """
        nodes = Nodes.of([document], reads_html=True)
        place, texts = nodes.place(0), nodes.texts
        query = document.get("query") or "" if query is None else query
        if not isinstance(query, str):
            raise PartwiseError(f"{place}: a query must be a string; got {query!r:.60}")
        if nodes.empty:
            raise NothingToChooseError(place, "the document is empty")
        speakers = _speakers(nodes, by_time=tidies)
        sources = np.cumsum((nodes.depths == 1) & ~nodes.is_leaf)[nodes.is_leaf]
        # A few thousand sentences are enough to tell the language.
        language = language_of(words_of(" ".join(texts[:: len(texts) // 2000 + 1])))
        sentences = tidied(texts, speakers, sources, language) if tidies else as_given(texts)
        if narrows and query:
            is_about = about(query, [each.text for each in sentences], budget, language)
            if is_about.any():
                sentences, query = list(compress(sentences, is_about)), ""
        firsts = [each.leaves[0] for each in sentences]
        passage = SourceText(
            [each.text for each in sentences],
            speakers[firsts],
            sources[firsts],
            query,
            budget,
            language,
            np.array([each.starts_midway for each in sentences]),
            np.array([each.is_unfinished for each in sentences]),
            np.array([each.dropped for each in sentences]),
        )
        description = describe(passage)
        if not len(description.terms.keys):
            raise NothingToChooseError(place, "the document has no words to summarize")
        if description.lengths[description.terms.holders].min() > budget:
            raise NothingToChooseError(
                place, f"no sentence is within the budget of {budget:,} words (raise --words)"
            )
        return Candidates(sentences, passage, description)

    @property
    def texts(self) -> Sequence[str]:
        return self.passage.texts

    @property
    def speakers(self) -> Ints:
        return self.passage.speakers

    def space(self, method: str, time_limit: float) -> SubsetSpace:
        described, spoken = self.description, np.flatnonzero(self.speakers >= 0)
        first = len(described.terms.keys) + self.speakers.max() + 1
        exchanges = first + np.arange(len(described.questions))
        items = np.concatenate(
            [described.terms.holders, spoken, described.questions, described.answers]
        )
        groups = [
            described.terms.held,
            len(described.terms.keys) + self.speakers[spoken],
            exchanges,
            exchanges,
        ]
        layout = SubsetLayout.of(
            described.lengths, items, np.concatenate(groups), first + len(exchanges)
        )
        return SubsetSpace(layout, self.passage.budget, method, time_limit)

    def sites(self, names: Sequence[str], term_slots: Keys) -> Sites:
        """Weights are those of the features `names`, and then of the terms in `term_slots`.

        A sentence has the features of all its terms. Each repeat of a term subtracts that term's
        features, so it counts once.
        """
        described, columns = self.description, {name: at for at, name in enumerate(names)}
        rows = look_up(term_slots, described.terms.keys)
        width, known = len(names) + max(rows.max() + 1, 1), np.flatnonzero(rows >= 0)

        def matrix(features: Mapping[str, Any], count: int) -> sparse.csr_array:
            dense = np.zeros((count, len(names)), np.float32)
            for name in features.keys() & columns.keys():
                dense[:, columns[name]] = features[name]
            found = sparse.csr_array(dense)
            return sparse.csr_array((found.data, found.indices, found.indptr), (count, width))

        terms = matrix(described.term_features, len(rows)) + sparse.csr_array(
            (np.ones(len(known)), (known, len(names) + rows[known])), (len(rows), width)
        )
        shape = (len(self.texts), len(rows))
        holds = sparse.csr_array(
            (np.ones(len(described.terms.held)), (described.terms.holders, described.terms.held)),
            shape,
        )
        parts = [
            matrix(described.sentence_features, len(self.texts)) + holds @ terms,
            -terms,
            matrix({"same speaker again": 1}, self.speakers.max() + 1),
            matrix({"question with its answer": 1}, len(described.questions)),
        ]
        stacked = sparse.vstack(parts, "csr", np.float32)
        starts, features = stacked.indptr.astype(np.int64), stacked.indices.astype(np.int32)
        return Sites(1, 0, starts, features, stacked.data)

    def offset(self, size: int, quality: QualityModel | None = None) -> Floats:
        """The fixed part of the scores. A sentence of only fillers and marks is never chosen."""
        described, offset = self.description, np.zeros(size, np.float32)
        sentences = offset[: len(self.texts)]
        sentences[:] = -np.inf
        sentences[described.terms.holders] = 0
        if quality:
            fits = (sentences == 0) & (described.lengths <= self.passage.budget)
            sentences += quality.scores(described, self.speakers >= 0, fits)
        return offset

    def summary(self, chosen: Ints) -> str:
        return " ".join(self.texts[sentence].strip() for sentence in chosen)


def _speakers(nodes: Nodes, by_time: bool) -> Ints:
    """A number for each leaf's speaker, or −1. Subtitles without names are known `by_time`."""
    names = {"": -1}
    speakers: list[int] = []
    for node, parent in zip(nodes.items, nodes.parents.tolist(), strict=True):
        speaker = node.get("speaker")
        above = speakers[parent] if parent >= 0 else -1
        speakers.append(
            above if speaker is None else names.setdefault(str(speaker), len(names) - 1)
        )
    found = np.array(speakers)[nodes.is_leaf]
    if by_time:
        is_timed = np.array(
            [bool(_CUE_TIME.fullmatch(str(leaf.get("time")))) for leaf in nodes.leaves]
        )
        found[is_timed & (found < 0)] = len(names) - 1
    return np.asarray(found)


def usable_sources(
    documents: Sequence[Mapping[str, Any]],
    references: Sequence[list[str]],
    budget: int,
    tidies: bool = True,
    narrows: bool = False,
) -> tuple[list[Candidates], list[list[str]]]:
    """The documents that have a sentence to choose, and their references."""
    sources, kept, failures = [], [], []
    for document, texts in zip(documents, references, strict=True):
        try:
            sources.append(Candidates.of(document, None, budget, tidies, narrows))
            kept.append(texts)
        except NothingToChooseError as failure:
            failures.append(failure)
    if not sources:
        raise failures[0]
    warn_of_failures(failures, "it is left out")
    return sources, kept


def warn_of_failures(failures: Sequence[NothingToChooseError], outcome: str) -> None:
    for cause in dict.fromkeys(failure.args[1] for failure in failures):
        warn_of_items([each.args[0] for each in failures if each.args[1] == cause], cause, outcome)


def mean_rouge(summary: str, references: Sequence[str]) -> float:
    scores = rouge(summary, references)
    return (scores["rouge1"] + scores["rouge2"]) / 2
