"""Carrying out a tagger's plan, on all its sentences or on some."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

import numpy as np

from partwise.data.labels import TokenLabels
from partwise.data.table import Column, Table
from partwise.features.tagger_templates import CAPITAL_COUNTS, WORD_CLASSES
from partwise.learners.crf import BatchCrf, OnlineCrf
from partwise.learners.result import Result
from partwise.linear.shrinking import NEGLIGIBLE_WEIGHT
from partwise.runtime import progress
from partwise.stages.tagging.chain_model import ChainModel
from partwise.stages.tagging.inputs import Sequences, TokenFeatures
from partwise.stages.tagging.joint_labels import AND
from partwise.stages.tagging.stage import Model, TaggerStage
from partwise.stages.tagging.states import states_of
from partwise.stages.tagging.target import Target
from partwise.training import thresholds
from partwise.training.held_out import aside
from partwise.training.tagging.chain import train_chain
from partwise.training.tagging.factored import Factored
from partwise.training.tagging.greedy import Greedy
from partwise.training.tagging.held_out import Fit, HeldOut
from partwise.training.tagging.hmm import train_hmm
from partwise.training.tagging.plan import (
    Generative,
    TaggerOptions,
    TaggerPlan,
    Trainer,
    plan_tagger,
)
from partwise.training.tagging.problem import TrainingData
from partwise.training.tagging.raw_text import RawText
from partwise.training.tagging.rewriter import Rewriting
from partwise.training.tagging.supervision import Supervision

# Given what the tagger will write, a function that scores one on dev data.
DevScorer = Callable[[Target], Callable[[TaggerStage], float]]


@dataclass(frozen=True)
class Fitter:
    """The plan's features have their word classes and kernel by now. Self-training labels so many
    `raw_words`.
    """

    plan: TaggerPlan
    column: str | None
    raw: RawText
    seed: int
    raw_words: int = 0

    @property
    def can_hold_out(self) -> bool:
        """Users choose L-BFGS for CRFsuite's model and probabilities, so it is not calibrated."""
        return not isinstance(self.plan.trainer, Greedy | Generative | BatchCrf)

    @property
    def uses_raw_text(self) -> bool:
        plan = self.plan
        return (
            plan.trains_on_raw_text or plan.induces_classes or isinstance(plan.trainer, Rewriting)
        )

    def with_iterations(self, iterations: int) -> "Fitter":
        trainer = replace(self.plan.trainer, iterations=max(iterations, 1))
        return replace(self, plan=replace(self.plan, trainer=trainer))

    def fit(self, given: Supervision) -> TaggerStage:
        return self.train(given)[0]

    def train(
        self,
        given: Supervision,
        earlier: TaggerStage | None = None,
        dev_scorer: DevScorer | None = None,
        one_pass: bool = False,
    ) -> tuple[TaggerStage, Result | None, int]:
        """The tagger, what its learner reported, and its iterations."""
        plan, trainer, whole = self.plan, self.plan.trainer, given.whole
        sentences = whole.sentences if whole else len(given.offsets) - 1
        staged = partial(self._staged, earlier)
        if self.raw_words:
            given = self._with_raw_text_labelled(given)
            trainer = replace(trainer, iterations=thresholds.STUDENT_PASSES)

        def dev_score(keys: Any) -> Callable[[Model], float] | None:
            score = dev_scorer and dev_scorer(
                Target(self.column, plan.features, plan.classes, keys)
            )
            return (lambda model: score(staged(model))) if score else None

        if isinstance(trainer, Rewriting):
            lemmas = Column(
                given.labels.codes, [str(min(c, default="")) for c in given.labels.choices]
            )
            known = np.flatnonzero(given.labels.known() & given.text.per_token(given.labelled))
            progress.say("Learning edit scripts for the lemmas.")
            rewriter, iterations = trainer.train(
                given.sample.table,
                lemmas,
                known,
                plan.features,
                self.raw.words,
                self.seed,
                dev_score(()),
                cast(Any, earlier and earlier.model),
            )
            return staged(rewriter), None, iterations
        make = partial(_training_data, plan, not self.raw_words)
        data = make(given)
        data = whole.training_data(data, make, plan.trains_on_raw_text) if whole else data
        score = dev_score(data.keys)
        progress.say(
            f"Training by {plan.learner} on {sentences:,} sentences, with "
            f"{len(plan.classes):,} labels{f' in {plan.scheme}' if plan.scheme else ''} and "
            f"{len(data.keys):,} features."
        )
        model, result, iterations = self._train(trainer, data, earlier, score, one_pass)
        if isinstance(model, ChainModel) and not one_pass:
            online = isinstance(trainer, OnlineCrf) and not len(data.values)
            model = model.pruned(NEGLIGIBLE_WEIGHT if online else 0.0)
        return staged(model), result, iterations

    def _staged(self, earlier: TaggerStage | None, model: Model) -> TaggerStage:
        plan, ones = self.plan, [1.0] * len((self.column or "").split(AND))
        classes = plan.classes or list(dict.fromkeys(map(str, cast(Any, model).edits)))
        temperatures = earlier.temperatures if earlier else ones
        stage = TaggerStage(model, plan.features, classes, plan.scheme, self.column, temperatures)
        for_spans = earlier.span_temperature if earlier else None
        return replace(stage, span_temperature=for_spans, marks_ends=plan.marks_ends)

    def _with_raw_text_labelled(self, given: Supervision) -> Supervision:
        from partwise.training.tagging.self_training import with_raw_text_labelled  # SciPy is slow.

        def fit(features: TokenFeatures) -> TaggerStage:
            return replace(self, plan=replace(self.plan, features=features), raw_words=0).fit(given)

        raw, features = self.raw.sample(self.raw_words), self.plan.features
        progress.say(f"Labelling {raw.size:,} words of the raw text, to learn from those too.")
        own = given.with_optional_hidden_too() if features.optional else given
        with aside():
            return with_raw_text_labelled(own, raw, features, self.raw.neighbour_vectors, fit)

    def _train(
        self,
        trainer: Trainer,
        data: TrainingData,
        earlier: TaggerStage | None,
        score: Callable[[Model], float] | None,
        one_pass: bool,
    ) -> tuple[Model, Result | None, int]:
        raw, seed = self.raw if self.raw.exists else None, self.seed
        if isinstance(trainer, Greedy):
            greedy, iterations = trainer.train(data, raw.symbols() if raw else None, seed, score)
            return greedy, None, iterations
        if isinstance(trainer, Generative):
            from_classes = raw and trainer.init == "classes" and not len(data.informative())
            start = raw.classes(len(data.classes)) if raw and from_classes else None
            # From word classes, more passes raise the likelihood but lower many-to-one accuracy.
            iterations = trainer.iterations or (30 if start is None else 2)
            return train_hmm(data, iterations, start, seed, score)
        model: Any = earlier and earlier.model
        if isinstance(trainer, Factored):
            model, iterations = trainer.train(data, model, seed, score, one_pass)
            return model, None, iterations
        model = earlier and model.relabelled(earlier.states.names, data.classes)
        return train_chain(data, cast(Any, trainer), model, seed, score)


