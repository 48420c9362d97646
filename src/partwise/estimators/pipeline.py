"""`Pipeline`: from raw text to a full treebank."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from partwise.data.corpus import Corpus, Sentence, as_corpus, as_table, listed
from partwise.data.formats.text import table_of_strings
from partwise.data.prose import language_code
from partwise.estimators.access import pipeline_of
from partwise.estimators.base import Estimator
from partwise.estimators.loading import load
from partwise.estimators.raw_text import raw_table
from partwise.metrics.corpora import corpus_scores
from partwise.metrics.evidence import Evidence
from partwise.neural.extra import require_extra
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError
from partwise.stages.record import Trained
from partwise.stages.sequence import StageSequence
from partwise.stages.stage import Want

if TYPE_CHECKING:
    from partwise.training.pipeline import PipelineOptions


@dataclass(kw_only=True, eq=False, repr=False)
class Pipeline(Estimator[StageSequence]):
    """A segmenter, a tagger, a lemmatizer and a parser, trained together and saved as one file.

    Parameters:
        language: The code of the language whose rules the segmenter starts from, such as "de".
            The default is the base's, or else "en".
        base: A pipeline to start from: a ready model ("english" or "universal"), the path of a
            model, or a trained `Pipeline`.
        encoder: A folder or Hugging Face name of a pretrained model. A network is trained on it,
            and its scores are added to the linear ones. If the base or this model has a network
            already, this says where to find a copy of its encoder.
        random_state: The seed. The same seed, data and settings give the same model.
        n_jobs: Threads; the default is all cores. Results do not depend on it.
        verbose: Report choices and progress on standard error.

    After `fit`, `columns_` names the columns that it fills.
    """

    _stage_kind, _attributes = StageSequence, ("columns",)

    language: str | None = None
    base: "str | os.PathLike[str] | Pipeline | None" = None
    encoder: str | os.PathLike[str] | None = None
    random_state: int | None = 0
    n_jobs: int | None = None
    verbose: bool = False

    def fit(self, X: Iterable[Sentence], y: None = None, *, unlabeled: Any = None) -> Self:
        """Learn whichever columns `X` has, from all, some or none of their labels.

        `unlabeled` is raw text: a corpus, a list of strings, or the path of a file or folder.
        """
        from partwise.training.pipeline import linear_pipeline

        if y is not None:
            raise PartwiseError("a pipeline reads its labels from X; pass raw text as unlabeled=")
        options, base = self._options(), self._base()
        if base and not self.language:
            options = replace(options, language=base.segmenter.language)
        given, raw = as_table(X), raw_table(unlabeled, options.language)
        with options.running():
            if options.encoder is None and not (base and base.mixing):
                return self._adopt(linear_pipeline(options, given, raw, base=base).trained)
            require_extra("neural")
            from partwise.training.neural.pipeline import train_neural_pipeline

            return self._adopt(train_neural_pipeline(options, given, raw, base))

    def annotate(self, text: str | Iterable[str], *, confidence: bool = False) -> Corpus:
        """The sentences of a text, or of several, with every column filled.

        Each sentence's `offsets` are its words' character offsets in the original string.
        """
        segmenter = pipeline_of(self).segmenter
        assert segmenter
        table = table_of_strings(text, str(segmenter.language), segmenter)
        return self.predict(as_corpus(table), confidence=confidence)

    def predict(
        self, X: Iterable[Sentence], *, keep: bool = False, confidence: bool = False
    ) -> Corpus:
        """The same sentences and words, with the other columns filled.

        With `keep`, the labels that `X` has stay fixed. `confidence` writes each label's
        probability to MISC.
        """
        if isinstance(X := listed(X), str) or (
            isinstance(X, list) and X and isinstance(X[0], str | list)
        ):
            raise PartwiseError(
                "predict takes sentences from partwise.read; for text, use annotate"
            )
        with progress.shown(self.verbose):
            return as_corpus(pipeline_of(self).predict(as_table(X), Want(keep, confidence))[0])

    def score(self, X: Iterable[Sentence], y: None = None) -> float:
        """Given the gold words of `X`: LAS, or UAS without relations, or else tagging accuracy."""
        gold = as_table(X)
        scores = corpus_scores(gold, as_table(self.predict(as_corpus(gold))), None, Evidence())
        return float(next(scores[key] for key in ("las", "uas", "accuracy") if key in scores))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "columns_")

    def _options(self) -> "PipelineOptions":
        from partwise.training.pipeline import PipelineOptions

        language = language_code("en" if self.language is None else self.language)
        return PipelineOptions.of(self.get_params() | {"language": language})

    def _base(self) -> Trained | None:
        if (base := self.base) is None:
            return None
        if (
            isinstance(base, str)
            and re.fullmatch(r"[\w-]+/[\w-]+", base)
            and not Path(base).exists()
        ):
            raise PartwiseError(
                f"{base}: there is no such model file; name a pretrained encoder with --encoder"
            )
        found = load(base) if isinstance(base, str | os.PathLike) else base
        if not isinstance(found, Pipeline):
            kind = type(found).__name__
            raise PartwiseError(f"the base must be a pipeline, and {base!s:.60} is a {kind}")
        return found._with_encoder()
