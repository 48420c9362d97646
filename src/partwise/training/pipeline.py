"""Training a pipeline: a segmenter, and then a stage for whichever columns the treebank fills."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from partwise.data.conllu import COLUMNS, as_conllu, check_treebank
from partwise.data.labels import TokenLabels, training_labels
from partwise.data.lookalikes import lookalikes_for, respelled_table
from partwise.data.running_text import cut_again
from partwise.data.table import Column, Origin, Table
from partwise.features.tagger_templates import TAGGED_LEMMAS
from partwise.runtime import progress
from partwise.runtime.arrays import Ints
from partwise.runtime.errors import PartwiseError
from partwise.runtime.helpers import in_helper
from partwise.runtime.threads import meanwhile, thread_count
from partwise.stages.parsing.inputs import TAG_COLUMNS
from partwise.stages.parsing.long_sentences import within_limit
from partwise.stages.record import Record, Trained
from partwise.stages.sequence import StageSequence
from partwise.stages.stage import Want
from partwise.stages.tagging.inputs import Sequences
from partwise.stages.tagging.joint_labels import AND, joint_classes, joint_labels
from partwise.training import thresholds
from partwise.training.adapting.base import STAGES, Base
from partwise.training.adapting.parser import adapted_parser
from partwise.training.adapting.tagger import adapted_lemmatizer, adapted_tagger
from partwise.training.held_out import meanwhile_aside
from partwise.training.options import DecisionLog, Options
from partwise.training.parsing.data import are_usable_trees
from partwise.training.parsing.options import ParserOptions
from partwise.training.parsing.parser import parser_for
from partwise.training.parsing.predicted_tags import interleaved
from partwise.training.sampling import short_sample
from partwise.training.tagging.held_out import Fit, jackknifed
from partwise.training.tagging.plan import TaggerOptions
from partwise.training.tagging.segmenter import train_segmenter
from partwise.training.tagging.supervision import Supervision
from partwise.training.tagging.tagger import tagger_for

Result = TypeVar("Result")

_MORPHOLOGY = ("upos", "xpos", "feats")
# Without any labels, as many classes are induced as UD has parts of speech.
_CLASSES = 17


@dataclass(frozen=True)
class PipelineOptions(Options):
    language: str = "en"
    encoder: str | os.PathLike[str] | None = None


class LinearPipeline(NamedTuple):
    """`given` and `raw` are the annotated and the raw sentences, as the stages see them. `refit`
    quickly trains a similar tagger and parser on the `given` sentences with these numbers.
    """

    trained: Trained
    given: Table
    raw: Table
    refit: Callable[[Ints], StageSequence]


class _Jackknifing:
    """Starts to jackknife, beside whatever the caller does next. `tagged` waits for the result."""

    def __init__(self, given: Supervision, fit: Fit, n_jobs: int | None) -> None:
        self.given, self.fit = given, fit
        self.tagged = _started(partial(jackknifed, given, fit), given.offsets[-1], n_jobs)


def _started(work: Callable[[], Result], words: int, n_jobs: int | None) -> Callable[[], Result]:
    """Taggers hold the GIL for much of their training, so a large one goes to another process."""
    is_large = words >= thresholds.WORDS_FOR_HELPER and thread_count(n_jobs) > 1
    return meanwhile_aside(partial(in_helper, work) if is_large else work, n_jobs)


def linear_pipeline(
    options: PipelineOptions,
    given: Table,
    text: Table,
    needs_graph: bool = False,
    base: Trained | None = None,
) -> LinearPipeline:
    """Each later stage is trained on what the earlier ones predict for sentences they never saw.

    With `needs_graph`, any trees train a graph-based parser, to which scores can be added. With a
    `base`, which is a trained pipeline, each stage is warm-started from the base's, or kept as it
    is.
    """
    check_treebank(given)
    is_text = Origin.of(given).by_rules[given.offsets[:-1]] & (_filled(given) == 0)
    text = Table.concatenate([given.take(np.flatnonzero(is_text)), as_conllu(text)])
    if not (len(given := given.take(np.flatnonzero(~is_text))) + len(text) or base):
        raise PartwiseError(f"{given.name}: there are no sentences to train on")
    start = Base.of(base)
    tags = [n for n in _MORPHOLOGY if _is_learnable(given, n) or (n in start.tags and given.has(n))]
    start, log = start.for_labels(given, tags), DecisionLog()
    lookalikes = lookalikes_for((given if len(given) else text).columns["form"])
    lookalikes = dict(start.segmenter.lookalikes) if start.segmenter else lookalikes
    given, text = (respelled_table(each, lookalikes) for each in (given, text))
    segmenting = (given, text.columns["form"], options.language, log, start.segmenter)
    segmenter = meanwhile(partial(train_segmenter, *segmenting), options.n_jobs)
    raw = (cut_again(text, segmenter()) if len(text) else text).blanked(COLUMNS[2:])
    stages = dict(start.stages)

    own = retagged = given.blanked(set(_MORPHOLOGY).difference(tags))
    if tags:
        if "tagger" in stages:
            stages["tagger"], supervision, fit = adapted_tagger(
                options, own, tags, stages["tagger"].stage
            )
            folds = _Jackknifing(supervision, fit, options.n_jobs)
        else:
            stages["tagger"], folds = _tagger_and_folds(options, own, raw, tags)
        segmenter()  # Any message or error of its own should not wait until the end.
        progress.say("Tagging each fifth of the sentences by a tagger trained on the others.")
        retagged = folds.tagged()
        own = _completed(own, retagged, stages["tagger"].stage.label_columns)
    elif "tagger" in stages or not (given.has("head") or "parser" in stages):
        stages["tagger"] = stages.get("tagger") or _induced_tagger(options, own, raw)
        if len(own):
            own = retagged = _sequence_of(stages, "tagger").predict(own, Want())[0]
    lemmatizer = None
    if given.has("lemma"):
        both = interleaved(own, retagged) if tags else own
        if "lemmatizer" in stages:
            stages["lemmatizer"] = adapted_lemmatizer(
                options, both, raw, stages["lemmatizer"].stage
            )
        else:
            progress.say("Learning edit scripts for the lemmas.")
            lemmatizing = partial(_lemmatizer, options, both, raw, [*tags, *start.tags])
            lemmatizer = _started(lemmatizing, own.size, options.n_jobs)
            # A parser learns from the user's lemmas, so with trees it need not wait for this.
            if not (tags and given.has("head")):
                stages["lemmatizer"] = lemmatizer()
    if "lemmatizer" in start.stages:
        own, retagged = (_with_lemmas(each, stages["lemmatizer"]) for each in (own, retagged))

    def parser_on(sentences: Ints, before: StageSequence, is_probe: bool) -> Trained:
        trees, tagged = own.take(sentences), retagged.take(sentences)
        if earlier := start.stages.get("parser"):
            return adapted_parser(options, given.take(sentences), trees, tagged, earlier, is_probe)
        return _parser(options, trees, tagged, raw, before, needs_graph or is_probe, is_probe)

    if given.has("head") or own.has("upos") or own.has("xpos") or not len(given):
        before = _sequence_of(stages, "tagger", "lemmatizer")
        stages["parser"] = parser_on(np.arange(len(given)), before, False)
    stages |= {"lemmatizer": lemmatizer()} if lemmatizer else {}

    def refit(sentences: Ints) -> StageSequence:
        found = {name: stages[name] for name in ("tagger",) if name in stages}
        if tags:
            found["tagger"] = Trained(folds.fit(folds.given.take(sentences)), Record())
        if own.take(sentences).has("head") or "parser" in start.stages:
            found["parser"] = parser_on(sentences, _sequence_of(found, "tagger"), True)
        return _sequence_of(found, *STAGES)

    stages = {name: stages[name] for name in STAGES if name in stages}
    cutting = replace(segmenter(), lookalikes=lookalikes)
    trained = Trained(
        _sequence_of(stages, *STAGES), _record(given, raw, log, stages, start), cutting
    )
    return LinearPipeline(trained, given, raw, refit)


def _sequence_of(stages: dict[str, Trained], *names: str) -> StageSequence:
    return StageSequence([stages[n].stage for n in names if n in stages], is_one_model=True)


def _filled(table: Table) -> Ints:
    return table.per_sentence(
        np.any([table.columns[name].known() for name in COLUMNS[2:8]], axis=0)
    )


def _is_learnable(table: Table, name: str) -> bool:
    """Whether a column has labels to learn. XPOS must fill most of some sentence, or one stray tag
    would be given to every word of its kind.
    """
    counts = table.per_sentence(table.columns[name].known())
    return bool((2 * counts > table.lengths).any() if name == "xpos" else counts.any())


def _trained(
    options: TaggerOptions,
    table: Table,
    raw: Table,
    labels: TokenLabels,
    column: str,
    when_planned: Callable[[Fit], None] | None = None,
) -> Trained:
    inputs = [Sequences.of_table(each) for each in (table, raw)]
    given = Supervision.of(inputs[: 1 + bool(len(raw))], labels, None)
    return tagger_for(options, given, column, when_planned=when_planned)[0]


def _tagger_and_folds(
    options: Options, given: Table, raw: Table, tags: list[str]
) -> tuple[Trained, _Jackknifing]:
    columns, folds = [training_labels(given, name) for name in tags], list[_Jackknifing]()
    labels = joint_labels(columns, joint_classes(columns)) if len(tags) > 1 else columns[0]
    own = Supervision.of([Sequences.of_table(given)], labels, None)

    def start(fit: Fit) -> None:
        folds.append(_Jackknifing(own, fit, options.n_jobs))

    trained = _trained(TaggerOptions(seed=options.seed), given, raw, labels, AND.join(tags), start)
    return trained, folds[0]


def _induced_tagger(options: Options, given: Table, raw: Table) -> Trained:
    settings = TaggerOptions(seed=options.seed, n_classes=_CLASSES)
    return _trained(settings, given, raw, training_labels(given, "xpos"), "xpos")


def _completed(given: Table, retagged: Table, tags: list[str]) -> Table:
    """The user's tags, and predicted ones where those are unknown."""
    known = (training_labels(given, name).known() for name in tags)
    return given.with_columns(
        {
            n: given.columns[n].where(k, retagged.columns[n])
            for n, k in zip(tags, known, strict=True)
        }
    )


