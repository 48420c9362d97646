"""A trained tagger."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from partwise.data.chunks import SCHEMES
from partwise.data.conllu import COLUMNS
from partwise.data.labels import TokenLabels
from partwise.data.model_file import require, require_labels, require_strings, require_temperature
from partwise.data.table import Column, Table
from partwise.data.values import Label
from partwise.features.gazetteer import Gazetteer
from partwise.features.kernels import Kernel
from partwise.features.label_factors import SEPARATOR
from partwise.features.lexicon import Lexicon
from partwise.runtime.arrays import Array
from partwise.runtime.errors import PartwiseError
from partwise.stages.stage import Prediction, Ranking, State, Want
from partwise.stages.tagging.chain_model import Added, ChainModel
from partwise.stages.tagging.decoding import ChainDecoder, Decoder
from partwise.stages.tagging.factored_model import FactoredModel
from partwise.stages.tagging.greedy import GreedyModel
from partwise.stages.tagging.inputs import ARRAYS, DICTS, WORDS, Extractor, Sequences, TokenFeatures
from partwise.stages.tagging.joint_labels import AND, cells_of, joint_labels
from partwise.stages.tagging.labels import pins_of
from partwise.stages.tagging.lattice_decoding import factored_decoder, rewriting_decoder
from partwise.stages.tagging.rewriter import Rewriter, tags_of
from partwise.stages.tagging.states import ChainStates, states_of
from partwise.stages.tagging.target import Target

if TYPE_CHECKING:
    from partwise.neural.network import Mix

Model = ChainModel | GreedyModel | FactoredModel | Rewriter

MOST_LABELS, MOST_FACTORED_LABELS = 2000, 50_000


@dataclass(frozen=True)
class TaggerStage:
    """`column` is the one that it was trained on, or None after lists. Joint labels have several,
    as in `upos+feats`. Each has one of the `temperatures`, which calibrate its probabilities.
    Whole spans may have a `span_temperature` of their own. `states.py` explains `marks_ends`.

    With `reads_alternatives`, a given label `A|B` means either. `mix` adds a network's scores.
    """

    name: ClassVar[str] = "tagger"

    model: Model
    features: TokenFeatures
    classes: list[Label]
    scheme: str | None
    column: str | None
    temperatures: Sequence[float] = (1.0,)
    reads_alternatives: bool = False
    mix: "Mix | None" = None
    span_temperature: float | None = None
    marks_ends: bool = False

    @property
    def states(self) -> ChainStates:
        return states_of(tuple(self.classes), self.scheme, self.marks_ends)

    @property
    def joint_columns(self) -> list[str]:
        """Empty if a label fills one column."""
        return self.column.split(AND) if self.column and AND in self.column else []

    @property
    def label_columns(self) -> list[str]:
        """The names under which a network knows its labels."""
        return self.joint_columns or [self.column or "label"]

    @property
    def target(self) -> Target:
        weighted = self.model if isinstance(self.model, Rewriter) else self.model.features
        return Target(self.column, self.features, self.classes, weighted.keys)

    @cached_property
    def reads(self) -> frozenset[str]:
        return self.features.input_columns

    @cached_property
    def writes(self) -> frozenset[str]:
        return frozenset(self.joint_columns or [self.column if self.column in COLUMNS else "upos"])

    @property
    def has_probabilities(self) -> bool:
        return not isinstance(self.model, GreedyModel)

    @property
    def prefers_columns(self) -> bool:
        """Whether plain text should become a column file, since its labels are not CoNLL-U's."""
        if self.joint_columns:
            return False
        is_from_columns = self.column not in (None, *COLUMNS)
        return bool(self.scheme) or self.target.labels_spans or is_from_columns

    def predict(self, table: Table, want: Want, n_jobs: int | None) -> Prediction:
        names = self.joint_columns or [self.target.checked(table)]
        given = replace(Sequences.of_table(table), may_be_blank=not want.checks_input)
        decoder = self.decoder(given, names[0], want.keep, n_jobs)
        alternatives, columns, probabilities = None, {}, {}
        if k := want.alternatives:
            alternatives, path = Ranking.flattened(decoder.k_best(k, self.temperatures[0]))
        else:
            path = decoder.best()
        for name, cells, temperature in zip(
            names, self.cells(decoder), self.temperatures, strict=True
        ):
            columns[name] = cells.take(path).compact()
            if want.probabilities:
                probabilities[name] = decoder.confidences(path, temperature, cells.codes)
            if want.keep and self.joint_columns:  # No class may have all of a token's pins.
                copies = table.take(alternatives.sentences) if alternatives else table
                pinned = pins_of(Sequences.of_table(copies), True, name, False).known()
                columns[name] = copies.columns[name].where(pinned, columns[name])
                if want.probabilities:
                    probabilities[name][pinned] = 1
        return Prediction(columns, probabilities, alternatives)

    def cells(self, decoder: Decoder) -> list[Column]:
        """For each column that it writes, the text of each of the decoder's classes."""
        return self._cells if decoder.classes is self.classes else self.cells_of(decoder.classes)

    @cached_property
    def _cells(self) -> list[Column]:
        return self.cells_of(self.classes)

    def cells_of(self, classes: Sequence[Label]) -> list[Column]:
        texts = list(map(str, classes))
        numbers = np.arange(len(texts), dtype=np.int32)
        return cells_of(texts) if self.joint_columns else [Column(numbers, texts)]

    def cell_of(self, label: str, column: int) -> str:
        return label.split(SEPARATOR)[column] if self.joint_columns else label

    def decoder(
        self, given: Sequences, column: str | None, keep: Any, n_jobs: int | None
    ) -> Decoder:
        """`keep` is True for the labels in a corpus's `column`, or else lists of pins."""
        if keep is True and not given.is_corpus:
            raise PartwiseError("keep=True needs a corpus; with lists, pass the labels as keep")
        # Files hold text, whatever the labels were in training.
        stage, pins = self, None
        if keep is True:
            stage = replace(self, classes=list(texts := list(map(str, self.classes))))
        if keep is True and self.joint_columns:
            pins = joint_labels([pins_of(given, True, n, False) for n in self.joint_columns], texts)
        elif keep is not False and keep is not None:
            pins = pins_of(given, keep, column, self.reads_alternatives)
        return stage.decoder_of(given, self.features.extractor(given), pins, n_jobs)

    def decoder_of(
        self,
        given: Sequences,
        extract: Extractor,
        pins: TokenLabels | None = None,
        n_jobs: int | None = 1,
    ) -> Decoder:
        if isinstance(model := self.model, Rewriter):
            tags = tags_of(given.table, self.features.columns)
            return rewriting_decoder(model, tags, given, extract, pins, n_jobs)
        adder = self.mix and partial(self._added, self.mix, given.table, n_jobs)
        if isinstance(model, FactoredModel):
            return factored_decoder(model, self.classes, given, extract, pins, n_jobs, adder)
        return ChainDecoder(
            model, self.classes, self.scheme, given, extract, pins, n_jobs, adder, self.marks_ends
        )

    def _added(
        self, mix: "Mix", table: Table, n_jobs: int | None, classes: Sequence[Label]
    ) -> Callable[[slice], Added]:
        cells = dict(zip(self.label_columns, self.cells_of(classes), strict=True))
        scores = mix.network.label_scores(table, cells, n_jobs)
        return lambda tokens: Added(mix.linear, mix.neural * scores(tokens))

    def facts(self) -> dict[str, Any]:
        found: dict[str, Any] = {"scheme": self.scheme, "predicts": self.column}
        reads = [self.features.kind, *sorted(self.reads - {"form"})]
        found |= {"reads": ", ".join(reads), "labels": self.classes}
        if isinstance(self.model, FactoredModel | Rewriter):  # There are too many to list.
            found["labels"] = len(self.classes)
        found |= {"templates": len(self.features.templates)}
        found |= {"word classes": bool(self.features.lexicon)}
        found |= {"names in its gazetteer": (names := self.features.gazetteer) and len(names.keys)}
        return {key: value for key, value in found.items() if value}

    def state(self) -> State:
        features, extra = self.features, self.features.lexicon or self.features.kernel
        values: dict[str, Any] = {
            "classes": self.classes,
            "scheme": self.scheme,
            "column": self.column,
            "temperatures": self.temperatures,
        }
        values |= {"input": features.kind, "templates": features.templates, "width": features.width}
        model = self.model
        more, arrays = model.export() if isinstance(model, Rewriter) else ({}, model.export())
        listed, names = features.gazetteer.export() if features.gazetteer else ({}, {})
        values |= {"optional": features.optional, "span_temperature": self.span_temperature}
        values |= {"marks_ends": self.marks_ends}
        return values | more | listed, arrays | names | (extra.export() if extra else {})

    @staticmethod
    def restore(values: Mapping[str, Any], arrays: Mapping[str, Array]) -> "TaggerStage":
        is_pruned = "edits" in values or "factors.lanes" in arrays
        most, column = MOST_FACTORED_LABELS if is_pruned else MOST_LABELS, values["column"]
        classes = require_labels(values["classes"], most)
        require(values["scheme"] in (None, *SCHEMES), "scheme")
        require(values["input"] in (WORDS, DICTS, ARRAYS), "input")
        templates, width = require_strings(values["templates"], "templates"), int(values["width"])
        lexicon = Lexicon.restore(arrays) if "lexicon.keys" in arrays else None
        kernel = Kernel.restore(arrays, width)
        names = Gazetteer.restore(values["gazetteer"], arrays) if "gazetteer" in values else None
        optional = require_strings(values.get("optional", []), "columns")
        features = TokenFeatures(
            values["input"], templates, width, lexicon, kernel, names, optional
        )
        require(
            isinstance(column, str | None) and column not in features.columns.values(), "column"
        )
        model: Model
        marks_ends = values.get("marks_ends") is True
        if "edits" in values:
            require(features.kind == WORDS and templates, "input")
            model = Rewriter.restore(values, arrays)
        else:
            kind: Any = (
                FactoredModel if is_pruned else ChainModel if "links" in arrays else GreedyModel
            )
            count = len(states_of(tuple(classes), "IOB2", True).names if marks_ends else classes)
            require(kind is ChainModel or not marks_ends, "states")
            model = kind.restore(arrays, count)
        temperatures = list(map(require_temperature, values["temperatures"]))
        stage = TaggerStage(model, features, classes, values["scheme"], column, temperatures)
        stage = replace(stage, marks_ends=marks_ends)
        if (for_spans := values.get("span_temperature")) is not None:
            stage = replace(stage, span_temperature=require_temperature(for_spans))
        if joint := stage.joint_columns:
            require(set(joint) <= {"upos", "xpos", "feats"} and is_pruned, "column")
            require(len(cells_of(require_strings(classes, "labels"))) == len(joint), "labels")
        require(len(temperatures) == max(len(joint), 1), "temperatures")
        return stage
