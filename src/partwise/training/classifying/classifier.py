"""Training a classifier: features from all the documents, then a head for each column of labels."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from partwise.data.documents import has_label
from partwise.data.duplicates import first_alike, texts_of, usable_as_dev
from partwise.data.label_columns import OWN
from partwise.data.multi_label import separator_in
from partwise.data.nodes import DOCUMENT, Nodes
from partwise.features.naming import Strongest, spread_sample, strongest
from partwise.features.ngrams import Occurrences, ngram_names
from partwise.learners.crf import OnlineCrf
from partwise.learners.learner import Learner
from partwise.linear.model import LinearModel
from partwise.neural.encoder import Encoder
from partwise.runtime import progress
from partwise.runtime.arrays import Bools, Floats, Ints, evenly_spaced, sums_within
from partwise.runtime.errors import PartwiseError, check_choice, warn
from partwise.stages.classifying.flat import FlatHead
from partwise.stages.classifying.head import ColumnHead
from partwise.stages.classifying.levels import Known, are_labelled, given_labels, known_labels
from partwise.stages.classifying.node_features import NodeFeatures, batches_of, encoded_by
from partwise.stages.classifying.stage import ClassifierStage
from partwise.stages.record import Record, Trained
from partwise.training import thresholds
from partwise.training.classifying.flat import Rows, train_flat
from partwise.training.classifying.joint import Labelled, train_joint
from partwise.training.classifying.label_sets import (
    check_labelled,
    label_sets,
    without_empty,
)
from partwise.training.classifying.sets import train_sets
from partwise.training.classifying.validation import Score
from partwise.training.options import (
    MARGIN_LEARNERS,
    DecisionLog,
    LearnerPlan,
    Options,
    warn_of_unread,
)

_LEARNERS: dict[str, Learner] = {"crf": OnlineCrf(iterations=15, rate=0.3), **MARGIN_LEARNERS}
# The characters among whose features the strongest are named.
_SAMPLE = 200_000


@dataclass(frozen=True)
class ClassifierOptions(Options):
    learners = _LEARNERS

    joint: bool = True
    multi_label: bool = False
    label_columns: Sequence[str] | None = None
    language: str = "en"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("joint", self.joint, (True, False))
        check_choice("multi_label", self.multi_label, (True, False))
        if (names := self.label_columns) is not None and not (
            isinstance(names, list | tuple)
            and all(isinstance(name, str) and name.strip() for name in names)
            and len({name.strip().casefold() for name in names}) == len(names) > 0
        ):
            raise PartwiseError(
                f"the label columns must be a list of different titles; got {names!r}"
            )
        if (self.multi_label or names) and self.learner in MARGIN_LEARNERS:
            raise PartwiseError(f"{self.learner} takes neither sets nor several columns; use crf")

    @property
    def columns(self) -> Sequence[str]:
        return self.label_columns or [OWN]


class Documents(NamedTuple):
    """`known` has the nodes' labels for each column."""

    nodes: Nodes
    known: Mapping[str, Known]

    @property
    def has_labels(self) -> Bools:
        counts = sum(are_labelled(each).astype(np.int64) for each in self.known.values())
        return sums_within(self.nodes.offsets, np.asarray(counts)) > 0

    def take(self, is_wanted: Bools) -> "Documents":
        taken = self.nodes.nodes_of(documents := np.flatnonzero(is_wanted)).tolist()
        known = {column: [each[node] for node in taken] for column, each in self.known.items()}
        return Documents(self.nodes.take(documents), known)


