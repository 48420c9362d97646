"""A trained tagger."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from partwise.data.chunks import SCHEMES
from partwise.data.conllu import COLUMNS
from partwise.data.model_file import require, require_labels, require_strings
from partwise.data.table import Column, Table
from partwise.data.values import Label
from partwise.features.kernels import Kernel
from partwise.features.lexicon import Lexicon
from partwise.runtime.arrays import Array
from partwise.runtime.errors import PartwiseError
from partwise.stages.stage import Prediction, Ranking, State, Want
from partwise.stages.tagging.chain_model import ChainModel
from partwise.stages.tagging.decoding import Decoder, Model
from partwise.stages.tagging.greedy import GreedyModel
from partwise.stages.tagging.inputs import ARRAYS, DICTS, WORDS, Sequences, TokenFeatures
from partwise.stages.tagging.labels import pins_of
from partwise.stages.tagging.target import Target

MOST_LABELS = 2000


@dataclass(frozen=True)
class TaggerStage:
    """`column` is the one that it was trained on, or None after lists. With `reads_alternatives`,
    a given label `A|B` means either.
    """

    name: ClassVar[str] = "tagger"

    model: Model
    features: TokenFeatures
    classes: list[Label]
    scheme: str | None
    column: str | None
    reads_alternatives: bool = False

    @property
    def target(self) -> Target:
        return Target(self.column, self.features, self.classes, self.model.features.keys)

    @property
    def reads(self) -> frozenset[str]:
        return frozenset(n for n in self.features.columns.values() if not n.startswith("class"))

    @property
    def writes(self) -> frozenset[str]:
        return frozenset([self.column if self.column in COLUMNS else "upos"])

    @property
    def has_probabilities(self) -> bool:
        return isinstance(self.model, ChainModel)

    @property
    def prefers_columns(self) -> bool:
        """Whether plain text should become a column file, since its labels are not CoNLL-U's."""
        is_from_columns = self.column not in (None, *COLUMNS)
        return bool(self.scheme) or self.target.labels_spans or is_from_columns

    def predict(self, table: Table, want: Want, n_jobs: int | None) -> Prediction:
        column = self.target.checked(table)
        decoder = self.decoder(Sequences.of_table(table), column, want.keep, n_jobs)
        alternatives, probabilities = None, {}
        if want.alternatives:
            alternatives, path = Ranking.flattened(decoder.k_best(want.alternatives))
        else:
            path = decoder.best()
        if want.probabilities:
            probabilities[column] = decoder.marginals()[np.arange(table.size), path]
        labels = Column(path.astype(np.int32), list(map(str, decoder.classes)))
        return Prediction({column: labels}, probabilities, alternatives)

    def decoder(
        self, given: Sequences, column: str | None, keep: Any, n_jobs: int | None
    ) -> Decoder:
        """`keep` is True for the labels in a corpus's `column`, or else lists of pins."""
        if keep is True and not given.is_corpus:
            raise PartwiseError("keep=True needs a corpus; with lists, pass the labels as keep")
        is_free = keep is False or keep is None
        pins = None if is_free else pins_of(given, keep, column, self.reads_alternatives)
        # Files hold text, whatever the labels were in training.
        classes: Sequence[Label] = list(map(str, self.classes)) if keep is True else self.classes
        extract = self.features.extractor(given)
        return Decoder(self.model, classes, self.scheme, given, extract, pins, n_jobs)

    def facts(self) -> dict[str, Any]:
        found: dict[str, Any] = {"scheme": self.scheme, "predicts": self.column}
        reads = [self.features.kind, *sorted(self.reads - {"form"})]
        found |= {"reads": ", ".join(reads), "labels": self.classes}
        found |= {"templates": len(self.features.templates)}
        return {
            k: v for k, v in (found | {"word classes": bool(self.features.lexicon)}).items() if v
        }

    def state(self) -> State:
        features, extra = self.features, self.features.lexicon or self.features.kernel
        values: dict[str, Any] = {
            "classes": self.classes,
            "scheme": self.scheme,
            "column": self.column,
        }
        values |= {"input": features.kind, "templates": features.templates, "width": features.width}
        return values, self.model.export() | (extra.export() if extra else {})

    @staticmethod
    def restore(values: Mapping[str, Any], arrays: Mapping[str, Array]) -> "TaggerStage":
        classes, column = require_labels(values["classes"], MOST_LABELS), values["column"]
        require(values["scheme"] in (None, *SCHEMES), "scheme")
        require(values["input"] in (WORDS, DICTS, ARRAYS), "input")
        templates, width = require_strings(values["templates"], "templates"), int(values["width"])
        lexicon = Lexicon.restore(arrays) if "lexicon.keys" in arrays else None
        kernel = Kernel.restore(arrays, width)
        features = TokenFeatures(values["input"], templates, width, lexicon, kernel)
        require(
            isinstance(column, str | None) and column not in features.columns.values(), "column"
        )
        model = (ChainModel if "links" in arrays else GreedyModel).restore(arrays, len(classes))
        return TaggerStage(model, features, classes, values["scheme"], column)
