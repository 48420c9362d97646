"""`Summarizer`: the sentences that say most within a budget of words."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from partwise.data.corpus import listed
from partwise.data.documents import Document, are_documents
from partwise.data.nodes import Nodes
from partwise.estimators.base import Estimator
from partwise.runtime import progress
from partwise.runtime.errors import check_choice, check_count
from partwise.stages.record import Record, Trained
from partwise.stages.summarizing.sentences import Candidate
from partwise.stages.summarizing.stage import Search, SummarizerStage, referenced
from partwise.structures.subset.subset import METHODS

if TYPE_CHECKING:
    from partwise.training.summarizer import SummarizerOptions


@dataclass(kw_only=True, eq=False, repr=False)
class Summarizer(Estimator[SummarizerStage]):
    """An extractive summarizer: it chooses relevant, self-contained sentences without repetition.

    It needs no training: English transcripts get weights that were trained on meetings. Fillers,
    stutters and transcription marks are removed from speech.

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
        n_jobs: Has no effect here. Summarizing uses one thread.
        verbose: Report progress on standard error.

    After `fit`, see `words_`, `learner_` and `n_iter_`.
    """

    _stage_kind, _plain_text = SummarizerStage, "text"
    _trained = Trained(SummarizerStage.untrained(), Record())

    words: int | None = None
    inference: str = "greedy"
    time_limit: float = 10.0
    language: str = "en"
    learner: str = "auto"
    C: float | None = None
    iterations: int | None = None
    random_state: int | None = 0
    n_jobs: int | None = None
    verbose: bool = False

    @property
    def words_(self) -> int:
        return int(self._trained.stage.words)

    def fit(self, X: Any, y: Any = None, *, dev: Any = None) -> Self:
        """Learn from reference summaries, with ROUGE as the loss.

        They are the documents' "references", or `y` has a text or a list of texts for each. With
        `dev`, documents or a pair `(X, y)`, the iteration that is best there is kept.
        """
        from partwise.training.summarizer import train_summarizer

        with (options := self._options()).running():
            return self._adopt(train_summarizer(options, self._search(), X, y, dev))

    def predict(self, X: Any, *, query: str | None = None) -> Any:
        """Documents with their "summary", and the indices of the sentences "selected" for it; or,
        for texts, their summaries. `query` is a topic to focus on, and replaces any document's own.

        With exact inference, a document's "gap" bounds how much better a summary could score.
        """
        documents, _ = self._summarized(X := listed(X), query)
        return documents if are_documents(X) else [each["summary"] for each in documents]

    def score(self, X: Any, y: Any = None) -> float:
        """The mean of ROUGE-1 and ROUGE-2."""
        stage, search = self._trained.stage, self._search()
        return float(stage.scorer(*referenced(listed(X), y, "X", self.language), search)(None))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags

    def _summarized(
        self, X: Any, query: str | None
    ) -> tuple[list[Document], list[list[Candidate]]]:
        search = self._search()
        documents = Nodes.of(X, "X", str(self.language), reads_html=True).with_empty_as_given()
        with progress.shown(self.verbose):
            return documents, self._trained.stage.summarize(documents, query, search)

    def _search(self) -> Search:
        if self.words is not None:
            check_count("words", self.words)
        check_choice("inference", self.inference, METHODS)
        self._threads()
        return Search(self.inference, self.time_limit, self.words)

    def _options(self) -> "SummarizerOptions":
        from partwise.training.summarizer import SummarizerOptions

        return SummarizerOptions.of(self.get_params())