def train_classifier(
    options: ClassifierOptions,
    nodes: Nodes,
    y: Any,
    unlabeled: Nodes,
    dev: tuple[Nodes, Any] | None,
    encoder: Encoder | None,
) -> Trained:
    nodes.warn_of_empty("it is left out")
    separators = {
        column: separator_in(given_labels(nodes, y, column)) if options.multi_label else None
        for column in options.columns
    }
    given = _with_labels(nodes, y, separators)
    for column, known in given.known.items():
        check_labelled(nodes, known, column, options.multi_label)
    has_labels = given.has_labels
    data, raw = given.take(has_labels), Nodes.joined([given.take(~has_labels).nodes, unlabeled])
    held_out = _unseen(_with_labels(*dev, separators), data.nodes) if dev else None
    is_flat = options.learner not in MARGIN_LEARNERS and all(
        sum(map(bool, known)) == sum(bool(known[root]) for root in data.nodes.roots.tolist())
        for known in data.known.values()
    )
    _report_data(data, unlabelled := len(raw.documents) - len(raw.empty), options)
    encoded = encoded_by(encoder, data.nodes, options.n_jobs)
    features = NodeFeatures.fit(_sample(data.nodes, raw), data.nodes, encoded, options.seed)
    matrices = [_matrix(features, data.nodes, encoded, is_flat)]
    if held_out:
        encoded = encoded_by(encoder, held_out.nodes, options.n_jobs)
        matrices.append(_matrix(features, held_out.nodes, encoded, is_flat))
    both = [data, held_out] if held_out else [data]
    if is_flat:
        found = _flat_heads(
            options, both, matrices, features.latent_columns, unlabelled, separators
        )
    else:
        found = _joint_head(options, both, matrices)
    stage = ClassifierStage(features, encoder.record if encoder else None, found.heads)
    _report(found.scores, "on the dev data" if dev else "by cross-validation", found.log)
    fitted = {
        "learner": "crf" if options.learner == "auto" else options.learner,
        "n_iter": found.iterations,
        "titles": {k: v for k, v in nodes.titles.items() if k == "text" or OWN in found.heads},
        "validation": {
            name: {"score": score.value, "baseline": score.baseline, "tested": score.tested}
            for name, score in found.scores.items()
        },
    }
    sizes = {"documents": len(nodes.documents) + len(unlabeled.documents)}
    sizes["sentences"] = len(nodes.leaves) + len(unlabeled.leaves)
    sizes["known labels"] = sum(sum(map(bool, known)) for known in data.known.values())
    return Trained(stage, Record(fitted, sizes, _strongest(stage, data.nodes), found.log))


class _Heads(NamedTuple):
    """`scores` go by the title of a column, or else by the level."""

    heads: dict[str, ColumnHead]
    iterations: int
    scores: dict[str, Score]
    log: DecisionLog


def _flat_heads(
    options: ClassifierOptions,
    both: Sequence[Documents],
    matrices: list[sparse.csr_array],
    latent_columns: slice,
    unlabelled: int,
    separators: Mapping[str, str | None],
) -> _Heads:
    warn_of_unread(options.given("k"), "crf")
    nodes, log = both[0].nodes, DecisionLog()
    log.take("learner", "crf", "only documents have labels, so it is logistic regression")
    texts = [text for each in both for text in texts_of(each.nodes.documents)]
    matrix = sparse.vstack(matrices, "csr") if len(matrices) > 1 else matrices[0]
    is_dev = np.arange(len(texts)) >= len(nodes.documents)
    rows = Rows(matrix, latent_columns, unlabelled, texts, is_dev)
    heads, steps, scores = dict[str, ColumnHead](), 0, dict[str, Score]()
    for column, separator in separators.items():
        known = [each.known[column][root] for each in both for root in each.nodes.roots.tolist()]
        classes, own = label_sets(nodes.levels, both[0].known[column]), DecisionLog()
        if separator is None:
            levels = list(classes) if column == OWN else [DOCUMENT]
            start = FlatHead(classes[DOCUMENT], levels, options.joint, np.zeros(0, np.float32))
            heads[column], taken, found = train_flat(rows, known, start, options, own)
        else:
            labels = classes[DOCUMENT]
            heads[column], taken, found = train_sets(rows, known, labels, separator, options, own)
        log += [each.under(column) if column else each for each in own]
        steps, scores = max(steps, taken), scores | {column or k: v for k, v in found.items()}
    return _Heads(heads, steps, scores, log)


def _joint_head(
    options: ClassifierOptions, both: Sequence[Documents], matrices: list[sparse.csr_array]
) -> _Heads:
    plan = LearnerPlan.of(options, _LEARNERS)
    data, *dev = (
        Labelled(each.nodes, matrix, each.known[OWN])
        for each, matrix in zip(both, matrices, strict=True)
    )
    classes = label_sets(data.nodes.levels, data.known)
    head, iterations, scores = train_joint(
        data, dev[0] if dev else None, classes, options.joint, plan, options.seed
    )
    return _Heads({OWN: head}, iterations, scores, plan.decisions)


def _with_labels(nodes: Nodes, y: Any, separators: Mapping[str, str | None]) -> Documents:
    known = {column: known_labels(nodes, y, column, each) for column, each in separators.items()}
    if separators.get(OWN) is not None and any(
        depth and has_label(node) for node, depth in zip(nodes.items, nodes.depths, strict=True)
    ):
        warn("with multi_label, only the documents' own labels are learned, not their sentences'")
    return Documents(nodes, {column: without_empty(each, nodes) for column, each in known.items()})


