"""`Tagger`: a label for each token, from words, feature dicts or arrays."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from partwise.data.annotations import (
    ranked,
    tag_confidence_key,
    with_confidences,
    without_confidences,
)
from partwise.data.chunks import SCHEMES, Chunks
from partwise.data.corpus import as_corpus
from partwise.data.label_checks import (
    check_chunk_labels,
    check_has_outside,
    check_no_filler,
    check_something_to_learn,
)
from partwise.data.labels import label_column
from partwise.data.model_file import require, require_labels, require_strings
from partwise.data.table import Table
from partwise.data.values import Label
from partwise.estimators.base import Estimator
from partwise.estimators.notes import Notes
from partwise.estimators.tagging import fitting, layout
from partwise.estimators.tagging.chain_model import ChainModel
from partwise.estimators.tagging.decoding import Decoder, Model
from partwise.estimators.tagging.greedy import GreedyModel
from partwise.estimators.tagging.inputs import ARRAYS, DICTS, WORDS, Sequences, TokenFeatures
from partwise.estimators.tagging.raw_text import RawText
from partwise.estimators.tagging.scoring import dev_scorer, score_of
from partwise.estimators.tagging.segmenter import Segmenter
from partwise.estimators.tagging.strongest import strongest_of
from partwise.estimators.tagging.supervision import Supervision
from partwise.estimators.tagging.target import Target
from partwise.features.kernels import Kernel
from partwise.features.lexicon import Lexicon
from partwise.features.templates import split_templates
from partwise.learners.crf import BatchCrf, OnlineCrf
from partwise.runtime import progress
from partwise.runtime.arrays import Array, first_items
from partwise.runtime.errors import PartwiseError, check_choice, check_count
from partwise.search.recipes import CLASSIFIERS

# AdaGrad moves every label's weight a little. Most of those weights never change a prediction.
_NEGLIGIBLE_WEIGHT = 0.02
_FEATURE_OPTIONS = ("templates", "column", "kernel", "gamma", "degree", "n_landmarks")
_RAW_TEXT_UNUSED = (
    "The raw text is left out. Word classes need the default templates, and at least 1,000 raw "
    "words, twice as many as have labels."
)


class Tagger(Estimator):
    """A sequence labeller: parts of speech, chunks, entities, or labels of your own.

    `X` is a corpus from `partwise.read`, which holds its labels, or a list of sentences: each a
    list of words, of tuples (a word and further columns) or of feature dicts, or a dense or sparse
    matrix. Then `y` has for each token a label, a set of labels, or None.

    Parameters:
        learner: "auto", "crf", "perceptron", "mira", "ssvm", "m3n", "searn" or "em" (an HMM).
        solver: For "crf": "adagrad", "lbfgs", or "auto", which is L-BFGS if `l1` or `l2` is given.
        l1, l2: The penalties of L-BFGS, which are CRFsuite's c1 and c2.
        C: The price of slack for "mira", "ssvm" and "m3n".
        k: How many competitors MIRA corrects at once.
        iterations: Passes over the data. The default depends on the learner.
        templates: Features of words, such as `["word[0]", "word[-1] suffix2[0]"]`.
        column: The column of a corpus to predict. The default is UPOS, or else the last.
        alternatives: Read `A|B` in that column as "either".
        n_classes: How many classes to induce when there are no labels.
        init: Where "em" starts with no labels: from word "classes", or at "random".
        classifier, beta: For "searn": "logistic" or "naive-bayes", and the share of the policy
            that each new classifier takes.
        kernel: "linear", "poly" or "rbf", for input that is matrices.
        gamma, degree: The kernel's settings. By default gamma fits the features' scale.
        n_landmarks: How many training tokens the kernel is approximated by; 500 by default.
        warm_start: Let `fit` go on from the present weights.
        shards: Train "crf", "perceptron" and "mira" on this many parts at once, and mix them.
        scheduler: The address of a Dask scheduler, or a `distributed.Client`, to train on.
        random_state: The seed. The same seed, data and settings give the same model.
        n_jobs: Threads; the default is all cores. Results do not depend on it.
        verbose: Report choices and progress on standard error.

    After `fit`, see `classes_`, `scheme_`, `learner_`, `n_iter_`, `objective_` and `duality_gap_`.
    """

    learner_: str
    classes_: list[Label]
    _model: Model
    _reading: TokenFeatures
    _segmenter: Segmenter | None = None

    def __init__(
        self,
        *,
        learner: str = "auto",
        solver: str = "auto",
        l1: float | None = None,
        l2: float | None = None,
        C: float | None = None,
        k: int | None = None,
        iterations: int | None = None,
        templates: str | Sequence[str] | None = None,
        column: str | int | None = None,
        alternatives: bool = False,
        n_classes: int | None = None,
        init: str | None = None,
        classifier: str | None = None,
        beta: float | None = None,
        kernel: str = "linear",
        gamma: float | None = None,
        degree: int | None = None,
        n_landmarks: int | None = None,
        warm_start: bool = False,
        shards: int | None = None,
        scheduler: Any = None,
        random_state: int | None = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.learner = learner
        self.solver = solver
        self.l1 = l1
        self.l2 = l2
        self.C = C
        self.k = k
        self.iterations = iterations
        self.templates = templates
        self.column = column
        self.alternatives = alternatives
        self.n_classes = n_classes
        self.init = init
        self.classifier = classifier
        self.beta = beta
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.n_landmarks = n_landmarks
        self.warm_start = warm_start
        self.shards = shards
        self.scheduler = scheduler
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        sample_weight: Any = None,
        unlabeled: Any = None,
        dictionary: Any = None,
        dev: Any = None,
    ) -> Self:
        """Learn from whatever labels there are. `sample_weight` has a number for each sentence.

        `unlabeled` is raw text. `dictionary` maps words to the labels that they may have in
        training, where none is given. With `dev`, a corpus or a pair `(X, y)`, training stops when
        F1 (for chunks) or accuracy there has stopped rising, and the best iteration is kept.
        """
        given, column = self._gather(X, y, sample_weight, unlabeled, self._starts_warm(False))
        if dictionary is not None:
            given = given.with_dictionary(dictionary)
        with self._training():
            self._fit(given, column, dev, one_pass=False)
        return self

    def partial_fit(self, X: Any, y: Any = None, *, sample_weight: Any = None) -> Self:
        """One more pass, over these sentences alone. They may bring new labels and features."""
        given, column = self._gather(X, y, sample_weight, None, self._starts_warm(True))
        with self._training():
            self._fit(given, column, None, one_pass=True)
        return self

    def predict(self, X: Any, *, keep: Any = False, confidence: bool = False) -> Any:
        """A corpus with its label column filled in, or a list of labels for each sentence.

        `keep` pins labels: True for those in a corpus, or lists like `y`. `confidence` adds each
        label's probability: to MISC or as a last column, or as (label, probability) pairs.
        """
        given, column, decoder = self._decoder(X, keep)
        with progress.shown(self.verbose):
            path = decoder.best()
            probabilities = decoder.marginals()[np.arange(given.size), path] if confidence else None
        if column:
            table = self._cleared(given.table, column, keep, confidence)
            table = layout.with_labels(table, column, decoder.classes, path)
            if probabilities is not None:
                table = with_confidences(table, probabilities, tag_confidence_key(table, column))
            return as_corpus(table)
        labels: list[Any] = layout.named(decoder.classes, path)
        if probabilities is not None:
            labels = list(zip(labels, probabilities.tolist(), strict=True))
        return layout.by_sentence(labels, given.offsets)

    def predict_marginals(self, X: Any, *, keep: Any = False) -> list[list[dict[Label, float]]]:
        """For each token, the probability of every label."""
        given, _, decoder = self._decoder(X, keep)
        rows = decoder.marginals().tolist()
        tokens = [dict(zip(decoder.classes, row, strict=True)) for row in rows]
        return layout.by_sentence(tokens, given.offsets)

    def predict_k_best(self, X: Any, k: int, *, keep: Any = False) -> list[list[tuple[Any, float]]]:
        """For each sentence, its `k` best labellings with their probabilities, best first."""
        check_count("k", k)
        given, column, decoder = self._decoder(X, keep)
        found, classes = decoder.k_best(int(k)), decoder.classes
        if not column:
            return [[(layout.named(classes, p), c) for p, c in each] for each in found]
        return ranked(
            self._cleared(given.table, column, False, False),
            found,
            lambda copies, path: layout.with_labels(copies, column, classes, path),
        )

    def score(self, X: Any, y: Any = None) -> float:
        """The share of known labels that are predicted right; for induced classes, many-to-one."""
        given, column, decoder = self._decoder(X, False)
        gold = layout.gold_of(given, y, column, self.alternatives)
        return score_of(gold, decoder, given, prefer_f1=False)

    def _decoder(self, X: Any, keep: Any) -> tuple[Sequences, str | None, Decoder]:
        """The input, the column to predict if it is a corpus, and the model applied to it."""
        self._check_fitted()
        given, pins = Sequences.of(X, "X"), None
        if keep is True and not given.is_corpus:
            raise PartwiseError("keep=True needs a corpus; with lists, pass the labels as keep")
        column = self._target.checked(given.table) if given.is_corpus else None
        if keep is not False and keep is not None:
            pins = layout.pins_of(given, keep, column, self.alternatives)
        # Files hold text, whatever the labels were in training.
        classes = list(map(str, self.classes_)) if keep is True else self.classes_
        extract = self._reading.extractor(given)
        decoder = Decoder(self._model, classes, self.scheme_, given, extract, pins, self._threads())
        return given, column, decoder

    def _cleared(self, table: Table, column: str, keep: Any, gets_confidences: bool) -> Table:
        """The table without the confidences of the labels that are about to be replaced."""
        replaced = np.ones(table.size, np.bool_)
        if keep is True and column in table.columns:
            replaced = ~table.columns[column].known()
        if table.is_conllu:
            return without_confidences(table, tag_confidence_key(table, column), replaced)
        if (stale := self._target.stale_confidences(table, column)) is None:
            return table
        if gets_confidences or replaced.all():
            return table.without_columns([stale])
        blank = table.blanked([stale]).columns[stale]
        return table.with_columns({stale: blank.where(replaced, table.columns[stale])})

    @property
    def _target(self) -> Target:
        return Target(self._column, self._reading, self.classes_, self._model.features.keys)

    def _check_parameters(self) -> None:
        check_choice("learner", self.learner, ("auto", *fitting.LEARNERS))
        check_choice("solver", self.solver, ("auto", "adagrad", "lbfgs"))
        check_choice("init", self.init, (None, "classes", "random"))
        check_choice("classifier", self.classifier, (None, *CLASSIFIERS))
        self._check_whole_number("n_classes", 1)
        self._check_number("n_classes", 0, fitting.MOST_LABELS)
        self._check_number("l1", 0, 1e6, inclusive=True)
        self._check_number("l2", 0, 1e6, inclusive=True)

    def _gather(
        self, X: Any, y: Any, sample_weight: Any, unlabeled: Any, warm_start: bool
    ) -> tuple[Supervision, str | None]:
        """What there is to learn from, and the column of a corpus that holds the labels."""
        given = Sequences.of(X, "X")
        inputs = [given] if unlabeled is None else [given, Sequences.of(unlabeled, "unlabeled")]
        sample = next((each for each in inputs if each.size), None)
        if sample is None:
            raise PartwiseError(f"{given.name}: there are no sentences to train on")
        column = label_column(sample.table, self.column) if sample.is_corpus else None
        if warm_start:
            self._check_same_features()
            column = self._target.checked(given.table, True) if given.is_corpus else self._column
        labels = layout.labels_of(given, y, column, self.alternatives)
        check_chunk_labels(labels, given.place)
        return Supervision.of(inputs, labels, sample_weight), column

    def _fit(self, given: Supervision, column: str | None, dev: Any, one_pass: bool) -> None:
        self._check_parameters()
        warm_start, seed, options = self._starts_warm(one_pass), self._seed(), self.get_params()
        options |= {"iterations": 1} if one_pass else {}
        name, trainer = fitting.trainer_for(options, given, dev is not None)
        classes = fitting.classes_for(given, column, name, self.n_classes)
        if given.inputs[0].is_corpus:
            check_has_outside(
                given.labels, given.inputs[0].table, self.classes_ if warm_start else ()
            )
        if not (warm_start or one_pass):
            check_something_to_learn(classes, given.inputs[0].name)
            check_no_filler(given.inputs[0].table, column or "")
        raw, earlier = RawText(given, seed) if given.has_words else None, None
        if warm_start:
            classes, reading = given.labels.classes(self.classes_), self._reading
            earlier = self._earlier(name).relabelled(self.classes_, classes)
        else:
            reading = fitting.reading_for(options, given, column, name, raw, seed)
        raw, raw_size = raw if given.raw_size else None, given.raw_size
        if not (name == "em" or (name == "searn" and raw)):
            if warm_start or not reading.lexicon:
                if len(given.inputs) > 1 and given.raw_size:
                    progress.say(_RAW_TEXT_UNUSED)
                raw_size = 0
            given = given.without_raw_input()

        scheme = Chunks(classes).scheme_of(given.labels.single(classes), first_items(given.offsets))
        data = fitting.training_data(given, reading, classes, isinstance(trainer, BatchCrf))
        dev_score = None
        if dev is not None:
            target = Target(column, reading, classes, data.keys)
            dev_score = dev_scorer(dev, given, target, self.alternatives, scheme)
        progress.say(
            f"Training by {name} on {len(data.offsets) - 1:,} sentences, with {len(classes):,} "
            f"labels{f' in {scheme}' if scheme else ''} and {len(data.keys):,} features."
        )
        model, result, self.n_iter_ = fitting.train(trainer, data, raw, earlier, seed, dev_score)
        if isinstance(model, ChainModel) and not one_pass:
            online = isinstance(trainer, OnlineCrf) and not len(data.values)
            model = model.pruned(_NEGLIGIBLE_WEIGHT if online else 0.0)
        self._model, self._reading, self._column = model, reading, column
        self.classes_, self.scheme_, self.learner_ = classes, scheme, name
        self.objective_, self.duality_gap_ = result[1:] if result else (None, None)
        if self.duality_gap_ is not None:
            progress.say(f"Objective {self.objective_:.6g}, duality gap {self.duality_gap_:.3g}.")
        if not warm_start:
            self._segmenter = Segmenter.train(given.sample.table)
            self._fixed = self._feature_options()
        # Naming features would cost a small batch of `partial_fit` more than its training does.
        named = {} if one_pass else strongest_of(model, classes, reading, given.sample)
        self._notes = Notes(given.sizes | {"words of raw text": raw_size}, named)

    def _feature_options(self) -> dict[str, Any]:
        """The options that the weights depend on, which more training cannot change."""
        options = {name: getattr(self, name) for name in _FEATURE_OPTIONS}
        if isinstance(templates := options["templates"], str):
            templates = split_templates(templates)
        if isinstance(templates, list | tuple):
            options["templates"] = [" ".join(str(each).split()) for each in templates]
        return options

    def _check_same_features(self) -> None:
        for name, value in self._feature_options().items():
            if value != self._fixed[name]:
                raise PartwiseError(
                    f"{name} has changed, and training that goes on from earlier weights must keep "
                    "it; set it back, or fit anew without warm_start"
                )

    def _earlier(self, learner: str) -> ChainModel:
        if {learner, self.learner_} & {"em", "searn"} or not isinstance(self._model, ChainModel):
            raise PartwiseError(
                "em and searn cannot go on from earlier weights; use crf, or fit anew"
            )
        return self._model

    @property
    def _has_confidences(self) -> bool:
        return isinstance(self._model, ChainModel)

    @property
    def _labels_spans(self) -> bool:
        self._check_fitted()
        return self._target.labels_spans

    @property
    def _wants_columns(self) -> bool:
        """Whether its labels have no place in CoNLL-U."""
        return bool(self.scheme_) or self._labels_spans or str(self._column).startswith("column")

    def _starts_warm(self, one_pass: bool) -> bool:
        return (one_pass or self.warm_start) and self.__sklearn_is_fitted__()

    def _particulars(self) -> dict[str, Any]:
        reading = self._reading
        found: dict[str, Any] = {
            "predicts": self._column,
            "reads": reading.kind,
            "labels": self.classes_,
        }
        found |= {"templates": len(reading.templates), "word classes": bool(reading.lexicon)}
        found["cuts words as its treebank"] = bool(self._segmenter)
        return {name: value for name, value in found.items() if value}

    def _export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        fitted: dict[str, Any] = {
            "learner": self.learner_,
            "classes": self.classes_,
            "scheme": self.scheme_,
            "column": self._column,
            "input": self._reading.kind,
            "templates": list(self._reading.templates),
            "width": self._reading.width,
            "iterations": self.n_iter_,
            "objective": self.objective_,
            "duality_gap": self.duality_gap_,
        }
        extra = self._reading.lexicon or self._reading.kernel
        fitted["segmenter"], gaps = self._segmenter.export() if self._segmenter else (None, {})
        return fitted, self._model.export() | (extra.export() if extra else {}) | gaps

    def _restore(self, fitted: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
        classes = require_labels(fitted["classes"], fitting.MOST_LABELS)
        require(fitted["scheme"] in (None, *SCHEMES), "scheme")
        require(fitted["input"] in (WORDS, DICTS, ARRAYS), "input")
        templates = require_strings(fitted["templates"], "templates")
        lexicon = Lexicon.restore(arrays) if "lexicon.keys" in arrays else None
        kernel = Kernel.restore(arrays, width := int(fitted["width"]))
        self._reading = TokenFeatures(fitted["input"], templates, width, lexicon, kernel)
        require(isinstance(fitted["column"], str | None), "column")
        require(fitted["column"] not in self._reading.columns.values(), "column")
        kind = ChainModel if "links" in arrays else GreedyModel
        self._model, self._column = kind.restore(arrays, len(classes)), fitted["column"]
        self.classes_, self.scheme_, self.learner_ = classes, fitted["scheme"], fitted["learner"]
        self.n_iter_, self.objective_ = fitted["iterations"], fitted["objective"]
        self.duality_gap_, self._fixed = fitted["duality_gap"], self._feature_options()
        if fitted.get("segmenter"):  # Files before format 3 have none.
            self._segmenter = Segmenter.restore(fitted["segmenter"], arrays)


def check_tagger(given: Any) -> None:
    """For the argument `tagger`, which prepares a parser's input."""
    if not isinstance(given, Tagger):
        raise PartwiseError(f"tagger must be a Tagger, from fit or load; got {given!r:.60}")
