"""`Summarizer`: the sentences that say most within a budget of words."""

from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from typing import Any, Self

import numpy as np

from partwise.data.corpus import listed
from partwise.data.documents import Document, are_documents, references_of
from partwise.data.duplicates import texts_of, usable_as_dev
from partwise.data.labels import one_column
from partwise.data.model_file import require, require_strings
from partwise.data.nodes import Nodes
from partwise.data.prose import word_count
from partwise.data.results import write_summary
from partwise.estimators.base import Estimator, dev_pair
from partwise.estimators.notes import Notes
from partwise.estimators.summarizing.defaults import WEIGHTS
from partwise.estimators.summarizing.problem import (
    Candidates,
    NothingToChooseError,
    RougeLabels,
    quality,
    usable_sources,
    warn_of_failures,
)
from partwise.features.naming import largest
from partwise.learners.mira import Mira
from partwise.learners.problem import Example, Problem
from partwise.linear.index import slots_for
from partwise.runtime import progress
from partwise.runtime.arrays import Array, Floats, Keys
from partwise.runtime.errors import PartwiseError, check_choice, warn
from partwise.structures.subset.subset import METHODS, Solution

# A term gets a weight of its own if this many training documents have it.
_LEAST_DOCUMENTS = 3


class Summarizer(Estimator):
    """Chooses sentences for their relevance less their redundancy. It needs no training.

    `X` is a list with one item for each summary: a text or transcript, a list of texts, or a
    document as `partwise.read` gives it. A document may have a "query", and "speaker"s.

    Parameters:
        words: The most words in a summary. The default is 100; after `fit`, the references' mean
            length. In scripts without spaces, a character is a word.
        inference: "greedy", "knapsack" or "exact". Training is always greedy.
        time_limit: The seconds that "exact" may take for a summary.
        language: The language code by which texts are split into sentences.
        learner: "auto" or "mira".
        C: The largest step that training takes.
        iterations: Passes over the data.
        random_state: The seed. The same seed, data and settings give the same model.
        n_jobs: Accepted as by every estimator. Summarizing uses one thread.
        verbose: Report progress on standard error.

    After `fit`, see `words_`, `learner_` and `n_iter_`.
    """

    _plain_text = "text"
    words_ = 100
    _names: Sequence[str] = tuple(WEIGHTS)
    _terms: Keys = np.zeros(0, np.uint64)
    _weights: Floats = np.array(list(WEIGHTS.values()), np.float32)

    def __init__(
        self,
        *,
        words: int | None = None,
        inference: str = "greedy",
        time_limit: float = 10.0,
        language: str = "en",
        learner: str = "auto",
        C: float | None = None,
        iterations: int | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.words = words
        self.inference = inference
        self.time_limit = time_limit
        self.language = language
        self.learner = learner
        self.C = C
        self.iterations = iterations
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None, *, dev: Any = None) -> Self:
        """Learn from reference summaries, with ROUGE as the loss.

        They are the documents' "references", or `y` has a text or a list of texts for each. With
        `dev`, documents or a pair `(X, y)`, the iteration that is best there is kept.
        """
        _, learner = self._learner({"mira": Mira(c=0.01)})
        documents, references = self._referenced(X, y, "X")
        words = self.words or round(np.mean([word_count(r) for own in references for r in own]))
        sources, references = usable_sources(documents, references, words)
        terms, counts = np.unique(
            np.concatenate([source.description.terms for source in sources]), return_counts=True
        )
        names, terms = tuple(WEIGHTS), terms[counts >= _LEAST_DOCUMENTS]
        slots, examples = slots_for(terms), []
        for source, own in zip(sources, references, strict=True):
            space, sites = source.space("greedy", 1), source.sites(names, slots)
            labels = RougeLabels.of(source, space, own)
            examples.append(Example(space, sites, labels, offset=source.mask(sites.size)))
        start = np.append(list(WEIGHTS.values()), np.zeros(len(terms))).astype(np.float32)
        dev_score = None if dev is None else self._scorer(names, terms, words, dev, documents)
        with progress.shown(self.verbose):
            progress.say(f"Training by mira on {len(sources):,} summaries of {words} words.")
            result, self.n_iter_ = learner.train(Problem(examples), start, self._seed(), dev_score)
        self._names, self._terms, self._weights = names, terms, result.weights
        self.learner_, self.words_ = "mira", int(words)
        named = largest(result.weights[: len(names)], names.__getitem__)
        self._notes = Notes({"documents": len(sources)}, {"what counts for a sentence": named})
        return self

    def predict(self, X: Any, *, query: str | None = None) -> Any:
        """Documents with their "summary", and the numbers of the leaves "selected" for it; or, for
        texts, their summaries. `query` focuses them all, in place of each document's own.

        With exact inference, a document's "gap" bounds how much better a summary could score.
        """
        nodes, slots = self._nodes(X := listed(X), "X"), slots_for(self._terms)
        documents, failures = nodes.with_empty_as_given(), []
        with progress.shown(self.verbose), progress.bar("Summarizing", len(documents)) as advance:
            for document in documents:
                try:
                    source = Candidates.of(document, query, self.words or self.words_)
                except NothingToChooseError as failure:
                    failures.append(failure)
                    write_summary(document, "", [], {})
                else:
                    self._summarize(document, source, slots, query)
                advance(1)
        if failures and len(failures) == len(documents):
            raise failures[0]
        warn_of_failures(failures, "its summary is empty")
        return documents if are_documents(X) else [each["summary"] for each in documents]

    def score(self, X: Any, y: Any = None) -> float:
        """The mean of ROUGE-1 and ROUGE-2."""
        words = self.words or self.words_
        return self._scorer(self._names, self._terms, words, (listed(X), y), None)(self._weights)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags

    def _summarize(
        self, document: Document, source: Candidates, slots: Keys, query: str | None
    ) -> None:
        if query and not source.description.sentence_features["matches the query"].any():
            warn(f"{document.place}: no word of the query occurs in the document")
        chosen, score, gap = self._solver(source, self._names, slots)(self._weights)
        bound = {"gap": gap if gap < np.inf else None} if self.inference == "exact" else {}
        write_summary(document, source.summary(chosen), chosen.tolist(), bound)
        if bound and gap:
            left = f"a gap of {gap:.3g} on {score:.3g}" if gap < np.inf else "no bound"
            warn(f"{document.place}: the time limit ended the search, with {left}")

    def _scorer(
        self, names: Sequence[str], terms: Keys, words: int, data: Any, training: Any
    ) -> Callable[[Floats], float]:
        """With `training` documents, the data is dev data, and what is in both is not scored."""
        name = "X" if training is None else "dev"
        (documents, references), slots = self._referenced(*dev_pair(data), name), slots_for(terms)
        if training is not None:
            is_labelled = np.ones(len(documents), np.bool_)
            usable = usable_as_dev(texts_of(documents), texts_of(training), is_labelled)
            documents = list(compress(documents, usable))
            references = list(compress(references, usable))
        sources, references = usable_sources(documents, references, words)
        solvers = [self._solver(source, names, slots) for source in sources]
        each = list(zip(sources, solvers, references, strict=True))
        return lambda weights: float(
            np.mean([quality(own.summary(solve(weights).items), r) for own, solve, r in each])
        )

    def _solver(
        self, source: Candidates, names: Sequence[str], slots: Keys
    ) -> Callable[[Floats], Solution]:
        space = source.space(self.inference, self.time_limit)
        sites = source.sites(names, slots)
        return lambda weights: space.solve(sites.score(weights) + source.mask(sites.size))

    def _nodes(self, X: Any, name: str) -> Nodes:
        self._check_whole_number("words", 1)
        check_choice("inference", self.inference, METHODS)
        self._seed(), self._threads()
        return Nodes.of(X, name, str(self.language))

    def _referenced(self, X: Any, y: Any, name: str) -> tuple[list[Document], list[list[str]]]:
        """The documents that have references, and those."""
        documents = self._nodes(X, name).documents
        if (y := one_column(listed(y))) is not None:
            if isinstance(y, str) or not hasattr(y, "__len__") or len(y) != len(documents):
                raise PartwiseError(f"y must have a summary for each of {len(documents):,} texts")
            for document, own in zip(documents, y, strict=True):
                document["references"] = own
        references = [references_of(document, document.place) for document in documents]
        if not any(references):
            raise PartwiseError(f'{name}: no document has "references", a list of its summaries')
        kept = [document for document, own in zip(documents, references, strict=True) if own]
        return kept, list(filter(None, references))

    def _export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        own = self._weights[len(self._names) :]
        weights = np.concatenate([self._weights[: len(self._names)], own[own != 0]])
        fitted = {"learner": self.learner_, "iterations": self.n_iter_, "features": self._names}
        return fitted | {"words": self.words_}, {"terms": self._terms[own != 0], "weights": weights}

    def _restore(self, fitted: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
        self._names = require_strings(fitted["features"], "features")
        self._terms, self._weights = np.array(arrays["terms"]), arrays["weights"].astype("f4")
        require(self._terms.dtype == np.uint64 and self._terms.ndim == 1, "terms")
        require(self._weights.shape == (len(self._names) + len(self._terms),), "weights")
        require(np.isfinite(self._weights).all(), "weights")
        self.words_ = int(fitted["words"])
        self.learner_, self.n_iter_ = fitted["learner"], fitted["iterations"]
