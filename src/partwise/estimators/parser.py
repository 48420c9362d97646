"""`Parser`: one `fit` for all, few or no trees."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from partwise.data.corpus import Corpus, Sentence, as_corpus, as_table
from partwise.estimators.access import check_tagger, pipeline_of
from partwise.estimators.base import Estimator
from partwise.metrics.attachment import attachment_scores
from partwise.metrics.evidence import Evidence
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError
from partwise.stages.parsing.stage import ParserStage
from partwise.stages.sequence import ranked_sentences
from partwise.stages.stage import Want

if TYPE_CHECKING:
    from partwise.training.parsing.options import ParserOptions


@dataclass(kw_only=True, eq=False, repr=False)
class Parser(Estimator[ParserStage]):
    """A dependency parser that trains from complete trees, partial trees, or tagged text alone.

    Parameters:
        learner: "auto"; "searn" (greedy and transition-based); for the graph-based parser, "crf",
            "mira", "perceptron", "ssvm" or "m3n"; for the dependency model with valence (DMV), "em"
            or "contrastive"; or a baseline: "random", "left-branching" or "right-branching".
        order: 1 scores arcs, and 2 adjacent siblings too. The default is 2 if `projective`.
        projective: Forbid crossing arcs. The default is chosen from the training trees.
        features: "paper" (tags only), "rich" (also words, lemmas and morphology), or "auto".
        prior: Linguistic rules: "universal", "none", or the path of a file of rules. "auto" uses
            the universal rules if the learner is "auto" too, trees are few, and the tags suit them.
        jackknife: Also train on tags predicted by cross-validation, for a parser whose input will
            have predicted tags. It then reads only words and tags. This is on by default if `fit`
            is given a tagger and at least 5,000 heads.
        iterations: Passes over the data. The default depends on the labels.
        beta: The weight with which Searn mixes each new classifier into its policy, in (0, 1].
        samples: How many roll-outs estimate each action's cost, in a sentence without a tree.
        C: Regularization of "mira", "ssvm" and "m3n": a larger C fits the data more closely.
        k: MIRA updates against this many best trees.
        init: The initialization of "em" and "contrastive": "harmonic", "random" or "uniform".
        viterbi: Let "em" count only each sentence's best tree.
        neighborhood: The negative examples of "contrastive": "trans1" (the default) swaps adjacent
            words, "delortrans1" may also delete one, and "length" has all sequences of that length.
        restarts: Without trees, train this many times, and keep the best model on held-out text.
            The default is 8 for "searn", 3 for "contrastive", and 1 for "em" or with `init`.
        shards: Train "crf", "perceptron" and "mira" on this many parts of the data in parallel,
            and mix their weights.
        random_state: The seed. The same seed, data and settings give the same model.
        n_jobs: Threads; the default is all cores. Results do not depend on it.
        verbose: Report choices and progress on standard error.

    After `fit`, `learner_`, `features_`, `prior_`, `supervision_` and `n_iter_` say what was done.
    """

    _stage_kind = ParserStage
    _attributes = ("learner", "n_iter", "features", "prior", "supervision")

    learner: str = "auto"
    order: int | None = None
    projective: bool | None = None
    features: str = "auto"
    prior: str | os.PathLike[str] = "auto"
    jackknife: bool | None = None
    iterations: int | None = None
    beta: float | None = None
    samples: int | None = None
    C: float | None = None
    k: int | None = None
    init: str | None = None
    viterbi: bool | None = None
    neighborhood: str | None = None
    restarts: int | None = None
    shards: int | None = None
    random_state: int | None = 0
    n_jobs: int | None = None
    verbose: bool = False

    def fit(
        self,
        X: Iterable[Sentence],
        y: None = None,
        *,
        unlabeled: Iterable[Sentence] | None = None,
        dev: Iterable[Sentence] | None = None,
        tagger: Any = None,
    ) -> Self:
        """Learn from `X`, whose sentences may have all, some or none of their heads.

        `unlabeled` is more tagged text, whose heads are ignored. With `dev`, training stops when
        the attachment score there has stopped rising, and the best iteration is kept.

        `tagger` is the `Tagger` whose output the parser will get. It tags the raw text and `dev`,
        and the parser learns from words and that column of tags alone.
        """
        from partwise.training.parsing.parser import train_parser

        if y is not None:
            raise PartwiseError("a parser reads its trees from X; pass raw text as unlabeled=")
        options = self._options()
        if tagger is not None:
            check_tagger(tagger)
        given = as_table(X), as_table(unlabeled or []), None if dev is None else as_table(dev)
        with options.running():
            return self._adopt(train_parser(options, *given, tagger and pipeline_of(tagger)))

    def predict(
        self, X: Iterable[Sentence], *, keep: bool = False, confidence: bool = False
    ) -> Corpus:
        """The sentences with HEAD and DEPREL filled in, as one tree each.

        Heads already in `X` are ignored, unless `keep` holds them and their relations fixed. DEPS
        is blanked in a sentence that gets any new head or relation.
        `confidence` writes each head's probability to MISC, as `HeadConfidence=0.987`.
        """
        with progress.shown(self.verbose):
            return as_corpus(pipeline_of(self).predict(as_table(X), Want(keep, confidence))[0])

    def predict_k_best(
        self, X: Iterable[Sentence], k: int, *, keep: bool = False
    ) -> list[list[tuple[Sentence, float]]]:
        """For each sentence, its `k` likeliest trees with their probabilities, best first."""
        with progress.shown(self.verbose):
            return ranked_sentences(pipeline_of(self), as_table(X), k, keep)

    def score(self, X: Iterable[Sentence], y: None = None) -> float:
        """LAS on `X`, or UAS if either `X` or the training trees had no relations."""
        if not (gold := as_table(X)).has("head"):
            raise PartwiseError(f"{gold.name}: there are no gold heads to score against")
        scores = attachment_scores(gold, as_table(self.predict(as_corpus(gold))), Evidence())
        return float(
            scores["las" if "las" in scores and self._stage.labeller.has_a_choice else "uas"]
        )

    def _options(self) -> "ParserOptions":
        from partwise.training.parsing.options import ParserOptions

        return ParserOptions.of(self.get_params())
