"""How a tagger will be trained, given its options and what there is to learn from."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

from partwise.data.chunks import Chunks
from partwise.data.column_contents import input_columns
from partwise.data.conllu import COLUMNS
from partwise.data.prose import language_code
from partwise.data.values import Label
from partwise.features.gazetteer import GAZETTEER_COLUMNS
from partwise.features.lexicon import LEXICON_COLUMNS
from partwise.features.tagger_templates import (
    CAPITAL_COUNTS,
    GAZETTEER,
    LEMMAS,
    SOME_WORD_CLASSES,
    WORD_CLASSES,
    default_templates,
)
from partwise.learners.crf import BatchCrf, OnlineCrf
from partwise.learners.learner import Learner
from partwise.runtime import progress
from partwise.runtime.arrays import first_items
from partwise.runtime.errors import PartwiseError, check_choice, check_count, check_number, warn
from partwise.search.recipes import CLASSIFIERS
from partwise.stages.tagging.decoding import with_unseen
from partwise.stages.tagging.factored_model import FactoredModel
from partwise.stages.tagging.inputs import ARRAYS, WORDS, TokenFeatures, listed_templates
from partwise.stages.tagging.joint_labels import AND
from partwise.stages.tagging.rewriter import Rewriter
from partwise.stages.tagging.stage import MOST_FACTORED_LABELS, MOST_LABELS, TaggerStage
from partwise.training import thresholds
from partwise.training.options import MARGIN_LEARNERS, DecisionLog, KernelOptions, warn_of_unread
from partwise.training.tagging.factored import Factored
from partwise.training.tagging.greedy import Greedy
from partwise.training.tagging.rewriter import Rewriting
from partwise.training.tagging.supervision import Supervision

_LEAST_LISTED = 5
# With larger steps, the seed alone moves F1 on many entities by two points.
_ENTITY_RATE = 0.2


@dataclass(frozen=True)
class Generative:
    iterations: int | None = None
    init: str = "classes"


Trainer = Learner | Greedy | Generative | Factored | Rewriting

LEARNERS: dict[str, Trainer] = {
    "crf": OnlineCrf(rate=0.4, cost=3.0),
    **MARGIN_LEARNERS,
    "searn": Greedy(),
    "em": Generative(),
}


@dataclass(frozen=True)
class TaggerOptions(KernelOptions):
    learners = LEARNERS

    solver: str = "auto"
    l1: float | None = None
    l2: float | None = None
    templates: str | Sequence[str] | None = None
    column: str | int | None = None
    alternatives: bool = False
    n_classes: int | None = None
    init: str | None = None
    classifier: str | None = None
    encoder: str | os.PathLike[str] | None = None
    language: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("solver", self.solver, ("auto", "adagrad", "lbfgs"))
        check_choice("init", self.init, (None, "classes", "random"))
        check_choice("classifier", self.classifier, (None, *CLASSIFIERS))
        language_code(self.language or "en")
        if self.n_classes is not None:
            check_count("n_classes", self.n_classes)
            check_number("n_classes", self.n_classes, 0, MOST_LABELS)
        for name, value in self.given("l1", "l2").items():
            check_number(name, value, 0, 1e6, inclusive=True)
        if self.templates is not None:
            _ = TokenFeatures(WORDS, listed_templates(self.templates)).columns  # It compiles them.


@dataclass(frozen=True)
class TaggerPlan:
    """New `features` still lack any word classes and kernel, which are fitted in training."""

    learner: str
    trainer: Trainer
    classes: list[Label]
    scheme: str | None
    features: TokenFeatures
    induces_classes: bool
    trains_on_raw_text: bool
    decisions: DecisionLog
    self_trains: bool = False
    marks_ends: bool = False


def plan_tagger(
    options: TaggerOptions,
    given: Supervision,
    column: str | None,
    earlier: TaggerStage | None,
    has_dev: bool,
) -> TaggerPlan:
    decisions, has_labels = DecisionLog(), bool(given.labelled.any())
    default, reason = ("crf", "there are labels") if has_labels else ("em", "there are no labels")
    name = decisions.choose("learner", options.learner, default, reason)
    tokens = 0 if has_dev else given.effective_size
    if earlier and isinstance(earlier.model, Rewriter):
        raise PartwiseError("a tagger of lemmas cannot continue earlier training; fit anew")
    if given.gazetteer and (column == "lemma" or name == "em" or not given.has_words):
        raise PartwiseError(
            "a gazetteer needs words as input, and cannot be used for lemmas or with the learner em"
        )
    if column == "lemma" and has_labels and _is_default(options) and not earlier:
        return _plan_lemmas(options, given, decisions)
    classes = _classes(given, column, name, options.n_classes)
    if earlier:
        classes, features = given.labels.classes(earlier.classes), earlier.features
        if is_factored := isinstance(earlier.model, FactoredModel):
            classes = list(with_unseen(earlier.classes, given.labels))
    else:
        features = _features(options, given, column, name == "em", decisions)
        is_factored = has_labels and _suits_factors(options, classes, column)
    features = _with_gazetteer(features, given, bool(earlier))
    if is_factored:
        trainer: Trainer = _factored(options, len(classes), decisions)
    else:
        trainer = _trainer(options, name, tokens, decisions)
    if len(classes) > (most := MOST_FACTORED_LABELS if is_factored else MOST_LABELS):
        raise PartwiseError(
            f"{given.inputs[0].name}: there are {len(classes):,} different labels, and a tagger "
            f"takes at most {most:,}; check that the label column is the right one"
        )
    names_classes = not features.columns.keys().isdisjoint(LEXICON_COLUMNS)
    induces = names_classes and given.has_words and not earlier
    on_raw_text = name == "em" or (name == "searn" and given.has_words and given.raw_size > 0)
    amount = f"{given.raw_size:,} raw words, and word classes need {_raw_words_needed(given):,}"
    if given.raw_size and on_raw_text:
        decisions.take("raw text", True, f"{name} learns from it")
    elif given.raw_size and len(given.inputs) > 1 and not induces:
        is_little = given.has_words and given.raw_size < _raw_words_needed(given)
        reason = f"there are {amount}" if is_little else "only new default features of words use it"
        decisions.take("raw text", False, reason)
        progress.say(f"The linear tagger leaves out the raw text: {reason}.")
    trained_on = given if on_raw_text else given.without_raw_input()
    opens = first_items(trained_on.offsets)
    single = trained_on.labels.single(classes)
    if scheme := None if is_factored else Chunks(classes).scheme_of(single, opens):
        decisions.take("scheme", scheme, "it matches the order of the labels best")
    plan = TaggerPlan(name, trainer, classes, scheme, features, induces, on_raw_text, decisions)
    is_free = _is_default(options) and not options.given("templates", "iterations")
    most = min(
        thresholds.WORDS_FOR_ENTITY_TEACHERS, given.raw_size // thresholds.RAW_RATIO_FOR_TEACHERS
    )
    is_few = given.offsets[-1] - given.raw_size <= most
    has_text = induces and given.raw_size >= thresholds.RAW_WORDS_TO_LABEL[0]
    has_names = bool(scheme) and given.are_entities
    if earlier and earlier.marks_ends:
        return replace(plan, scheme=earlier.scheme, marks_ends=True)
    is_large = given.labels.known().sum() >= thresholds.WORDS_FOR_MANY_ENTITIES and not earlier
    is_own = features.kind == WORDS and column not in COLUMNS and isinstance(trainer, OnlineCrf)
    if has_names and is_large and is_own and scheme == "IOB2" and options.learner == "auto":
        decisions.take("states", "BIOES", "there are enough entities to learn how they end")
        return replace(
            plan, trainer=replace(cast(OnlineCrf, trainer), rate=_ENTITY_RATE), marks_ends=True
        )
    return replace(plan, self_trains=bool(is_free and is_few and has_text and has_names))


def _with_gazetteer(
    features: TokenFeatures, given: Supervision, has_weights: bool
) -> TokenFeatures:
    is_read = not features.columns.keys().isdisjoint(GAZETTEER_COLUMNS)
    if not (gazetteer := given.gazetteer):
        if is_read and not features.gazetteer:
            raise PartwiseError("a template reads a gazetteer; give one, as with --gazetteer")
        return features
    if has_weights and not is_read:
        raise PartwiseError("this tagger was trained without a gazetteer; to add one, fit anew")
    is_listed = gazetteer.columns(given.text)["listed"].codes > 0
    if (count := int((is_listed & given.labels.known()).sum())) < _LEAST_LISTED:
        warn(
            f"only {count} labelled words are in names of the gazetteer, so the tagger can hardly "
            "learn what a match means; label some sentences that have its names"
        )
    return replace(
        features,
        templates=[*features.templates, *(() if is_read else GAZETTEER)],
        gazetteer=gazetteer,
        optional=list(dict.fromkeys([*features.optional, *GAZETTEER_COLUMNS])),
    )


def _is_default(options: TaggerOptions) -> bool:
    """Whether nothing was asked for that only the exact chain has."""
    asked = options.given("l1", "l2", "shards", "scheduler")
    return options.learner == options.solver == "auto" and not asked


def _suits_factors(options: TaggerOptions, classes: Sequence[Label], column: str | None) -> bool:
    """Whether to factor the labels. Many labels are likely to be morphology only in a corpus, and
    above all in its XPOS or FEATS.
    """
    if column is None or AND in column:
        return column is not None
    most = MOST_LABELS if column not in ("xpos", "feats") else MOST_FACTORED_LABELS
    are_many = thresholds.LABELS_TO_FACTOR < len(classes) <= most
    are_chunks = "O" in classes or Chunks(classes).are_chunks
    return are_many and _is_default(options) and (column in ("xpos", "feats") or not are_chunks)


def _factored(options: TaggerOptions, labels: int, decisions: DecisionLog) -> Factored:
    if not _is_default(options):
        raise PartwiseError(
            "this tagger has factored labels, so only the learner auto can train it further"
        )
    decisions.take("factored labels", True, f"there are {labels:,}, and they share their parts")
    return options.configured("crf", Factored(), "init", "classifier", "beta")


def _plan_lemmas(options: TaggerOptions, given: Supervision, decisions: DecisionLog) -> TaggerPlan:
    decisions.take("labels", "edit scripts", "a lemma is made from its word")
    trainer = options.configured("crf", Rewriting(), "init", "classifier", "beta", "n_classes")
    features = TokenFeatures(WORDS, listed_templates(options.templates or LEMMAS))
    if "lemma" in features.columns:
        raise PartwiseError("a template reads lemma, which holds the labels to predict")
    if given.raw_size:
        decisions.take("raw text", True, "a lemma is likelier if it occurs there as a word")
    induces = not features.columns.keys().isdisjoint(LEXICON_COLUMNS)
    return TaggerPlan("crf", trainer, [], None, features, induces, False, decisions)


def _raw_words_needed(given: Supervision) -> int:
    labelled = int(given.offsets[-1]) - given.raw_size
    return max(thresholds.WORDS_FOR_CLASSES, thresholds.RAW_RATIO_FOR_CLASSES * labelled)


def default_crf(tokens: int) -> Learner:
    least, most = thresholds.TAGGER_PASSES
    passes = min(max(thresholds.TAGGER_STEPS // (tokens + 1), least), most)
    return cast(Learner, replace(LEARNERS["crf"], iterations=passes))


def _trainer(options: TaggerOptions, name: str, tokens: int, decisions: DecisionLog) -> Trainer:
    usual = LEARNERS[name]
    if name == "crf":
        penalised = bool(options.given("l1", "l2"))
        default, reason = (
            ("lbfgs", "a penalty was given")
            if penalised
            else ("adagrad", "it is quicker than lbfgs")
        )
        is_batch = decisions.choose("solver", options.solver, default, reason) == "lbfgs"
        usual = BatchCrf() if is_batch else default_crf(tokens)
        if not is_batch:
            reason = "smaller corpora get more" if tokens else "dev data may end them sooner"
            decisions.choose("iterations", options.iterations, usual.iterations, reason)
    trainer = options.configured(name, usual, "l1", "l2", "init", "classifier", "beta")
    is_online, is_batch = (
        isinstance(trainer, Learner) and trainer.is_online,
        isinstance(trainer, BatchCrf),
    )
    if not is_online:
        warn_of_unread(options.given("shards"), f"{name} by lbfgs" if is_batch else name)
    if options.scheduler is not None and not (is_online or is_batch or name == "em"):
        raise PartwiseError(f"the learner {name} does not run on a cluster; use crf, or threads")
    return trainer


def _classes(
    given: Supervision, column: str | None, learner: str, n_classes: int | None
) -> list[Label]:
    if given.labelled.any():
        if n_classes is not None:
            warn("n_classes has no effect where there are labels")
        return given.labels.classes()
    if n_classes is None or not (learner == "em" or (learner == "searn" and given.has_words)):
        raise PartwiseError(
            f"{given.inputs[0].name}: there are no labels{f' in {column}' if column else ''}; "
            "give some, or induce classes with the learner auto and --classes (n_classes=)"
        )
    return [f"C{number + 1}" for number in range(n_classes)]


def _features(
    options: TaggerOptions,
    given: Supervision,
    column: str | None,
    generative: bool,
    decisions: DecisionLog,
) -> TokenFeatures:
    """How to read input like this, whose labels stand in `column`."""
    sample = given.sample
    if sample.kind != ARRAYS and options.kernel != "linear":
        raise PartwiseError(f"a kernel applies to arrays, and {sample.name} holds {sample.kind}")
    if sample.kind != WORDS:
        if options.templates is not None:
            raise PartwiseError(f"templates apply to words, and {sample.name} holds {sample.kind}")
        return TokenFeatures(str(sample.kind), width=sample.width if sample.kind == ARRAYS else 0)
    if options.templates is not None:
        features = TokenFeatures(WORDS, listed_templates(options.templates))
        if column in features.columns.values():
            raise PartwiseError(f"a template reads {column}, which holds the labels to predict")
        return features
    columns = input_columns(sample.table, column)
    entities = given.are_entities
    templates = default_templates(columns, generative, entities)
    if not generative:
        kind, share = ("for entities", "most") if entities else ("general", "at most half of the")
        decisions.take("templates", kind, f"{share} tokens have the label O")
        is_large = entities and given.offsets[-1] >= thresholds.WORDS_FOR_MANY_ENTITIES
        if given.has_words and given.raw_size >= _raw_words_needed(given):
            templates += WORD_CLASSES + CAPITAL_COUNTS * entities
        elif given.has_words and is_large:
            templates += SOME_WORD_CLASSES
    # Entities are asked for in plain text, which has no other columns.
    is_optional = entities and options.learner in ("auto", "crf", *MARGIN_LEARNERS)
    is_optional &= not generative and options.solver != "lbfgs" and not options.given("l1", "l2")
    return TokenFeatures(WORDS, templates, optional=columns * is_optional)
