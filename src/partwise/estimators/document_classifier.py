"""`DocumentClassifier`: labels for documents, their sentences, and any levels between."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from partwise.data.corpus import listed
from partwise.data.documents import are_documents
from partwise.data.label_columns import OWN
from partwise.data.nodes import DOCUMENT, Nodes
from partwise.data.values import Label
from partwise.estimators.base import Estimator
from partwise.neural.encoder import Encoder, EncoderRecord
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError
from partwise.stages.classifying.head import Decoded, accuracy
from partwise.stages.classifying.levels import Known
from partwise.stages.classifying.sets import SetHead
from partwise.stages.classifying.stage import ClassifierStage

if TYPE_CHECKING:
    from partwise.training.classifying.classifier import ClassifierOptions


@dataclass(kw_only=True, eq=False, repr=False)
class DocumentClassifier(Estimator[ClassifierStage]):
    """Classifies documents, and jointly their sentences and any levels between, such as turns.

    `X` is a list of documents as `partwise.read` gives them, in which any node may have a "label"
    and a "vector" of numbers. Or it is a list of texts, and `y` has their labels. Levels without
    labels are latent, and are predicted all the same. Unlabelled documents help too: the model
    learns from them which words occur together.

    Parameters:
        learner: "auto" (which is "crf"), "crf", "perceptron", "mira", "ssvm" or "m3n".
        joint: Whether the levels inform each other. False labels each node on its own.
        multi_label: True gives each document a set of labels, as a list or as `price#battery`.
        label_columns: The columns of a sheet, or keys of documents, to learn in place of "label".
        encoder: A folder or Hugging Face name of a model whose sentence vectors become features.
        language: The language code by which texts are split into sentences.
        C: Regularization: a larger C fits the data more closely. If only documents have labels,
            cross-validation chooses it; otherwise it is for "mira", "ssvm" and "m3n".
        k: MIRA updates against this many best outputs.
        iterations: Passes over the data. The default depends on the learner.
        random_state: The seed. The same seed, data and settings give the same model.
        n_jobs: Threads; the default is all cores. Results do not depend on it.
        verbose: Report choices and progress on standard error.

    After `fit`, see `classes_` (of documents), `level_classes_`, `validation_`, `learner_` and
    `n_iter_`. With `label_columns`, `classes_` and `predict_proba` give a list, by column.
    """

    _stage_kind, _plain_text = ClassifierStage, "text"

    learner: str = "auto"
    joint: bool = True
    multi_label: bool = False
    label_columns: Sequence[str] | None = None
    encoder: str | os.PathLike[str] | None = None
    language: str = "en"
    C: float | None = None
    k: int | None = None
    iterations: int | None = None
    random_state: int | None = 0
    n_jobs: int | None = None
    verbose: bool = False

    @property
    def classes_(self) -> Any:
        heads = self._trained.stage.heads.values()
        return self._for_each_column([np.array(head.classes[DOCUMENT]) for head in heads])

    @property
    def level_classes_(self) -> dict[str, list[Label]]:
        """The labels of "document", "sentence" and levels such as "depth 1"; or of each column."""
        return {
            column or level: list(labels)
            for column, head in self._trained.stage.heads.items()
            for level, labels in head.classes.items()
        }

    @property
    def validation_(self) -> dict[str, dict[str, float]]:
        """For each level or column, the held-out "score", the "baseline" of the commonest label,
        and how many labels were "tested". The score is the accuracy, or for sets, F1.
        """
        return dict(self._trained.record.fitted.get("validation", {}))

    def fit(self, X: Any, y: Any = None, *, unlabeled: Any = None, dev: Any = None) -> Self:
        """`unlabeled` are more texts or documents, whose labels are ignored. `dev`, documents or a
        pair `(X, y)`, replaces cross-validation, and is used for early stopping.
        """
        from partwise.training.classifying.classifier import train_classifier
        from partwise.training.options import dev_pair

        with (options := self._options()).running():
            read = partial(self._nodes, is_training=True)
            nodes, (texts, labels) = read(X), dev_pair(dev)
            raw = read([] if unlabeled is None else unlabeled, "unlabeled")
            held_out = None if dev is None else (read(texts, "dev"), listed(labels))
            encoder = self._encoder(None)
            return self._adopt(train_classifier(options, nodes, listed(y), raw, held_out, encoder))

    def predict(self, X: Any, *, keep: bool = False, confidence: bool = False) -> Any:
        """Documents with a "label" on every node; or, for texts, an array of their labels.

        With `keep`, the labels that documents have stay fixed. `confidence` adds each label's
        probability: as a node's "confidence", or in (label, probability) pairs. A label that is
        replaced moves to "given_label". A set of labels is a list. With `label_columns`, texts
        also come back as documents.
        """
        nodes, stage = self._nodes(X := listed(X)), self._stage
        decoded = self._decoded(nodes, pins := stage.known(nodes) if keep else {})
        if not len(X) or are_documents(X) or OWN not in decoded:
            nodes.warn_of_empty("it gets no label")
            return stage.written(nodes, decoded, pins, confidence)
        nodes.warn_of_empty("it gets the label that is likeliest without one")
        _, labels, confidences, _ = decoded[OWN].of_documents(nodes)
        if confidence:
            return list(zip(labels, confidences.tolist(), strict=True))
        is_set = isinstance(stage.heads[OWN], SetHead)
        return labels if is_set else np.array(labels, self.classes_.dtype)

    def predict_proba(self, X: Any) -> Any:
        """`probabilities[document, label]`, in the order of `classes_`."""
        decoded = self._decoded(self._nodes(X), {})
        return self._for_each_column([each.probabilities for each in decoded.values()])

    def score(self, X: Any, y: Any = None) -> float:
        """The share of known labels that are predicted right, as a mean over the levels or columns.
        A set must be right as a whole.
        """
        known = self._stage.known(nodes := self._nodes(X), listed(y))
        if not (known := {column: each for column, each in known.items() if any(each)}):
            raise PartwiseError("X has no labels to score against")
        decoded = self._decoded(nodes, {})
        return float(np.mean([accuracy(nodes, decoded[name], known[name]) for name in known]))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags

    def _for_each_column(self, values: list[Any]) -> Any:
        return values[0] if OWN in self._trained.stage.heads else values

    def _decoded(self, nodes: Nodes, pins: Mapping[str, Known]) -> dict[str, Decoded]:
        with progress.shown(self.verbose):
            stage = self._stage
            return stage.decode(nodes, pins, self._encoder(stage.encoder), self._threads())

    def _nodes(self, X: Any, name: str = "X", is_training: bool = False) -> Nodes:
        reads_html = is_training or self._stage.features.reads_html
        return Nodes.of(X, name, str(self.language), reads_html)

    def _encoder(self, trained_with: EncoderRecord | None) -> Encoder | None:
        return None if self.encoder is None else Encoder.load(self.encoder, trained_with)

    def _options(self) -> "ClassifierOptions":
        from partwise.training.classifying.classifier import ClassifierOptions

        return ClassifierOptions.of(self.get_params())
