"""`DocumentClassifier`: labels for documents, their sentences, and any levels between."""

import os
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from partwise.data.corpus import listed
from partwise.data.documents import are_documents
from partwise.data.duplicates import texts_of, usable_as_dev
from partwise.data.nodes import DOCUMENT, Nodes
from partwise.data.results import NodeLabel, write_labels
from partwise.data.values import Label
from partwise.estimators.base import Estimator, dev_pair
from partwise.estimators.choice import MARGIN_LEARNERS
from partwise.estimators.classifying.levels import (
    Known,
    allowed_labels,
    check_labelled,
    known_labels,
    label_sets,
    labelled_shares,
    without_empty,
)
from partwise.estimators.classifying.model import Decoded, Model
from partwise.estimators.classifying.problem import Hierarchies, LevelLayout
from partwise.estimators.classifying.reading import NodeFeatures
from partwise.estimators.notes import Notes
from partwise.features.encoder import Encoder
from partwise.learners.crf import OnlineCrf
from partwise.learners.learner import Learner
from partwise.linear.model import rows_from_arrays, rows_to_arrays
from partwise.runtime import progress
from partwise.runtime.arrays import Array, Doubles, Floats, sums_within
from partwise.runtime.errors import PartwiseError, check_choice

_LEARNERS: dict[str, Learner] = {"crf": OnlineCrf(iterations=15, rate=0.3), **MARGIN_LEARNERS}

_encoder_named = lru_cache(1)(Encoder.load)


