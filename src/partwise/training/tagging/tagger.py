"""Training a tagger by its plan."""

from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile
from typing import Any, NamedTuple, cast

import numpy as np

from partwise.data.corpus import is_corpus, listed
from partwise.data.duplicates import texts_of, usable_as_dev
from partwise.data.label_checks import (
    check_chunk_labels,
    check_has_outside,
    check_no_filler,
    check_something_to_learn,
)
from partwise.data.labels import label_column
from partwise.data.running_text import cut_again
from partwise.data.table import Table
from partwise.features.kernels import Kernel
from partwise.learners.crf import BatchCrf, OnlineCrf
from partwise.learners.result import Result
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError, warn
from partwise.stages.record import Record, Trained
from partwise.stages.segmenter import Segmenter
from partwise.stages.tagging.chain_model import ChainModel
from partwise.stages.tagging.decoding import Decoder, Model
from partwise.stages.tagging.inputs import WORDS, Sequences
from partwise.stages.tagging.labels import gold_of, labels_of, score_of
from partwise.stages.tagging.stage import TaggerStage
from partwise.stages.tagging.target import Target
from partwise.training.options import dev_pair
from partwise.training.tagging.chain import train_chain
from partwise.training.tagging.greedy import Greedy
from partwise.training.tagging.hmm import train_hmm
from partwise.training.tagging.plan import Generative, TaggerOptions, Trainer, plan_tagger
from partwise.training.tagging.problem import TrainingData
from partwise.training.tagging.raw_text import RawText
from partwise.training.tagging.segmenter import train_segmenter
from partwise.training.tagging.strongest import strongest_of
from partwise.training.tagging.supervision import Supervision

# AdaGrad moves every label's weight a little. Most of those weights never change a prediction.
_NEGLIGIBLE_WEIGHT = 0.02


class TaggerData(NamedTuple):
    """The arguments of `fit`, as the user gave them."""

    X: Any
    y: Any = None
    sample_weight: Any = None
    unlabeled: Any = None
    dictionary: Any = None
    dev: Any = None


def train_tagger(
    options: TaggerOptions, data: TaggerData, earlier: Trained | None = None, one_pass: bool = False
) -> Trained:
    """Training goes on from any `earlier` weights, and keeps their features and segmenter."""
    stage: TaggerStage | None = earlier.stage if earlier else None
    given, column, segmenter = _gathered(options, data, earlier)
    plan = plan_tagger(options, given, column, stage, data.dev is not None)
    if not (earlier or one_pass):
        check_something_to_learn(plan.classes, given.inputs[0].name)
        check_no_filler(given.inputs[0].table, column or "")
    if earlier and {plan.learner, earlier.record.fitted["learner"]} & {"em", "searn"}:
        raise PartwiseError("em and searn cannot go on from earlier weights; use crf, or fit anew")
    start = cast(ChainModel, stage.model).relabelled(stage.classes, plan.classes) if stage else None

    raw, features = RawText(given, options.seed), plan.features
    if plan.induces_classes:
        features = replace(features, lexicon=raw.lexicon(features.columns))
    if not earlier:
        matrices = [] if options.kernel == "linear" else features.matrices_of(given.sample, True)
        features = replace(features, kernel=Kernel.of(vars(options), matrices, options.seed))
    raw_size = given.raw_size if plan.trains_on_raw_text or plan.induces_classes else 0
    has_raw_words = given.has_words and given.raw_size > 0
    given = given if plan.trains_on_raw_text else given.without_raw_input()

    indexed = TrainingData.of(given, features, plan.classes, isinstance(plan.trainer, BatchCrf))
    dev_score = None
    if data.dev is not None:
        target = Target(column, features, plan.classes, indexed.keys)
        dev_score = _dev_scorer(data.dev, given, target, options.alternatives, plan.scheme)
    progress.say(
        f"Training by {plan.learner} on {len(indexed.offsets) - 1:,} sentences, with "
        f"{len(plan.classes):,} labels{f' in {plan.scheme}' if plan.scheme else ''} and "
        f"{len(indexed.keys):,} features."
    )
    model, result, iterations = _train(
        plan.trainer, indexed, raw if has_raw_words else None, start, options.seed, dev_score
    )
    if isinstance(model, ChainModel) and not one_pass:
        online = isinstance(plan.trainer, OnlineCrf) and not len(indexed.values)
        model = model.pruned(_NEGLIGIBLE_WEIGHT if online else 0.0)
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
    named = {} if one_pass else strongest_of(model, plan.classes, features, given.sample)
    record = Record(fitted, given.sizes | {"words of raw text": raw_size}, named, plan.decisions)
    return Trained(
        TaggerStage(model, features, plan.classes, plan.scheme, column), record, segmenter
    )