def _training_data(plan: TaggerPlan, hides_optional: bool, given: Supervision) -> TrainingData:
    classes = plan.classes
    if (
        hides_optional
        and plan.features.optional
        and not isinstance(plan.trainer, Greedy | Generative)
    ):
        given = given.with_optional_hidden_too()
    if plan.marks_ends:
        states = states_of(tuple(classes), plan.scheme, True)
        given = replace(given, labels=states.known(given.labels, classes, given.offsets))
        classes = states.names
    return TrainingData.of(given, plan.features, classes, isinstance(plan.trainer, BatchCrf))


def with_classes_if_they_help(
    fitter: Fitter, given: Supervision, raw_size: int, is_optional: bool
) -> tuple[Fitter, HeldOut | None]:
    """Word classes from little text do harm in some languages, so held-out sentences judge them."""
    plan, safe = fitter.plan, thresholds.WORDS_FOR_SAFE_CLASSES
    if raw_size >= safe or not is_optional:
        plan.decisions.take("raw text", True, f"its {raw_size:,} words give word classes")
        return fitter, None
    templates = [
        each for each in plan.features.templates if each not in WORD_CLASSES + CAPITAL_COUNTS
    ]
    features = replace(plan.features, templates=templates, lexicon=None)
    plain = replace(
        fitter, plan=replace(plan, features=features, induces_classes=False, self_trains=False)
    )
    ours, theirs = (HeldOut.of(given, each.fit) for each in (fitter, plain))
    gains = ours.is_right.astype(np.int64) - theirs.is_right
    # A gain or a loss counts if it exceeds its standard error.
    least = np.sqrt(abs(gains).sum()) * (
        1 if raw_size < thresholds.WORDS_FOR_LIKELY_CLASSES else -1
    )
    helps = bool(gains.sum() > least) or not gains.any()
    doubt = ", which may be chance" * bool(gains.sum() > 0 and not helps)
    reason = (
        f"word classes from its {raw_size:,} words change the accuracy on {len(gains):,} held-out "
        f"words by {100 * gains.sum() / max(len(gains), 1):+.1f} points{doubt}; they help most "
        f"from {safe:,} words on, so add {safe - raw_size:,}"
    )
    if not plan.decisions.take("raw text", helps, reason):
        progress.say(f"The linear tagger leaves out the raw text: {reason}.")
    return (fitter, ours) if helps else (plain, theirs)


def fit_like(tagger: TaggerStage, table: Table, column: str, seed: int) -> tuple[Supervision, Fit]:
    """A column's labels, and a function that trains a default tagger with this one's features."""
    given = Supervision.of([Sequences.of_table(table)], TokenLabels.of_table(table, column), None)
    plan = replace(
        plan_tagger(TaggerOptions(), given, column, None, False), features=tagger.features
    )
    return given, Fitter(plan, column, RawText(given, seed), seed).fit
