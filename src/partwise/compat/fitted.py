"""A trained `CRF`: a tagger, with the names of its features, which a tagger does not keep."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from partwise.data.values import Label
from partwise.estimators.access import stage_of
from partwise.estimators.loading import load
from partwise.estimators.tagger import Tagger
from partwise.runtime.arrays import Floats
from partwise.runtime.errors import PartwiseError
from partwise.stages.tagging.chain_model import ChainModel
from partwise.stages.tagging.inputs import DICTS


class TrainingLog(NamedTuple):
    """A dict for each iteration, under the keys that python-crfsuite uses."""

    iterations: list[dict[str, Any]]

    @property
    def last_iteration(self) -> dict[str, Any]:
        return self.iterations[-1]


@dataclass
class FittedCrf:
    """`labels` are in order of first appearance, as CRFsuite lists them; the tagger sorts its own.

    `names` has a name for each row of the tagger's weights. A model file holds none.
    """

    tagger: Tagger
    labels: list[Label]
    names: list[str] | None = field(default=None, repr=False)
    log: TrainingLog | None = field(default=None, repr=False)

    @staticmethod
    def read(path: Any) -> "FittedCrf":
        if is_crfsuite_file(path):
            raise PartwiseError(
                f"{path}: this is a model of CRFsuite, which partwise cannot read; train again "
                "with another model_filename"
            )
        stage = stage_of(tagger := load(Path(path)))
        is_chain = isinstance(tagger, Tagger) and isinstance(stage.model, ChainModel)
        if not (is_chain and stage.features.kind == DICTS):
            raise PartwiseError(
                f"{path}: this model is not a chain over feature dicts; open it with partwise.load"
            )
        return FittedCrf(tagger, tagger.classes_)

    @property
    def model(self) -> ChainModel:
        model: ChainModel = stage_of(self.tagger).model
        return model

    @property
    def attributes(self) -> list[str]:
        if self.names is None:
            raise PartwiseError(
                "a model file holds hashes of its features and not their names; to keep the "
                "names, save the fitted CRF with pickle or joblib"
            )
        return self.names

    @cached_property
    def state_features(self) -> dict[tuple[str, Label], float]:
        return self._named(self.attributes, self.model.features.weights)

    @cached_property
    def transition_features(self) -> dict[tuple[Label, Label], float]:
        return self._named(self.tagger.classes_, self.model.links[:-1])

    @cached_property
    def size(self) -> int:
        with TemporaryDirectory() as folder:
            self.tagger.save(path := Path(folder, "model.pw"))
            return path.stat().st_size

    def __reduce__(self) -> tuple[Any, ...]:
        """Without the cached dicts, which are larger than the model."""
        return FittedCrf, (self.tagger, self.labels, self.names, self.log)

    def _named(self, rows: list[Any], weights: Floats) -> dict[tuple[Any, Label], float]:
        classes, (at, labels) = self.tagger.classes_, np.nonzero(weights)
        found = zip(at.tolist(), labels.tolist(), weights[at, labels].tolist(), strict=True)
        return {(rows[row], classes[label]): weight for row, label, weight in found}


def is_crfsuite_file(path: Any) -> bool:
    try:
        with Path(path).open("rb") as stream:
            return stream.read(4) == b"lCRF"
    except OSError:  # Whoever goes on to read or write the file reports why that fails.
        return False