class DocumentClassifier(Estimator):
    """Labels every level of a document at once, so that each level informs the others.

    `X` is a list of documents as `partwise.read` gives them, in which any node may have a "label"
    and a "vector" of numbers. Or it is a list of texts, and `y` has their labels. Levels without
    labels are latent, and are predicted all the same.

    Parameters:
        learner: "auto" (which is "crf"), "crf", "perceptron", "mira", "ssvm" or "m3n".
        joint: False labels each node on its own.
        encoder: A folder or Hugging Face name of an ONNX model, whose sentence vectors are added.
        language: The language code by which texts are split into sentences.
        C: The price of slack for "mira", "ssvm" and "m3n".
        k: How many competitors MIRA corrects at once.
        iterations: Passes over the data. The default depends on the learner.
        random_state: The seed. The same seed, data and settings give the same model.
        n_jobs: Threads; the default is all cores. Results do not depend on it.
        verbose: Report choices and progress on standard error.

    After `fit`, see `classes_` (of documents), `level_classes_`, `learner_` and `n_iter_`.
    """

    learner_: str
    _plain_text = "text"

    def __init__(
        self,
        *,
        learner: str = "auto",
        joint: bool = True,
        encoder: str | os.PathLike[str] | None = None,
        language: str = "en",
        C: float | None = None,
        k: int | None = None,
        iterations: int | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.learner = learner
        self.joint = joint
        self.encoder = encoder
        self.language = language
        self.C = C
        self.k = k
        self.iterations = iterations
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    @property
    def classes_(self) -> Array:
        return np.array(self._model.layout.classes[DOCUMENT])

    @property
    def level_classes_(self) -> dict[str, list[Label]]:
        """The labels of "document", "sentence", and levels between such as "depth 1"."""
        return {level: list(labels) for level, labels in self._model.layout.classes.items()}

    def fit(self, X: Any, y: Any = None, *, dev: Any = None) -> Self:
        """With `dev`, documents or a pair `(X, y)`, the iteration that is best there is kept."""
        name, learner = self._learner(_LEARNERS)
        check_choice("joint", self.joint, (True, False))
        nodes = self._nodes(X, "X")
        levels, known = nodes.levels, without_empty(known_labels(nodes, listed(y)), nodes)
        check_labelled(nodes, known)
        classes, shares = label_sets(levels, known), labelled_shares(levels, known)
        with self._training():
            encoder = self._encoder()
            encoded = encoder.vectors(nodes.texts, self._threads()) if encoder else None
            reading, features = NodeFeatures.fit(nodes, encoded)
            pairs = zip(levels[nodes.parents].tolist(), levels.tolist(), strict=True)
            linked = sorted({pair for pair in pairs if self.joint and pair[1] != DOCUMENT})
            layout = LevelLayout(classes, linked, reading.columns)
            progress.say(f"Training by {name} on {len(nodes.documents):,} documents.")
            for level, share in shares.items():
                progress.say(f"  {level}: {len(classes[level])} labels, known for {share:.0%}")
            model = Model(layout, reading, encoder.checksum if encoder else None, name == "crf")
            problem = model.problem(Hierarchies(layout, nodes, levels, features), levels, known)
            dev_score = None if dev is None else self._scorer(model, *dev_pair(dev), nodes)
            result, self.n_iter_ = learner.train(
                problem, layout.start(shares), self._seed(), dev_score
            )
        self._model, self._weights, self.learner_ = model, result.weights, name
        self._titles = nodes.titles
        sizes = {"documents": len(nodes.documents), "sentences": len(nodes.leaves)}
        self._notes = Notes(
            sizes | {"known labels": sum(map(bool, known))}, model.strongest(result.weights, nodes)
        )
        return self

    def predict(self, X: Any, *, keep: bool = False, confidence: bool = False) -> Any:
        """Documents with a "label" on every node; or, for texts, an array of their labels.

        `keep` pins the labels that documents have. `confidence` adds each label's probability: as
        a node's "confidence", or in (label, probability) pairs. A label that is replaced moves to
        "given_label".
        """
        nodes = self._nodes(X := listed(X), "X")
        levels, known = nodes.levels, known_labels(nodes) if keep else []
        kept, chosen, probabilities = self._decoded(nodes, known)
        own = probabilities[np.arange(len(kept)), chosen].tolist()
        if len(X) and not are_documents(X):
            nodes.warn_of_empty("it gets the label that is likeliest without one")
            roots = np.searchsorted(kept, nodes.offsets[:-1])
            labels = self.classes_[chosen[roots]]
            pairs = zip(labels.tolist(), [own[root] for root in roots], strict=True)
            return list(pairs) if confidence else labels
        nodes.warn_of_empty("it gets no label")
        pinned = [len(choice) == 1 for choice in known] or [False] * len(levels)
        classes, level_of = self._model.layout.classes, levels.tolist()
        found = {
            node: (classes[level_of[node]][label], 1.0 if pinned[node] else probability)
            for node, label, probability in zip(kept.tolist(), chosen.tolist(), own, strict=True)
        }
        results = []
        for number, node in enumerate(nodes.items):
            label, probability = found.get(number, (None, None))
            results.append(
                NodeLabel(node, label, probability if confidence else None, pinned[number])
            )
        for number, document in nodes.empty.items():
            root = nodes.offsets[number]
            results[root] = NodeLabel(document, None, None, pinned[root])
        write_labels(results)
        return nodes.with_empty_as_given()

    def predict_proba(self, X: Any) -> Doubles:
        """`probabilities[document, label]`, in the order of `classes_`."""
        nodes = self._nodes(X, "X")
        kept, _, probabilities = self._decoded(nodes, [])
        return probabilities[np.searchsorted(kept, nodes.offsets[:-1]), : len(self.classes_)]

    def score(self, X: Any, y: Any = None) -> float:
        """The share of known labels that are predicted right, as a mean over the levels."""
        self._check_fitted()
        return self._scorer(self._model, X, y, None)(self._weights)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags

    def _scorer(
        self, model: Model, X: Any, y: Any, training: Nodes | None
    ) -> Callable[[Floats], float]:
        """With `training`, the data is dev data, and what is in both is not scored."""
        nodes = self._nodes(X, name := "dev" if training else "X")
        levels, known = nodes.levels, known_labels(nodes, listed(y))
        labelled = np.array(list(map(bool, known)), np.bool_)
        if not labelled.any():
            raise PartwiseError(f"{name} has no labels to score against")
        if training:
            has_labels = sums_within(nodes.offsets, labelled) > 0
            usable = usable_as_dev(
                texts_of(nodes.documents), texts_of(training.documents), has_labels
            )
            labelled &= np.repeat(usable, np.diff(nodes.offsets))
        allowed = allowed_labels(levels, known, model.layout.classes, model.layout.width)
        decode = model.decoder(nodes, [], self._encoder(), self._threads())

        def score(weights: Floats) -> float:
            kept, chosen, _ = decode(weights)
            right = np.zeros(len(levels))
            right[kept] = allowed[kept, chosen]
            each = [right[labelled & (levels == own)].mean() for own in np.unique(levels[labelled])]
            return float(np.mean(each))

        return score

    def _decoded(self, nodes: Nodes, pins: Known) -> Decoded:
        self._check_fitted()
        with progress.shown(self.verbose):
            return self._model.decoder(nodes, pins, self._encoder(), self._threads())(self._weights)

    def _nodes(self, X: Any, name: str) -> Nodes:
        return Nodes.of(X, name, str(self.language))

    def _encoder(self) -> Encoder | None:
        if self.encoder is None:
            return None
        if not isinstance(self.encoder, str | os.PathLike):
            raise PartwiseError(f"encoder must be a folder or a name; got {self.encoder!r:.60}")
        name = os.fspath(self.encoder)
        # A folder's files may change, and another folder may have the same relative name.
        return Encoder.load(name) if Path(name).is_dir() else _encoder_named(name)

    def _particulars(self) -> dict[str, Any]:
        return {f"{level} labels": labels for level, labels in self.level_classes_.items()}

    def _export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        fitted, arrays = self._model.export()
        fitted |= {"learner": self.learner_, "iterations": self.n_iter_, "titles": self._titles}
        return fitted, arrays | rows_to_arrays(self._weights, self._model.layout.width, "nodes")

    def _restore(self, fitted: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
        self._model = Model.restore(fitted, arrays)
        self._titles = {role: str(title) for role, title in fitted["titles"].items()}
        layout = self._model.layout
        self._weights = rows_from_arrays(arrays, "nodes", layout.rows, layout.width)
        self.learner_, self.n_iter_ = fitted["learner"], fitted["iterations"]
