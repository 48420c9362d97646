"""Which learner a tagger gets, and what it is trained on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from partwise.data.values import Label
from partwise.estimators.choice import MARGIN_LEARNERS, configured
from partwise.estimators.tagging.chain_model import ChainModel, train_chain
from partwise.estimators.tagging.decoding import BATCH, Model
from partwise.estimators.tagging.greedy import Greedy
from partwise.estimators.tagging.hmm import train_hmm
from partwise.estimators.tagging.inputs import TokenFeatures
from partwise.estimators.tagging.layout import choose_reading
from partwise.estimators.tagging.problem import Indexer, TrainingData
from partwise.estimators.tagging.raw_text import RawText
from partwise.estimators.tagging.source import SharedFiles
from partwise.estimators.tagging.supervision import Supervision
from partwise.learners.crf import BatchCrf, OnlineCrf
from partwise.learners.learner import Learner
from partwise.learners.result import Result
from partwise.runtime.arrays import runs
from partwise.runtime.errors import PartwiseError, warn

MOST_LABELS = 2000
# Templates keep about 100 bytes for each token that they read, so they read this many at a time.
_PIECE = 500_000


@dataclass(frozen=True)
class Generative:
    iterations: int | None = None
    init: str = "classes"


Trainer = Learner | Greedy | Generative

LEARNERS: dict[str, Trainer] = {
    "crf": OnlineCrf(rate=0.4, cost=3.0),
    **MARGIN_LEARNERS,
    "searn": Greedy(),
    "em": Generative(),
}
_OPTIONS = ("l1", "l2", "C", "k", "init", "classifier", "beta", "iterations")


def default(name: str, tokens: int) -> Trainer:
    """AdaGrad needs about as many steps on a small corpus as on a large one."""
    if name != "crf":
        return LEARNERS[name]
    return replace(LEARNERS[name], iterations=min(max(900_000 // (tokens + 1), 4), 20))


def trainer_for(
    options: Mapping[str, Any], given: Supervision, has_dev: bool
) -> tuple[str, Trainer]:
    name, solver = options["learner"], options["solver"]
    name = name if name != "auto" else "crf" if given.labelled.any() else "em"
    penalised = solver == "auto" and (options["l1"], options["l2"]) != (None, None)
    batch = name == "crf" and (solver == "lbfgs" or penalised)
    usual = BatchCrf() if batch else default(name, 0 if has_dev else given.telling_size)
    trainer = configured(name, usual, {option: options[option] for option in _OPTIONS})
    is_online = isinstance(trainer, Learner) and trainer.is_online
    if options["shards"] is not None and not is_online:
        warn(
            "shards has an effect only on the online learners: crf by adagrad, perceptron and mira"
        )
    if options["scheduler"] is not None and not (is_online or batch or name == "em"):
        raise PartwiseError(f"the learner {name} does not run on a cluster; use crf, or threads")
    return name, trainer


def classes_for(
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


def reading_for(
    options: Mapping[str, Any],
    given: Supervision,
    column: str | None,
    learner: str,
    raw: RawText | None,
    seed: int,
) -> TokenFeatures:
    templates, generative = options["templates"], learner == "em"
    reading = choose_reading(given.sample, given.labels, column, templates, generative)
    reading = raw.enriched(reading, templates is None and not generative) if raw else reading
    return reading.with_kernel(options, given.sample, seed)


def training_data(
    given: Supervision, reading: TokenFeatures, classes: Sequence[Label], keep_zeros: bool = False
) -> TrainingData:
    if len(classes) > MOST_LABELS:
        raise PartwiseError(
            f"{given.inputs[0].name}: there are {len(classes):,} different labels, and a tagger "
            f"takes at most {MOST_LABELS:,}; check that the label column is the right one"
        )
    indexer = Indexer(len(classes))
    for each in given.inputs:
        for extract, offsets in reading.extractors(each, keep_zeros, _PIECE):
            for run in runs(offsets, 5 * BATCH):
                indexer.add(extract(run))
    source = SharedFiles.of(given.inputs, reading)
    return TrainingData(
        classes, given.labels, given.offsets, given.weights, *indexer.finish(), source
    )


def train(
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
