"""`Parser`: one `fit` for all, few or no trees."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np

from partwise.data.corpus import Corpus, Sentence, as_corpus, as_table
from partwise.data.model_file import require
from partwise.data.table import Table
from partwise.data.trees import NO_HEAD, head_column, heads_of
from partwise.estimators.base import Estimator
from partwise.estimators.parsing import inputs, transitions
from partwise.estimators.parsing.labeller import Labeller
from partwise.estimators.parsing.pins import check_pins, enforce_pins
from partwise.estimators.parsing.transitions import TransitionParser
from partwise.features.parser_templates import PAPER, RICH
from partwise.metrics.evaluation import evaluate
from partwise.runtime import progress
from partwise.runtime.arrays import Array
from partwise.runtime.errors import PartwiseError, check_choice

_FEATURES = {"paper": PAPER, "rich": RICH}

# With more known heads than this, word features gain more than raw text does.
_MOST_HEADS_FOR_RAW_TEXT = 1500


class Parser(Estimator):
    """A dependency parser that trains from whatever heads its sentences have.

    Parameters:
        learner: "auto" or "searn".
        features: "paper" (tags only), "rich" (also words, lemmas and morphology), or "auto".
        prior: "auto" or "none". Neither uses linguistic rules.
        iterations: Passes over the data. The default depends on the labels.
        beta: The share of Searn's policy that each new classifier takes, above 0 and at most 1.
        samples: Roll-outs for each action in a sentence without a tree.
        random_state: The seed. The same seed, data and settings give the same model.
        n_jobs: Threads; the default is all cores. Results do not depend on it.
        verbose: Report choices and progress on standard error.

    After `fit`, `learner_`, `features_`, `supervision_` and `n_iter_` say what was done.
    """

    def __init__(
        self,
        *,
        learner: str = "auto",
        features: str = "auto",
        prior: str = "auto",
        iterations: int | None = None,
        beta: float | None = None,
        samples: int = 1,
        random_state: int | None = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.learner = learner
        self.features = features
        self.prior = prior
        self.iterations = iterations
        self.beta = beta
        self.samples = samples
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(
        self,
        X: Iterable[Sentence],
        y: None = None,
        *,
        unlabeled: Iterable[Sentence] | None = None,
        dev: Iterable[Sentence] | None = None,
    ) -> Self:
        """Learn from `X`, whose sentences may have all, some or none of their heads.

        `unlabeled` is more tagged text, whose heads are ignored. With `dev`, training stops when
        the attachment score there has stopped rising, and the best iteration is kept.
        """
        if y is not None:
            raise PartwiseError("a parser reads its trees from X; pass raw text as unlabeled=")
        self._check_parameters()
        trees, raw = inputs.split_by_labels(as_table(X), as_table(unlabeled or []))
        with progress.shown(self.verbose):
            self._fit(trees, raw, None if dev is None else as_table(dev))
        return self

    def predict(self, X: Iterable[Sentence], *, keep: bool = False) -> Corpus:
        """The sentences with HEAD and DEPREL filled in, as one tree each.

        Heads already in `X` are ignored, unless `keep` pins them and their relations.
        """
        self._check_fitted()
        table = as_table(X)
        inputs.check_sentences(table)
        inputs.check_columns(table, self._roles)
        pins = heads_of(table) if keep else np.full(table.size, NO_HEAD)
        check_pins(table, pins)
        with progress.shown(self.verbose):
            heads = self._attacher.parse(table, self._roles, keep, self._threads())
            heads = enforce_pins(heads, pins, table)
            pinned = (pins != NO_HEAD) & table.columns["deprel"].known()
            relations = self._labeller.label(table, self._roles, heads, pinned, self._threads())
        return as_corpus(table.with_columns({"head": head_column(heads), "deprel": relations}))

    def score(self, X: Iterable[Sentence], y: None = None) -> float:
        """LAS on `X`, or UAS if either `X` or the training trees had no relations."""
        gold = as_corpus(as_table(X))
        scores = evaluate(gold, self.predict(gold))
        return float(scores["las" if "las" in scores and self._labeller.has_a_choice else "uas"])

    def _check_parameters(self) -> None:
        check_choice("learner", self.learner, ("auto", "searn"))
        check_choice("features", self.features, ("auto", *_FEATURES))
        check_choice("prior", self.prior, ("auto", "none"))
        self._check_whole_number("iterations", 1)
        self._check_whole_number("samples", 1)
        self._check_number("beta", 0, 1)
        self._seed(), self._threads()

    def _fit(self, trees: Table, raw: Table, dev: Table | None) -> None:
        if len(raw) and (heads_of(trees) != NO_HEAD).sum() > _MOST_HEADS_FOR_RAW_TEXT:
            progress.say("With this many trees raw text does not help, so it is left out.")
            raw = raw.take(np.arange(0))
        roles = inputs.choose_roles(trees, raw)
        if len(raw):
            inputs.check_raw_text(raw, trees, roles)
            raw = inputs.short_sample(raw)
        supervision = "semi-supervised" if len(trees) else "unsupervised"
        supervision = supervision if len(raw) else "supervised"
        features = self.features if self.features != "auto" else "paper" if len(raw) else "rich"
        templates = inputs.usable(_FEATURES[features], roles)
        if dev is not None:
            inputs.check_dev(dev, inputs.roles_for(templates, roles))
        progress.say(
            f"Training by {supervision} Searn with the {features} features, on "
            f"{len(trees):,} sentences with heads and {len(raw):,} without."
        )

        table = Table.concatenate([trees, raw])
        task = transitions.arc_eager_task(table, roles, templates)
        tags = table.columns[roles["tag"]].compact().codes.astype(np.int64)
        if not len(raw):
            recipe = transitions.supervised(task)
        else:
            recipe = (transitions.semi_supervised if len(trees) else transitions.unsupervised)(
                task, tags
            )

        def dev_score(attacher: TransitionParser) -> float:
            assert dev is not None
            gold = heads_of(dev)
            right = attacher.parse(dev, roles, False, self._threads()) == gold
            return float(right[gold != NO_HEAD].mean())

        seed = self._seed()
        given = {"iterations": self.iterations, "beta": self.beta, "samples": self.samples}
        settings = {name: value for name, value in given.items() if value is not None}
        attacher, iterations = recipe.train(
            templates,
            {**settings, "seed": seed, "n_jobs": self._threads()},
            None if dev is None else dev_score,
        )
        del task, recipe  # Their memory is freed before the labeller takes its own.
        self._labeller = Labeller.train(trees, roles, seed, self._threads())
        self._attacher = attacher
        self._roles = inputs.roles_for([*templates, *self._labeller.templates], roles)
        self.learner_, self.features_, self.supervision_ = "searn", features, supervision
        self.n_iter_ = iterations

    def _export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        attacher, attacher_arrays = self._attacher.export()
        labeller, labeller_arrays = self._labeller.export()
        fitted = {
            "learner": self.learner_,
            "features": self.features_,
            "supervision": self.supervision_,
            "iterations": self.n_iter_,
            "roles": self._roles,
            "transitions": attacher,
            "labeller": labeller,
        }
        return fitted, attacher_arrays | labeller_arrays

    def _restore(self, fitted: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
        self._attacher = TransitionParser.restore(fitted["transitions"], arrays)
        self._labeller = Labeller.restore(fitted["labeller"], arrays)
        self._roles = dict(fitted["roles"])
        require(set(self._roles.values()) <= set(inputs.INPUT_COLUMNS), "columns")
        self.learner_, self.features_ = fitted["learner"], fitted["features"]
        self.supervision_, self.n_iter_ = fitted["supervision"], fitted["iterations"]
        self.predict([])  # This compiles the templates, and so checks them.
