"""`DocumentClassifier`: labels for documents, their sentences, and any levels between."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from partwise.data.corpus import listed
from partwise.data.documents import are_documents
from partwise.data.nodes import DOCUMENT, Nodes
from partwise.data.values import Label
from partwise.estimators.base import Estimator
from partwise.neural.encoder import Encoder, EncoderRecord
from partwise.runtime import progress
from partwise.runtime.arrays import Array, Doubles
from partwise.stages.classifying.levels import Known, gold_labels, known_labels
from partwise.stages.classifying.stage import ClassifierStage, Decoded

if TYPE_CHECKING:
    from partwise.training.classifier import ClassifierOptions


@dataclass(kw_only=True, eq=False, repr=False)
class DocumentClassifier(Estimator[ClassifierStage]):
    """Labels every level of a document at once, so that each level informs the others.

    `X` is a list of documents as `partwise.read` gives them, in which any node may have a "label"
    and a "vector" of numbers. Or it is a list of texts, and `y` has their labels. Levels without
    labels are latent, and are predicted all the same.

    Parameters:
        learner: "auto" (which is "crf"), "crf", "perceptron", "mira", "ssvm" or "m3n".
        joint: False labels each node on its own.
        encoder: A folder or Hugging Face name of a model whose sentence vectors are added.
        language: The language code by which texts are split into sentences.
        C: Regularization of "mira", "ssvm" and "m3n": a larger C fits the data more closely.
        k: How many competitors MIRA corrects at once.
        iterations: Passes over the data. The default depends on the learner.
        random_state: The seed. The same seed, data and settings give the same model.
        n_jobs: Threads; the default is all cores. Results do not depend on it.
        verbose: Report choices and progress on standard error.

    After `fit`, see `classes_` (of documents), `level_classes_`, `learner_` and `n_iter_`.
    """

    _stage_kind, _plain_text = ClassifierStage, "text"

    learner: str = "auto"
    joint: bool = True
    encoder: str | os.PathLike[str] | None = None
    language: str = "en"
    C: float | None = None
    k: int | None = None
    iterations: int | None = None
    random_state: int | None = 0
    n_jobs: int | None = None
    verbose: bool = False

    @property
    def classes_(self) -> Array:
        return np.array(self._trained.stage.layout.classes[DOCUMENT])

    @property
    def level_classes_(self) -> dict[str, list[Label]]:
        """The labels of "document", "sentence", and levels between such as "depth 1"."""
        return {level: list(labels) for level, labels in self._trained.stage.layout.classes.items()}

    def fit(self, X: Any, y: Any = None, *, dev: Any = None) -> Self:
        """With `dev`, documents or a pair `(X, y)`, the iteration that is best there is kept."""
        from partwise.training.classifier import train_classifier

        with (options := self._options()).running():
            return self._adopt(
                train_classifier(options, self._nodes(X), y, dev, self._encoder(None))
            )

    def predict(self, X: Any, *, keep: bool = False, confidence: bool = False) -> Any:
        """Documents with a "label" on every node; or, for texts, an array of their labels.

        `keep` pins the labels that documents have. `confidence` adds each label's probability: as
        a node's "confidence", or in (label, probability) pairs. A label that is replaced moves to
        "given_label".
        """
        nodes = self._nodes(X := listed(X))
        decoded = self._decoded(nodes, pins := known_labels(nodes) if keep else [])
        if not len(X) or are_documents(X):
            nodes.warn_of_empty("it gets no label")
            return self._stage.written(nodes, decoded, pins, confidence)
        nodes.warn_of_empty("it gets the label that is likeliest without one")
        roots = np.searchsorted(decoded.nodes, nodes.offsets[:-1])
        labels, confidences = self.classes_[decoded.labels[roots]], decoded.confidences
        pairs = zip(labels.tolist(), map(confidences.__getitem__, roots), strict=True)
        return list(pairs) if confidence else labels

    def predict_proba(self, X: Any) -> Doubles:
        """`probabilities[document, label]`, in the order of `classes_`."""
        kept, _, probabilities = self._decoded(nodes := self._nodes(X), [])
        return probabilities[np.searchsorted(kept, nodes.offsets[:-1]), : len(self.classes_)]

    def score(self, X: Any, y: Any = None) -> float:
        """The share of known labels that are predicted right, as a mean over the levels."""
        stage, nodes = self._stage, self._nodes(X)
        score = stage.scorer(
            nodes, gold_labels(nodes, y, "X"), self._encoder(stage.encoder), self._threads()
        )
        return score(stage.weights)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags

    def _decoded(self, nodes: Nodes, pins: Known) -> Decoded:
        with progress.shown(self.verbose):
            stage = self._stage
            return stage.decoder(nodes, pins, self._encoder(stage.encoder), self._threads())(
                stage.weights
            )

    def _nodes(self, X: Any) -> Nodes:
        return Nodes.of(X, "X", str(self.language))

    def _encoder(self, trained_with: EncoderRecord | None) -> Encoder | None:
        return None if self.encoder is None else Encoder.load(self.encoder, trained_with)

    def _options(self) -> "ClassifierOptions":
        from partwise.training.classifier import ClassifierOptions

        return ClassifierOptions.of(self.get_params())
