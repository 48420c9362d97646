"""A summarizer, trained or not."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np

from partwise.data.corpus import listed
from partwise.data.documents import Document, references_of
from partwise.data.labels import one_column
from partwise.data.model_file import read_model, require, require_strings
from partwise.data.nodes import Nodes
from partwise.data.results import write_summary
from partwise.linear.index import slots_for
from partwise.runtime import progress
from partwise.runtime.arrays import Array, Floats, Keys
from partwise.runtime.errors import PartwiseError, warn
from partwise.stages.saving import restored
from partwise.stages.stage import State
from partwise.stages.summarizing.candidates import (
    Candidates,
    NothingToChooseError,
    mean_rouge,
    usable_sources,
    warn_of_failures,
)
from partwise.stages.summarizing.defaults import QUALITY, WEIGHTS
from partwise.stages.summarizing.quality import QualityModel
from partwise.stages.summarizing.sentences import Candidate
from partwise.structures.subset.subset import Solution

_MEETINGS = Path(__file__).parents[2] / "ready" / "meetings.pw"


class Search(NamedTuple):
    """How the sentences are chosen. `words` overrides the summarizer's budget."""

    inference: str
    time_limit: float
    words: int | None


@dataclass(frozen=True)
class SummarizerStage:
    """`weights` has one for each of the features `names`, and then one for each of the `terms`.

    Models from before there was a `quality` have none, and choose leaves as they are given.
    One that `narrows` chooses only among the sentences about a query. The others, which are older
    or have learned from queries, weigh a match with the query as a feature.
    """

    name: ClassVar[str] = "summarizer"

    names: Sequence[str]
    terms: Keys
    weights: Floats
    words: int
    quality: QualityModel | None = QUALITY
    is_trained: bool = True
    narrows: bool = False

    @staticmethod
    def untrained() -> "SummarizerStage":
        weights, terms = np.array(list(WEIGHTS.values()), np.float32), np.zeros(0, np.uint64)
        return SummarizerStage(tuple(WEIGHTS), terms, weights, 100, is_trained=False, narrows=True)

    @cached_property
    def slots(self) -> Keys:
        return slots_for(self.terms)

    def summarize(
        self, documents: Sequence[Document], query: str | None, search: Search
    ) -> list[list[Candidate]]:
        """Write each one's summary into it, and return its sentences.

        A document that has nothing to choose gets an empty summary.
        """
        failures, summaries = [], []
        with progress.bar("Summarizing", len(documents)) as advance:
            for document in documents:
                try:
                    summaries.append(self._summarize(document, query, search))
                except NothingToChooseError as failure:
                    failures.append(failure)
                    summaries.append([])
                    write_summary(document, "", [], {})
                advance(1)
        if failures and len(failures) == len(documents):
            raise failures[0]
        warn_of_failures(failures, "its summary is empty")
        return summaries

    def scorer(
        self, documents: Sequence[Document], references: Sequence[list[str]], search: Search
    ) -> Callable[[Floats | None], float]:
        """The mean of ROUGE-1 and ROUGE-2 that some weights get; given None, the stage's own."""
        budget, tidies = search.words or self.words, self.quality is not None
        sources, references = usable_sources(documents, references, budget, tidies, self.narrows)
        each = list(
            zip(sources, (self._solver(s, search) for s in sources), references, strict=True)
        )
        return lambda weights: float(
            np.mean([mean_rouge(s.summary(solve(weights).items), r) for s, solve, r in each])
        )

    def facts(self) -> dict[str, Any]:
        return {"words": self.words}

    def state(self) -> State:
        used = np.append(np.ones(len(self.names), np.bool_), self.weights[len(self.names) :] != 0)
        arrays: dict[str, Array] = {"terms": self.terms[used[len(self.names) :]]}
        values: dict[str, Any] = {"features": self.names, "words": self.words}
        if self.quality:
            values["quality"] = self.quality._asdict()
        if self.narrows:
            values["narrows"] = True
        return values, arrays | {"weights": self.weights[used]}

    @staticmethod
    def restore(values: Mapping[str, Any], arrays: Mapping[str, Array]) -> "SummarizerStage":
        names = require_strings(values["features"], "features")
        terms, weights = np.array(arrays["terms"]), arrays["weights"].astype(np.float32)
        require(terms.dtype == np.uint64 and terms.ndim == 1, "terms")
        require(
            weights.shape == (len(names) + len(terms),) and np.isfinite(weights).all(), "weights"
        )
        quality = QualityModel.restore(values["quality"]) if "quality" in values else None
        words, narrows = int(values["words"]), bool(values.get("narrows"))
        return SummarizerStage(names, terms, weights, words, quality, narrows=narrows)

    def _summarize(self, document: Document, query: str | None, search: Search) -> list[Candidate]:
        budget, tidies = search.words or self.words, self.quality is not None
        source = Candidates.of(document, query, budget, tidies, self.narrows)
        matches = source.description.sentence_features["matches the query"]
        if query and source.passage.query and (self.narrows or not matches.any()):
            warn(f"{document.place}: no word of the query occurs in a sentence within the budget")
        chosen, score, gap = self._solver(source, search)(None)
        bound = {"gap": gap if gap < np.inf else None} if search.inference == "exact" else {}
        sentences = [source.sentences[at] for at in chosen]
        leaves = sorted({leaf for sentence in sentences for leaf in sentence.leaves})
        write_summary(document, source.summary(chosen), leaves, bound)
        if bound and gap:
            left = f"a gap of {gap:.3g} on {score:.3g}" if gap < np.inf else "no bound"
            warn(f"{document.place}: the time limit ended the search, with {left}")
        return sentences

    def _solver(self, source: Candidates, search: Search) -> Callable[[Floats | None], Solution]:
        if not self.is_trained and source.passage.is_dialogue and source.passage.language == "en":
            return for_meetings()._solver(source, search)
        space, sites = source.space(*search[:2]), source.sites(self.names, self.slots)
        offset = source.offset(sites.size, self.quality)
        return lambda weights: space.solve(
            sites.score(self.weights if weights is None else weights) + offset
        )


@cache
def for_meetings() -> SummarizerStage:
    """The weights for English transcripts. `ready/meetings.md` is their card."""
    stage: SummarizerStage = restored(SummarizerStage, *read_model(_MEETINGS)).stage
    return stage


def referenced(X: Any, y: Any, name: str, language: str) -> tuple[list[Document], list[list[str]]]:
    """The documents that have reference summaries, and each one's references."""
    documents = Nodes.of(X, name, str(language), reads_html=True).documents
    if (y := one_column(listed(y))) is not None:
        if isinstance(y, str) or not hasattr(y, "__len__") or len(y) != len(documents):
            raise PartwiseError(f"y must have a summary for each of {len(documents):,} texts")
        for document, texts in zip(documents, y, strict=True):
            document["references"] = texts
    references = [references_of(document, document.place) for document in documents]
    if not any(references):
        raise PartwiseError(f'{name}: no document has "references", a list of its summaries')
    kept = [document for document, texts in zip(documents, references, strict=True) if texts]
    return kept, list(filter(None, references))
