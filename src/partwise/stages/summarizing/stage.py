"""A summarizer, trained or not."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from partwise.data.corpus import listed
from partwise.data.documents import Document, references_of
from partwise.data.labels import one_column
from partwise.data.model_file import require, require_strings
from partwise.data.nodes import Nodes
from partwise.data.results import write_summary
from partwise.linear.index import slots_for
from partwise.runtime import progress
from partwise.runtime.arrays import Array, Floats, Keys
from partwise.runtime.errors import PartwiseError, warn
from partwise.stages.stage import State
from partwise.stages.summarizing.candidates import (
    Candidates,
    NothingToChooseError,
    quality,
    usable_sources,
    warn_of_failures,
)
from partwise.stages.summarizing.defaults import WEIGHTS
from partwise.structures.subset.subset import Solution


class Search(NamedTuple):
    """How the sentences are chosen. `words` overrides the summarizer's budget."""

    inference: str
    time_limit: float
    words: int | None


@dataclass(frozen=True)
class SummarizerStage:
    """`weights` has one for each of the features `names`, and then one for each of the `terms`."""

    name: ClassVar[str] = "summarizer"

    names: Sequence[str]
    terms: Keys
    weights: Floats
    words: int

    @staticmethod
    def untrained() -> "SummarizerStage":
        weights = np.array(list(WEIGHTS.values()), np.float32)
        return SummarizerStage(tuple(WEIGHTS), np.zeros(0, np.uint64), weights, 100)

    @cached_property
    def slots(self) -> Keys:
        return slots_for(self.terms)

    def summarize(self, documents: Sequence[Document], query: str | None, search: Search) -> None:
        """Write each one's summary into it. One that has nothing to choose gets an empty one."""
        failures = []
        with progress.bar("Summarizing", len(documents)) as advance:
            for document in documents:
                try:
                    self._summarize(document, query, search)
                except NothingToChooseError as failure:
                    failures.append(failure)
                    write_summary(document, "", [], {})
                advance(1)
        if failures and len(failures) == len(documents):
            raise failures[0]
        warn_of_failures(failures, "its summary is empty")

    def scorer(
        self, documents: Sequence[Document], references: Sequence[list[str]], search: Search
    ) -> Callable[[Floats], float]:
        """The mean of ROUGE-1 and ROUGE-2 that some weights get."""
        sources, references = usable_sources(documents, references, search.words or self.words)
        each = list(
            zip(sources, (self._solver(s, search) for s in sources), references, strict=True)
        )
        return lambda weights: float(
            np.mean([quality(s.summary(solve(weights).items), texts) for s, solve, texts in each])
        )

    def facts(self) -> dict[str, Any]:
        return {"words": self.words}

    def state(self) -> State:
        used = np.append(np.ones(len(self.names), np.bool_), self.weights[len(self.names) :] != 0)
        arrays: dict[str, Array] = {"terms": self.terms[used[len(self.names) :]]}
        return {"features": self.names, "words": self.words}, arrays | {
            "weights": self.weights[used]
        }

    @staticmethod
    def restore(values: Mapping[str, Any], arrays: Mapping[str, Array]) -> "SummarizerStage":
        names = require_strings(values["features"], "features")
        terms, weights = np.array(arrays["terms"]), arrays["weights"].astype(np.float32)
        require(terms.dtype == np.uint64 and terms.ndim == 1, "terms")
        require(
            weights.shape == (len(names) + len(terms),) and np.isfinite(weights).all(), "weights"
        )
        return SummarizerStage(names, terms, weights, int(values["words"]))

    def _summarize(self, document: Document, query: str | None, search: Search) -> None:
        source = Candidates.of(document, query, search.words or self.words)
        if query and not source.description.sentence_features["matches the query"].any():
            warn(f"{document.place}: no word of the query occurs in the document")
        chosen, score, gap = self._solver(source, search)(self.weights)
        bound = {"gap": gap if gap < np.inf else None} if search.inference == "exact" else {}
        write_summary(document, source.summary(chosen), chosen.tolist(), bound)
        if bound and gap:
            left = f"a gap of {gap:.3g} on {score:.3g}" if gap < np.inf else "no bound"
            warn(f"{document.place}: the time limit ended the search, with {left}")

    def _solver(self, source: Candidates, search: Search) -> Callable[[Floats], Solution]:
        space, sites = source.space(*search[:2]), source.sites(self.names, self.slots)
        return lambda weights: space.solve(sites.score(weights) + source.mask(sites.size))


def referenced(X: Any, y: Any, name: str, language: str) -> tuple[list[Document], list[list[str]]]:
    """The documents that have references, and those."""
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