def _with_lemmas(table: Table, lemmatizer: Trained) -> Table:
    """The user's lemmas, and predicted ones where those are unknown."""
    found = lemmatizer.stage.predict(table, Want(keep=True, checks_input=False), 1)
    return table.with_columns(found.columns)


def _lemmatizer(options: Options, table: Table, raw: Table, tags: list[str]) -> Trained:
    """A column that the pipeline does not fill is left out of the templates."""
    missing = [f"{name}[0]" for name in _MORPHOLOGY if name not in tags]
    kept = (" ".join(a for a in each.split() if a not in missing) for each in TAGGED_LEMMAS)
    templates = list(dict.fromkeys(filter(None, kept))) if tags else None
    settings = TaggerOptions(templates=templates, seed=options.seed)
    return _trained(settings, table, raw, TokenLabels.of_table(table, "lemma"), "lemma")


def _parser(
    options: Options,
    own: Table,
    retagged: Table,
    raw: Table,
    earlier: StageSequence,
    needs_graph: bool,
    is_probe: bool = False,
) -> Trained:
    """`own` has the user's tags and lemmas, and `retagged` has held-out predictions of the tags."""
    has_heads = are_usable_trees(own)
    headless = within_limit(own.take(np.flatnonzero(~has_heads))).blanked(["head", "deprel"])
    own, retagged = (each.take(np.flatnonzero(has_heads)) for each in (own, retagged))
    copies = 2 if earlier.stages else 1
    trees = interleaved(own, retagged) if earlier.stages else own
    # Beside trees, raw text with predicted tags has gained nothing.
    raw = short_sample(within_limit(raw), 0 if len(own) else thresholds.RAW_WORDS_FOR_PARSER)
    raw = Table.concatenate([headless, earlier.predict(raw, Want())[0] if len(raw) else raw])
    # One tagger has tagged all the files, so their tag sets need no comparing.
    raw = replace(raw, files=Column.constant(raw.name, raw.size))
    if earlier.writes.isdisjoint(TAG_COLUMNS) or (needs_graph and len(own)):
        raw = raw.take(np.arange(0))
    settings = ParserOptions(seed=options.seed, n_jobs=options.n_jobs)
    return parser_for(settings, trees, raw, None, DecisionLog(), copies, is_probe)


def _record(
    given: Table, raw: Table, log: DecisionLog, stages: dict[str, Trained], base: Base
) -> Record:
    plans = {"segmenter": [*base.start_of_segmenter(given), *log]}
    plans |= {
        name: [*base.start_of(name, each), *each.record.plan] for name, each in stages.items()
    }
    plan = [d.under(stage) for stage, each in plans.items() for d in each]
    sizes = {"sentences": len(given), "words": given.size, "words of raw text": raw.size}
    sizes |= base.sizes
    strongest = {
        f"{stage}: {heading}": features
        for stage, each in stages.items()
        for heading, features in each.record.strongest.items()
    }
    written = set().union(*(each.stage.writes for each in stages.values()))
    return Record(
        {"columns": [name for name in COLUMNS if name in written]}, sizes, strongest, plan
    )
