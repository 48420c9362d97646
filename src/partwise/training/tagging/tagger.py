"""Training a tagger by its plan."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from partwise.data.chunks import chunks_of
from partwise.data.column_contents import input_columns
from partwise.data.corpus import Corpus, as_corpus, is_corpus, listed
from partwise.data.duplicates import texts_of, usable_as_dev
from partwise.data.label_checks import (
    NothingToLearnError,
    check_has_outside,
    check_something_to_learn,
    check_usual_column,
)
from partwise.data.labels import label_column
from partwise.data.name_lists import names_in
from partwise.data.running_text import cut_again
from partwise.data.table import Table
from partwise.data.text_words import LabelledWords
from partwise.features.gazetteer import Gazetteer
from partwise.features.kernels import Kernel
from partwise.features.tagger_templates import WORD_CLASSES
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError, warn
from partwise.stages.record import Record, Trained
from partwise.stages.segmenter import Segmenter
from partwise.stages.tagging.inputs import WORDS, Sequences, TokenFeatures
from partwise.stages.tagging.labels import gold_of, labels_to_learn, score_of
from partwise.stages.tagging.stage import TaggerStage
from partwise.stages.tagging.target import Target
from partwise.training import thresholds
from partwise.training.options import dev_pair
from partwise.training.tagging.fitter import Fitter, with_classes_if_they_help
from partwise.training.tagging.held_out import Fit, HeldOut
from partwise.training.tagging.plan import TaggerOptions, plan_tagger
from partwise.training.tagging.raw_text import RawText
from partwise.training.tagging.segmenter import (
    train_column_segmenter,
    train_span_segmenter,
    train_word_segmenter,
)
from partwise.training.tagging.spread import CorpusFiles, SpreadCorpus
from partwise.training.tagging.strongest import strongest_of
from partwise.training.tagging.supervision import Supervision, checked_weights
from partwise.training.tagging.texts import labelled_texts, raw_sentences


class TaggerData(NamedTuple):
    """The arguments of `fit`, as the user gave them."""

    X: Any
    y: Any = None
    sample_weight: Any = None
    unlabeled: Any = None
    dictionary: Any = None
    dev: Any = None
    gazetteer: Any = None


def train_tagger(
    options: TaggerOptions, data: TaggerData, earlier: Trained | None = None, one_pass: bool = False
) -> Trained:
    """Training goes on from any `earlier` weights, and keeps their features and segmenter."""
    whole = None
    if isinstance(data.X, CorpusFiles):
        whole = SpreadCorpus.of(data.X, options.column, options.alternatives, data.dictionary)
        data = data._replace(X=as_corpus(whole.sample()))
    given, column, segmenter = gathered(options, data, earlier)
    given = given.as_sample_of(whole) if whole else given
    return tagger_for(options, given, column, data.dev, earlier, one_pass)[0]._replace(
        segmenter=segmenter
    )


def tagger_for(
    options: TaggerOptions,
    given: Supervision,
    column: str | None,
    dev: Any = None,
    earlier: Trained | None = None,
    one_pass: bool = False,
    when_planned: Callable[[Fit], None] | None = None,
) -> tuple[Trained, Fit]:
    """The tagger, and a function that trains one like it on other sentences, in half the time.

    Without dev data that function is known before training, when `when_planned` gets it.
    """
    stage: TaggerStage | None = earlier.stage if earlier else None
    plan = plan_tagger(options, given, column, stage, dev is not None)
    if not (earlier or one_pass):
        check_something_to_learn(plan.classes, given.inputs[0].name)
    if earlier and {plan.learner, earlier.record.fitted["learner"]} & {"em", "searn"}:
        raise PartwiseError("em and searn cannot continue earlier training; use crf, or fit anew")
    raw, features = RawText(given, options.seed), plan.features
    if plan.induces_classes:
        features = replace(features, lexicon=raw.lexicon(features.columns))
    if not earlier:
        matrices = [] if options.kernel == "linear" else features.matrices_of(given.sample, True)
        features = replace(features, kernel=Kernel.of(vars(options), matrices, options.seed))
    fitter = Fitter(replace(plan, features=features), column, raw, options.seed)
    raw_size, held_out = given.raw_size, None
    given = given if plan.trains_on_raw_text else given.without_raw_input()
    can_hold_out = fitter.can_hold_out and len(given.inputs) == 1 and not (earlier or one_pass)
    has_much_text = options.templates is not None or set(WORD_CLASSES) <= set(features.templates)
    if plan.induces_classes and has_much_text and raw_size and not plan.trains_on_raw_text:
        is_optional = can_hold_out and options.templates is None
        fitter, held_out = with_classes_if_they_help(fitter, given, raw_size, is_optional)

    least, most = thresholds.RAW_WORDS_TO_LABEL if fitter.plan.self_trains else (0, 0)
    if most:
        plan.decisions.take("self-training", True, "there are few entities, and much raw text")

    def quick(passes: int | None) -> Fit:
        return fitter.fit if most or not passes else fitter.with_iterations(-(-passes // 2)).fit

    if when_planned:
        when_planned(quick(plan.trainer.iterations))

    dev_score = dev is not None and partial(_dev_scorer, dev, given, options)
    stage, result, iterations = replace(fitter, raw_words=most).train(
        given, stage, dev_score or None, one_pass
    )
    if dev is not None and not most:
        fitter = fitter.with_iterations(iterations)
    if can_hold_out:
        has_spans = chunks_of(tuple(plan.classes)).are_chunks
        if not held_out or dev is not None or has_spans:
            fit, are_few = replace(fitter, raw_words=least).fit, has_spans and given.are_entities
            held_out = HeldOut.of(given, fit, are_few, _lists_every_name(given, features))
        stage = replace(stage, temperatures=held_out.temperatures() or stage.temperatures)
        stage = replace(stage, span_temperature=held_out.span_temperature() if has_spans else None)
        plan.decisions.take_temperatures(stage.temperatures, len(held_out.is_right))
    objective, gap = result[1:] if result else (None, None)
    if gap is not None:
        progress.say(f"Objective {objective:.6g}, duality gap {gap:.3g}.")
    fitted = {
        "learner": plan.learner,
        "n_iter": iterations,
        "objective": objective,
        "duality_gap": gap,
    }
    # Naming features would cost a small batch of `partial_fit` more than its training does.
    named = {} if one_pass else strongest_of(stage, given.sample)
    sizes = given.sizes | {"words of raw text": raw_size * fitter.uses_raw_text}
    return Trained(stage, Record(fitted, sizes, named, plan.decisions)), quick(iterations)


def _lists_every_name(given: Supervision, features: TokenFeatures) -> bool:
    """Whether the gazetteer has nearly all the labelled names. If so, it was probably made from the
    labelled sentences, and new text will have names that it lacks. Confidences are calibrated for
    those.
    """
    if not features.gazetteer:
        return False
    in_names = given.labels.known() & (given.labels.single(["O"]) < 0)
    is_listed = features.gazetteer.columns(given.text)["listed"].codes > 0
    return bool(is_listed[in_names].sum() > 0.97 * in_names.sum())


def gathered(
    options: TaggerOptions, data: TaggerData, earlier: Trained | None
) -> tuple[Supervision, str | None, Segmenter | None]:
    """What there is to learn from, the column that holds the labels, and how words are cut."""
    language, segmenter = options.language or "en", earlier.segmenter if earlier else None
    X, y, weights = listed(data.X), listed(data.y), data.sample_weight
    if texts := labelled_texts(X, y, language, "X"):
        X, y, weights = _entities_to_learn(texts, len(X), options, weights, bool(earlier))
        segmenter = (
            segmenter if earlier or not texts.cuts_words else train_span_segmenter(texts.written)
        )
    inputs = [first := Sequences.of(X, "X")]
    if not (texts or earlier):
        segmenter = _segmenter_for(first)
    if data.unlabeled is not None:
        raw = raw_sentences(listed(data.unlabeled), language, segmenter)
        inputs.append(Sequences.of(raw, "unlabeled"))
    if (sample := next((each for each in inputs if each.size), None)) is None:
        raise PartwiseError(f"{first.name}: there are no sentences to train on")
    column = label_column(sample.table, options.column) if sample.is_corpus else None
    if earlier:
        stage = earlier.stage
        column = stage.target.checked(first.table, True) if first.is_corpus else stage.column
    elif column and options.column is options.n_classes is data.dictionary is None:
        check_usual_column(first.table, column)
    labels = labels_to_learn(first, y, column, options.alternatives)
    if first.is_corpus and column in first.table.columns and not (texts or first.table.is_conllu):
        _report_columns(first.table, str(column), options.templates is None)
    if not (first.size or earlier):
        segmenter = train_word_segmenter(sample.table)
    if len(inputs) > 1 and inputs[1].is_corpus:
        inputs[1] = Sequences.of_table(cut_again(inputs[1].table, segmenter))
    given = Supervision.of(inputs, labels, weights)
    if data.dictionary is not None:
        given = given.with_dictionary(data.dictionary)
    if data.gazetteer is not None:
        given = replace(given, gazetteer=Gazetteer.of(names_in(data.gazetteer)))
    if first.is_corpus:
        check_has_outside(given.labels, first.table, earlier.stage.classes if earlier else ())
    return given, column, segmenter


def _segmenter_for(given: Sequences) -> Segmenter | None:
    if given.table.is_conllu or given.kind != WORDS:
        return train_word_segmenter(given.table)
    return train_column_segmenter(given.table)


def _entities_to_learn(
    texts: LabelledWords, count: int, options: TaggerOptions, weights: Any, may_be_none: bool
) -> tuple[Corpus, None, Any]:
    """As `X`, `y` and `sample_weight`. Each sentence has the weight of its text."""
    table = texts.table
    if options.column is not None or options.alternatives:
        raise PartwiseError(f"{table.name} has entities by offsets, and no columns to choose from")
    if not (may_be_none or options.n_classes or set(table.columns["column2"].values) - {"O", "_"}):
        raise NothingToLearnError(
            f"{table.name}: these documents have no entities to learn from; give them some, such "
            'as "label": [[0, 3, "PER"]], or for labels of whole texts, train a classifier'
        )
    return as_corpus(table), None, checked_weights(weights, count)[texts.owners]


def _report_columns(table: Table, column: str, reads_all: bool) -> None:
    """A column file is read by guesswork, which its user should be able to check."""
    words, labels = (
        f"{table.title_of(name)} ({' '.join(table.columns[name].strings(0, 3)):.50} …)"
        for name in ("form", column)
    )
    progress.say(f"The words are in {words}, and the labels in {labels}.")
    between = input_columns(table, column)
    cells = table.columns[column]
    if between and reads_all:
        progress.say(f"It also reads {', '.join(map(table.title_of, between))}.")
    if table.style.is_json and all(each.isdigit() or each == "_" for each in cells.values):
        warn(
            f"{table.name}: the tags are numbers, so they mark no entities; to find entities, "
            "export the tags' names, such as B-PER"
        )
    informative = cells.known() & (cells.indices_in(["O"]) < 0)
    for name in between:
        if informative.sum() >= 20 and cells.equal(table.columns[name])[informative].mean() > 0.95:
            warn(
                f"{table.name}: {table.title_of(name)} is read as input, and holds almost the same "
                "labels; unless new text will have it too, remove it, or scores will be too high"
            )


def _dev_scorer(
    dev: Any, training: Supervision, options: TaggerOptions, target: Target
) -> Callable[[TaggerStage], float]:
    X, y = dev_pair(tuple(dev) if isinstance(dev := listed(dev), list) else dev)
    if texts := labelled_texts(X, y, options.language or "en", "dev"):
        X, y = as_corpus(texts.table), None
    if y is None and not is_corpus(X):
        raise PartwiseError("dev must be a corpus, or a pair (X, y)")
    given = Sequences.of(X, "dev")
    column = "column2" if texts else target.checked(given.table) if given.is_corpus else None
    gold = gold_of(given, y, column, options.alternatives)
    if not (is_known := gold.single(gold.classes()) >= 0).any():
        raise PartwiseError(f"{given.name}: the dev data has no labels to score against")
    if given.kind == WORDS and training.has_words:
        seen = texts_of(training.text.take(np.flatnonzero(training.labelled)))
        words = given.table.words_alone()
        usable = usable_as_dev(texts_of(words), seen, words.per_sentence(is_known) > 0)
        gold = gold.only(words.per_token(usable))
    extract = target.features.extractor(given)
    return lambda stage: score_of(gold, stage.decoder_of(given, extract), given, True)
