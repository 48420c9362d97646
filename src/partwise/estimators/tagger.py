"""`Tagger`: a label for each token, from words, feature dicts or arrays."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self, cast, overload

from partwise.data.annotated import are_spans, are_strings, are_texts, as_documents, as_list
from partwise.data.corpus import as_corpus
from partwise.data.entities import Entities
from partwise.data.values import Label
from partwise.estimators.access import finder_of, pipeline_of
from partwise.estimators.base import Estimator
from partwise.metrics.entities import entity_scores
from partwise.metrics.evidence import Evidence
from partwise.neural.extra import require_extra
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError, check_count
from partwise.stages.record import Trained
from partwise.stages.sequence import ranked_sentences
from partwise.stages.stage import Want
from partwise.stages.tagging.decoding import Decoder
from partwise.stages.tagging.inputs import Sequences, listed_templates
from partwise.stages.tagging.labels import by_sentence, gold_of, named, score_of
from partwise.stages.tagging.rewriter import Rewriter
from partwise.stages.tagging.stage import TaggerStage

if TYPE_CHECKING:
    from partwise.training.tagging.plan import TaggerOptions


# The options that the weights depend on, which more training cannot change.
_FEATURE_OPTIONS = ("templates", "column", "kernel", "gamma", "degree", "n_landmarks")


@dataclass(kw_only=True, eq=False, repr=False)
class Tagger(Estimator[TaggerStage]):
    """A sequence labeller: parts of speech, chunks, entities, or labels of your own.

    `X` is a corpus from `partwise.read`, which holds its labels, or a list of sentences: each a
    list of words, of tuples (a word and further columns) or of feature dicts, or a dense or sparse
    matrix. Then `y` has for each token a label, a set of possible labels, or None.

    For entities, `X` may also be documents that have them by offsets, as annotation tools export
    them. Or it is strings, and `y` has for each a list of `(start, end, label)`.

    Parameters:
        learner: "auto", "crf", "perceptron", "mira", "ssvm", "m3n", "searn" or "em" (an HMM).
        solver: For "crf": "adagrad", "lbfgs", or "auto", which is L-BFGS if `l1` or `l2` is given.
        l1, l2: The penalties of L-BFGS, which are CRFsuite's c1 and c2.
        C: Regularization of "mira", "ssvm" and "m3n": a larger C fits the data more closely.
        k: MIRA updates against this many best outputs.
        iterations: Passes over the data. The default depends on the learner.
        templates: Features of words, such as `["word[0]", "word[-1] suffix2[0]"]`.
        column: The column of a corpus to predict. The default is UPOS, or else the last.
        alternatives: Read `A|B` in that column as either A or B.
        n_classes: How many classes to induce when there are no labels.
        init: The initialization of "em" without labels: "classes" (of words) or "random".
        classifier, beta: For "searn": the base classifier, "logistic" or "naive-bayes", and the
            weight with which each new one is mixed into the policy.
        kernel: "linear", "poly" or "rbf", for input that is matrices.
        gamma, degree: The kernel's settings. By default gamma fits the features' scale.
        n_landmarks: How many training tokens the kernel is approximated by; 500 by default.
        encoder: A folder or Hugging Face name of a pretrained model. A network is trained on it,
            and its scores are added to the linear ones. After training, this says where to find a
            copy of that model.
        language: The code of the language whose rules split texts into sentences; "en" by default.
        warm_start: Let `fit` continue from the current weights.
        shards: Train "crf", "perceptron" and "mira" on this many parts of the data in parallel,
            and mix their weights.
        scheduler: The address of a Dask scheduler, or a `distributed.Client`, to train on.
        random_state: The seed. The same seed, data and settings give the same model.
        n_jobs: Threads; the default is all cores. Results do not depend on it.
        verbose: Report choices and progress on standard error.

    After `fit`, see `classes_`, `scheme_`, `learner_`, `n_iter_`, `objective_` and `duality_gap_`.
    """

    _stage_kind, _attributes = TaggerStage, ("learner", "n_iter", "objective", "duality_gap")

    learner: str = "auto"
    solver: str = "auto"
    l1: float | None = None
    l2: float | None = None
    C: float | None = None
    k: int | None = None
    iterations: int | None = None
    templates: str | Sequence[str] | None = None
    column: str | int | None = None
    alternatives: bool = False
    n_classes: int | None = None
    init: str | None = None
    classifier: str | None = None
    beta: float | None = None
    kernel: str = "linear"
    gamma: float | None = None
    degree: int | None = None
    n_landmarks: int | None = None
    encoder: str | os.PathLike[str] | None = None
    language: str | None = None
    warm_start: bool = False
    shards: int | None = None
    scheduler: Any = None
    random_state: int | None = 0
    n_jobs: int | None = None
    verbose: bool = False

    @property
    def classes_(self) -> list[Label]:
        return list(self._trained.stage.classes)

    @property
    def scheme_(self) -> str | None:
        return cast(str | None, self._trained.stage.scheme)

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        sample_weight: Any = None,
        unlabeled: Any = None,
        dictionary: Any = None,
        gazetteer: Any = None,
        dev: Any = None,
    ) -> Self:
        """Learn from whatever labels there are. `sample_weight` has a number for each sentence.

        `unlabeled` is raw text: sentences, documents or strings. `dictionary` maps words to the
        labels that they may have in training, where none is given. `gazetteer` has names to use as
        features: a list, a dict from each to its type, or the paths of files.

        With `dev`, a corpus or a pair `(X, y)`, training stops when F1 (for chunks) or accuracy
        there has stopped rising, and the best iteration is kept.
        """
        return self._fit(
            (X, y, sample_weight, unlabeled, dictionary, dev, gazetteer), one_pass=False
        )

    def partial_fit(self, X: Any, y: Any = None, *, sample_weight: Any = None) -> Self:
        """One more pass, over these sentences alone. They may bring new labels and features."""
        return self._fit((X, y, sample_weight), one_pass=True)

    @overload
    def entities(self, text: str) -> Entities: ...  # type: ignore[overload-overlap]
    @overload
    def entities(self, text: Iterable[str]) -> list[Entities]: ...
    def entities(self, text: str | Iterable[str]) -> Entities | list[Entities]:
        """The entities of a string, or a list of them for each of several strings.

        Each is an `Entity(start, end, text, label, confidence)`, with character offsets into the
        original string.
        """
        is_one = isinstance(text, str | bytes | Mapping) or not isinstance(text, Iterable)
        is_one |= hasattr(text, "columns")  # A data frame would give the titles of its columns.
        for each in (texts := cast(list[str], [text] if is_one else list(text))):
            if not isinstance(each, str):
                raise PartwiseError(f"entities takes a string, or several; got {each!r:.60}")
        found = finder_of(self).entities(texts)
        return found[0] if is_one else found

    def predict(self, X: Any, *, keep: Any = False, confidence: bool = False) -> Any:
        """A corpus with its label column filled in, or a list of labels for each sentence.

        `keep` holds labels fixed: True for those in a corpus, or lists like `y`. `confidence` adds
        each label's probability: to MISC or as a last column, or as (label, probability) pairs.

        Documents come back with their entities, in the layout that they came in. With `keep`,
        annotated documents stay as they are. For strings, the result is that of `entities`.
        """
        if are_strings(X := as_list(X)) and self._marks_spans:
            return self.entities(X)
        if are_texts(X):
            with progress.shown(self.verbose):
                return finder_of(self).documents(X, _keeps_labels(keep), confidence)
        given = Sequences.of(X, "X")
        with progress.shown(self.verbose):
            if given.is_corpus:
                want = Want(_keeps_labels(keep), confidence)
                return as_corpus(pipeline_of(self).predict(given.table, want)[0])
            decoder = self._decoder(given, keep)
            labels: list[Any] = named(decoder.classes, path := decoder.best())
            if confidence:
                probabilities = decoder.confidences(path, self._temperature).tolist()
                labels = list(zip(labels, probabilities, strict=True))
        return by_sentence(labels, given.offsets)

    def predict_marginals(self, X: Any, *, keep: Any = False) -> list[list[dict[Label, float]]]:
        """For each token, the probability of every label."""
        decoder = self._decoder(given := Sequences.of(X, "X"), keep)
        # A lemma is chosen among the word's own candidates, and any other label among all.
        is_open = isinstance(self._stage.model, Rewriter)
        zeros, rows = dict.fromkeys(() if is_open else decoder.classes, 0.0), []
        for starts, classes, marginals in decoder.marginals(self._temperature):
            pairs = list(zip(named(decoder.classes, classes), marginals.tolist(), strict=True))
            rows += [zeros | dict(each) for each in by_sentence(pairs, starts)]
        return by_sentence(rows, given.offsets)

    def predict_k_best(self, X: Any, k: int, *, keep: Any = False) -> list[list[tuple[Any, float]]]:
        """For each sentence, its `k` best labellings with their probabilities, best first."""
        if (given := Sequences.of(X, "X")).is_corpus:
            return ranked_sentences(pipeline_of(self), given.table, k, _keeps_labels(keep))
        check_count("k", k)
        decoder = self._decoder(given, keep)
        return [
            [(named(decoder.classes, path), p) for path, p in each]
            for each in decoder.k_best(int(k), self._temperature)
        ]

    def score(self, X: Any, y: Any = None) -> float:
        """The share of known labels that are predicted right; for induced classes, many-to-one.

        For documents or strings it is F1 over their entities.
        """
        if are_strings(X := as_list(X)) and are_spans(y := as_list(y)):
            X = as_documents(X, y)
        if are_texts(X):
            return float(entity_scores(X, self.predict(X), Evidence())["f1"])
        decoder = self._decoder(given := Sequences.of(X, "X"), False)
        gold = gold_of(given, y, self._column(given), self.alternatives)
        return score_of(gold, decoder, given, prefer_f1=False)

    @property
    def _stage(self) -> TaggerStage:
        stage = super()._stage
        return replace(stage, reads_alternatives=True) if self.alternatives else stage

    @property
    def _marks_spans(self) -> bool:
        return self._stage.states.chunks.are_chunks

    @property
    def _temperature(self) -> float:
        return self._stage.temperatures[0]

    def _column(self, given: Sequences) -> str | None:
        return self._stage.target.checked(given.table) if given.is_corpus else None

    def _decoder(self, given: Sequences, keep: Any) -> Decoder:
        return self._stage.decoder(given, self._column(given), keep, self._threads())

    def _fit(self, arguments: tuple[Any, ...], one_pass: bool) -> Self:
        from partwise.training.tagging.tagger import TaggerData, train_tagger

        options, earlier = self._options(), None
        if (one_pass or self.warm_start) and self.__sklearn_is_fitted__():
            earlier = self._trained
            for name, value in self._feature_options().items():
                if value != self._fitted_with[name]:
                    raise PartwiseError(
                        f"{name} has changed, and a warm start needs the same features; set it "
                        "back, or fit anew without warm_start"
                    )
        if (earlier and earlier.mixing) or (self.encoder is not None and (earlier or one_pass)):
            raise PartwiseError(
                "a tagger with an encoder cannot continue from earlier weights; fit anew"
            )
        options = replace(options, iterations=1) if one_pass else options
        with options.running():
            if self.encoder is not None:
                require_extra("neural")
                from partwise.training.neural.tagger import train_neural_tagger

                return self._adopt(train_neural_tagger(options, TaggerData(*arguments)))
            return self._adopt(train_tagger(options, TaggerData(*arguments), earlier, one_pass))

    def _adopt(self, trained: Trained) -> Self:
        self._fitted_with = self._feature_options()
        return super()._adopt(trained)

    def _feature_options(self) -> dict[str, Any]:
        options = {name: getattr(self, name) for name in _FEATURE_OPTIONS}
        return options | {"templates": self.templates and listed_templates(self.templates)}

    def _options(self) -> "TaggerOptions":
        from partwise.training.tagging.plan import TaggerOptions

        return TaggerOptions.of(self.get_params())


def _keeps_labels(keep: Any) -> bool:
    if not (keep is None or isinstance(keep, bool)):
        raise PartwiseError("a corpus holds its own labels; to keep them, pass keep=True")
    return bool(keep)