def _gathered(
    options: TaggerOptions, data: TaggerData, earlier: Trained | None
) -> tuple[Supervision, str | None, Segmenter | None]:
    """What there is to learn from, the column that holds the labels, and how words are cut."""
    inputs = [first := Sequences.of(data.X, "X")]
    inputs += [] if data.unlabeled is None else [Sequences.of(data.unlabeled, "unlabeled")]
    if (sample := next((each for each in inputs if each.size), None)) is None:
        raise PartwiseError(f"{first.name}: there are no sentences to train on")
    column = label_column(sample.table, options.column) if sample.is_corpus else None
    if earlier:
        stage = earlier.stage
        column = stage.target.checked(first.table, True) if first.is_corpus else stage.column
    labels = labels_of(first, data.y, column, options.alternatives)
    check_chunk_labels(labels, first.place)
    if first.is_corpus and column in first.table.columns and not first.table.is_conllu:
        _tell_columns(first.table, str(column), options.templates is None)
    segmenter = earlier.segmenter if earlier else train_segmenter(sample.table)
    if len(inputs) > 1 and inputs[1].is_corpus:
        inputs[1] = Sequences.of_table(cut_again(inputs[1].table, segmenter))
    given = Supervision.of(inputs, labels, data.sample_weight)
    if data.dictionary is not None:
        given = given.with_dictionary(data.dictionary)
    if first.is_corpus:
        check_has_outside(given.labels, first.table, earlier.stage.classes if earlier else ())
    return given, column, segmenter


def _tell_columns(table: Table, column: str, reads_all: bool) -> None:
    """A column file is read by guesswork, which its user should be able to check."""
    words, labels = (
        f"{table.title_of(name)} ({' '.join(table.columns[name].strings(0, 3)):.50} …)"
        for name in ("form", column)
    )
    progress.say(f"The words are in {words}, and the labels in {labels}.")
    between = list(filter(table.has, takewhile(column.__ne__, table.fields[1:])))
    if between and reads_all:
        progress.say(
            f"It also reads {', '.join(map(table.title_of, between))}, so new text needs that too."
        )
    cells = table.columns[column]
    telling = cells.known() & (cells.indices_in(["O"]) < 0)
    for name in between:
        if telling.sum() >= 20 and cells.equal(table.columns[name])[telling].mean() > 0.95:
            warn(
                f"{table.name}: {table.title_of(name)} is read as input, and holds almost the same "
                "labels; unless new text will have it too, remove it, or the scores will flatter"
            )


def _dev_scorer(
    dev: Any, training: Supervision, target: Target, alternatives: bool, scheme: str | None
) -> Callable[[Model], float]:
    X, y = dev_pair(tuple(dev) if isinstance(dev := listed(dev), list) else dev)
    if y is None and not is_corpus(X):
        raise PartwiseError("dev must be a corpus, or a pair (X, y)")
    given = Sequences.of(X, "dev")
    gold = gold_of(given, y, target.checked(given.table) if given.is_corpus else None, alternatives)
    if not (is_known := gold.single(gold.classes()) >= 0).any():
        raise PartwiseError(f"{given.name}: the dev data has no labels to score against")
    if given.kind == WORDS and training.has_words:
        seen = texts_of(training.text.take(np.flatnonzero(training.labelled)))
        words = given.table.words_alone()
        usable = usable_as_dev(texts_of(words), seen, words.per_sentence(is_known) > 0)
        gold = gold.only(words.per_token(usable))
    extract = target.features.extractor(given)
    return lambda model: score_of(
        gold, Decoder(model, target.classes, scheme, given, extract), given, True
    )


def _train(
    trainer: Trainer,
    data: TrainingData,
    raw: RawText | None,
    earlier: ChainModel | None,
    seed: int,
    dev_score: Callable[[Model], float] | None,
) -> tuple[Model, Result | None, int]:
    """`raw` is given if the data has words, and sentences without labels to learn from."""
    if isinstance(trainer, Greedy):
        model, iterations = trainer.train(data, raw.symbols() if raw else None, seed, dev_score)
        return model, None, iterations
    if isinstance(trainer, Generative):
        from_classes = raw and trainer.init == "classes" and not len(data.informative())
        start = raw.classes(len(data.classes)) if raw and from_classes else None
        # Likelihood and parts of speech part ways: more passes lower many-to-one from classes.
        iterations = trainer.iterations or (30 if start is None else 2)
        return train_hmm(data, iterations, start, seed, dev_score)
    return train_chain(data, trainer, earlier, seed, dev_score)
