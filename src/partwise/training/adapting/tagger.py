"""A pipeline's tagger and lemmatizer, warm-started from those of a base."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from partwise.data.labels import TokenLabels, training_labels
from partwise.data.table import UNKNOWN, Table
from partwise.data.values import Label
from partwise.features.label_factors import SEPARATOR, factors_of
from partwise.learners.crf import OnlineCrf
from partwise.stages.record import Record, Trained
from partwise.stages.stage import Want
from partwise.stages.tagging.chain_model import ChainModel
from partwise.stages.tagging.factored_model import FactoredModel
from partwise.stages.tagging.inputs import Sequences
from partwise.stages.tagging.joint_labels import AND, joint_classes, joint_labels
from partwise.stages.tagging.stage import TaggerStage
from partwise.training.options import DecisionLog, Options
from partwise.training.tagging.factored import Factored
from partwise.training.tagging.fitter import Fitter
from partwise.training.tagging.held_out import Fit
from partwise.training.tagging.plan import TaggerPlan, Trainer
from partwise.training.tagging.raw_text import RawText
from partwise.training.tagging.rewriter import Rewriting
from partwise.training.tagging.strongest import strongest_of
from partwise.training.tagging.supervision import Supervision

_CHAIN, _FACTORED = OnlineCrf(iterations=6, cost=3.0), Factored(iterations=6)
_REWRITING = Rewriting(iterations=6, rate=0.1)
# The tagger's learning rate grows with the square of its error rate. So many right tags are added
# to those that are counted, since a few sentences are easy to overfit.
_RATE_BY_ERRORS, _ADDED_TAGS = 10.0, 200
_LEAST_RATE, _RATE_FOR_NEW_LABELS, _LEAST_FOR_NEW_COLUMNS, _MOST_RATE = 0.01, 0.1, 0.25, 0.5


def adapted_tagger(
    options: Options, given: Table, tags: Sequence[str], earlier: TaggerStage
) -> tuple[Trained, Supervision, Fit]:
    """The tagger, and what jackknifing needs: its labels, and a way to adapt one like it.

    It writes the columns of the `earlier` one, and then any others among `tags`. The earlier one's
    guesses complete a new combination of cells to a class, but are not learned from.
    """
    names = list(dict.fromkeys([*earlier.label_columns, *tags]))
    columns = [training_labels(given, name) for name in names]
    guessed = earlier.predict(given, Want(keep=True, checks_input=False), options.n_jobs).columns
    cells = [
        TokenLabels(c.codes, [frozenset([value]) for value in c.values]) for c in guessed.values()
    ]
    found = joint_classes([*cells, *columns[len(cells) :]])
    least = min(max(_LEAST_RATE, _share_of_new_labels(earlier, given)), _RATE_FOR_NEW_LABELS)
    if len(names) > len(cells):
        earlier, least = _with_columns(earlier, names, found), _LEAST_FOR_NEW_COLUMNS
    classes = list(dict.fromkeys([*map(str, earlier.classes), *found]))
    if is_chain := isinstance(earlier.model, ChainModel):
        classes.sort()
    labels = joint_labels(columns, classes)
    supervision = Supervision.of([Sequences.of_table(given.with_columns(guessed))], labels, None)
    trainer = replace(_CHAIN if is_chain else _FACTORED, rate=_rate(earlier, given, tags[0], least))
    fitter = _fitter(options, supervision, earlier, trainer, [*classes])
    stage, _, iterations = fitter.train(supervision, earlier)
    quick = fitter.with_iterations(-(-iterations // 2))

    def fit(some: Supervision) -> TaggerStage:
        return quick.train(some, earlier)[0] if some.labelled.any() else earlier

    record = Record(strongest=strongest_of(stage, supervision.sample))
    return Trained(stage, record), supervision, fit


def adapted_lemmatizer(options: Options, table: Table, raw: Table, earlier: TaggerStage) -> Trained:
    inputs = [Sequences.of_table(each) for each in (table, raw) if len(each)]
    given = Supervision.of(inputs, TokenLabels.of_table(table, "lemma"), None)
    fitter = _fitter(options, given, earlier, _REWRITING, [])
    return Trained(fitter.train(given, earlier)[0], Record())


def _share_of_new_labels(tagger: TaggerStage, given: Table) -> float:
    """A label that the base lacks starts from no weights, and needs a higher rate to catch up."""
    known = tagger.cells_of(tagger.classes)
    return max(
        float(
            (given.columns[name].known() & (given.columns[name].indices_in(own.values) < 0)).mean()
        )
        for name, own in zip(tagger.label_columns, known, strict=True)
    )


def _rate(tagger: TaggerStage, given: Table, column: str, least: float) -> float:
    """The learning rate. A high one harms an accurate tagger, and a new language needs one."""
    found, gold = tagger.predict(given, Want(checks_input=False), 1).columns, given.columns[column]
    errors = (gold.known() & ~gold.equal(found[column])).sum() / (gold.known().sum() + _ADDED_TAGS)
    return min(max(_RATE_BY_ERRORS * float(errors) ** 2, least), _MOST_RATE)


def _fitter(
    options: Options, given: Supervision, like: TaggerStage, trainer: Trainer, classes: list[Label]
) -> Fitter:
    plan = TaggerPlan(
        "crf",
        trainer,
        classes,
        like.scheme,
        like.features,
        induces_classes=False,
        trains_on_raw_text=False,
        decisions=DecisionLog(),
    )
    return Fitter(plan, like.column, RawText(given, options.seed), options.seed)


def _with_columns(tagger: TaggerStage, names: Sequence[str], found: Sequence[str]) -> TaggerStage:
    """The tagger over the classes `found`, which have further cells. Each scores as the old class
    that it begins with. An old class that none begins with borrows the cells of a like one.
    """
    count, old = len(tagger.label_columns), list(map(str, tagger.classes))
    rows = [label.split(SEPARATOR) for label in found]
    begun = {SEPARATOR.join(row[:count]) for row in rows}
    classes = [*found, *(_borrowing(label, rows) for label in old if label not in begun)]
    places = {label: at for at, label in enumerate(old)}
    parents = [places.get(SEPARATOR.join(c.split(SEPARATOR)[:count]), -1) for c in classes]
    model: Any = tagger.model
    if isinstance(model, ChainModel):
        model = FactoredModel.of_chain(model, [f"0:{label}" for label in old])
    return replace(
        tagger,
        model=model.refined(parents, factors_of(classes, [0] * len(classes))[0]),
        classes=[*classes],
        column=AND.join(names),
        scheme=None,
        temperatures=[*tagger.temperatures, *[tagger.temperatures[0]] * (len(names) - count)],
    )


def _borrowing(label: str, rows: Sequence[Sequence[str]]) -> str:
    """With the further cells of the row that has its first cell and most of its features."""
    cells = label.split(SEPARATOR)
    pieces = set("|".join(cells).split("|"))
    like = max(
        (row for row in rows if row[0] == cells[0]),
        key=lambda row: len(pieces.intersection("|".join(row[: len(cells)]).split("|"))),
        default=[UNKNOWN] * len(rows[0]),
    )
    return SEPARATOR.join([*cells, *like[len(cells) :]])