def _unseen(dev: Documents, training: Nodes) -> Documents:
    """The dev documents that have labels and are not trained on."""
    if not (has_labels := dev.has_labels).any():
        raise PartwiseError("dev has no labels to score against")
    texts = texts_of(dev.nodes.documents), texts_of(training.documents)
    return dev.take(usable_as_dev(*texts, has_labels) & has_labels)


def _sample(labelled: Nodes, raw: Nodes) -> Nodes:
    """The documents from which features are found: evenly spaced ones of each kind, and each text
    once, since a copy would make all its n-grams seem to recur.
    """

    def some(nodes: Nodes, size: int) -> Ints:
        total = len(nodes.sizes)
        chosen = evenly_spaced(total, -(-total * size // max(int(nodes.sizes.sum()), 1)))
        return chosen[~np.isin(chosen, list(nodes.empty))]

    sizes = thresholds.CHARACTERS_FOR_NGRAMS
    both = Nodes.joined(
        [n.take(some(n, size)) for n, size in zip((labelled, raw), sizes, strict=True)]
    )
    return both.take(np.unique(first_alike(texts_of(both.documents))))


def _matrix(
    features: NodeFeatures, nodes: Nodes, encoded: Floats | None, roots: bool
) -> sparse.csr_array:
    pieces, first = [], 0
    for some in map(nodes.take, batches_of(nodes)):
        stop = first + len(some.leaves)
        pieces.append(
            features.matrix(some, None if encoded is None else encoded[first:stop], roots)
        )
        first = stop
    return sparse.csr_array(sparse.vstack(pieces, "csr"))


def _report_data(data: Documents, unlabelled: int, options: ClassifierOptions) -> None:
    nodes = data.nodes
    titles = options.label_columns or ([nodes.titles["label"]] if "label" in nodes.titles else [])
    source = f", with the labels in {' and '.join(map(repr, titles))}" if titles else ""
    others = f", and on {unlabelled:,} without labels" if unlabelled else ""
    progress.say(f"Training on {len(nodes.documents):,} documents{source}{others}.")
    for column, known in data.known.items():
        for level in dict.fromkeys(nodes.levels.tolist()):
            own = list(filter(None, compress(known, nodes.levels == level)))
            if own:
                progress.say(f"  {column or level} labels: {_counted(own)}")


def _counted(known: Known) -> str:
    """The commonest labels with their counts, and the rarest, which would show a typing error."""
    counts = Counter(label for each in known for label in sorted(each) if label != "")
    names = [f"{label} ({count:,})" for label, count in counts.most_common()]
    return ", ".join(
        names if len(names) <= 12 else [*names[:5], f"{len(names) - 10} more", *names[-5:]]
    )


def _report(scores: Mapping[str, Score], method: str, log: DecisionLog) -> None:
    if not scores:
        progress.say("There are too few different texts to tell how good this model is.")
    for name, score in scores.items():
        if score.baseline == 1:
            continue
        value = f"{score.value:.0%} ± {100 * score.margin():.0f}"
        details = f"{method}, on {score.tested:,} labels; {score.against_baseline()}"
        log.take(f"{name} {score.measure}", value, details)
        progress.say(f"The {name} {score.measure} is {value} {details}.")
        if not score.is_better:
            warn(
                f"this model is no better than the commonest label, within the noise: its {name} "
                f"{score.measure} is {score.value:.0%}, and {score.against_baseline()}; label more "
                "texts. Rows from suggest lower this score, since they are the hard ones"
            )


def _strongest(stage: ClassifierStage, nodes: Nodes) -> Strongest:
    """Each label's n-grams, among those of a sample of the sentences."""
    features, texts = stage.features, stage.features.texts(nodes)
    texts = [texts[at] for at in spread_sample(np.array(list(map(len, texts))), _SAMPLE)]
    lists, keys = (features.negations, features.clause_ends), features.vocabulary.keys
    sample, found = Occurrences.of(texts, *lists), Strongest()

    def name(at: int) -> str:
        return ngram_names(texts[sample.texts[at]], *lists)[int(sample.keys[at])]

    for column, head in stage.heads.items():
        for level, rows in head.feature_weights().items():
            model = LinearModel(keys, rows[len(rows) - len(keys) :])
            headings = [f"{column or level}: {each}" for each in head.classes[level]]
            found |= strongest(model, headings, sample.keys, name, sample.texts)
    return found
