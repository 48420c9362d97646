"""A trained classifier of documents and their sentences."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from partwise.data.documents import Document
from partwise.data.label_columns import OWN, sheet_of
from partwise.data.model_file import require, require_strings
from partwise.data.multi_label import SEPARATORS
from partwise.data.nodes import DOCUMENT, Nodes
from partwise.data.results import NodeLabel, write_labels
from partwise.neural.encoder import Encoder, EncoderRecord
from partwise.runtime.arrays import Array, Ints
from partwise.runtime.errors import PartwiseError
from partwise.runtime.threads import ordered_map
from partwise.stages.classifying.flat import FlatHead
from partwise.stages.classifying.head import ColumnHead, Decoded
from partwise.stages.classifying.joint import JointHead
from partwise.stages.classifying.levels import Known, known_labels
from partwise.stages.classifying.node_features import NodeFeatures, batches_of, encoded_by
from partwise.stages.classifying.sets import SetHead
from partwise.stages.stage import State, nested, within

_HEADS: dict[str, type[ColumnHead]] = {each.kind: each for each in (FlatHead, JointHead, SetHead)}


@dataclass(frozen=True)
class ClassifierStage:
    """`heads` has one for each column of labels, by its title."""

    name: ClassVar[str] = "classifier"

    features: NodeFeatures
    encoder: EncoderRecord | None
    heads: Mapping[str, ColumnHead]

    def known(self, nodes: Nodes, y: Any = None) -> dict[str, Known]:
        """The labels that some documents have, for each column."""
        return {
            column: known_labels(nodes, y, column, getattr(head, "separator", None))
            for column, head in self.heads.items()
        }

    def decode(
        self, nodes: Nodes, pins: Mapping[str, Known], encoder: Encoder | None, n_jobs: int | None
    ) -> dict[str, Decoded]:
        if bool(encoder) != bool(self.encoder):
            raise PartwiseError(
                f"this model was trained {'with' if self.encoder else 'without'} an encoder; "
                f"{'name that one' if self.encoder else 'name none'}, or train again"
            )

        def of_batch(documents: Ints) -> dict[str, Decoded]:
            some, numbers = nodes.take(documents), nodes.nodes_of(documents)
            matrix, found = self.features.matrix(some, encoded_by(encoder, some, n_jobs)), {}
            for column, head in self.heads.items():
                own: Known = [pins[column][at] if pins else frozenset() for at in numbers.tolist()]
                decoded = head.decode(some, matrix, own)
                found[column] = decoded._replace(nodes=numbers[decoded.nodes])
            return found

        # One encoder keeps all cores busy by itself.
        found = list(ordered_map(of_batch, batches_of(nodes), 1 if encoder else n_jobs))
        return {
            column: _joined([each[column] for each in found], len(head.classes[DOCUMENT]))
            for column, head in self.heads.items()
        }

    def written(
        self,
        nodes: Nodes,
        decoded: Mapping[str, Decoded],
        pins: Mapping[str, Known],
        confidence: bool,
    ) -> list[Document]:
        """The documents with their new labels. An empty one gets none."""
        for column, head in self.heads.items():
            is_set = isinstance(head, SetHead)
            own = pins[column] if pins else [frozenset()] * len(nodes.items)
            pinned = [bool(each) if is_set else len(each) == 1 for each in own]
            every = range(len(own)) if column == OWN and not is_set else nodes.roots.tolist()
            results = {at: NodeLabel(nodes.items[at], None, None, pinned[at]) for at in every}
            numbers, labels, confidences, _ = decoded[column]
            for at, label, probability in zip(
                numbers.tolist(), labels, confidences.tolist(), strict=True
            ):
                shown = (1.0 if pinned[at] else probability) if confidence else None
                label = as_cell(label, head) if sheet_of(nodes.items[at]) else label
                results[at] = NodeLabel(nodes.items[at], label, shown, pinned[at])
            for number, document in nodes.empty.items():
                root = int(nodes.roots[number])
                results[root] = NodeLabel(document, None, None, pinned[root])
            write_labels(results.values(), column)
        return nodes.with_empty_as_given()

    def facts(self) -> dict[str, Any]:
        return {
            f"{column or level} labels": list(labels)
            for column, head in self.heads.items()
            for level, labels in head.classes.items()
        }

    def state(self) -> State:
        values, arrays = self.features.export()
        heads, of_heads = nested({str(at): h.state() for at, h in enumerate(self.heads.values())})
        kinds = [head.kind for head in self.heads.values()]
        values |= {"columns": list(self.heads), "kinds": kinds, "heads": heads}
        return values | {"encoder": self.encoder and self.encoder.state()}, arrays | of_heads

    @staticmethod
    def restore(values: Mapping[str, Any], arrays: Mapping[str, Array]) -> "ClassifierStage":
        features = NodeFeatures.restore(values, arrays)
        encoder = EncoderRecord.restore(values["encoder"]) if values["encoder"] else None
        require(bool(encoder) == (features.vector_size < features.centres.shape[1]), "encoder")
        heads = [
            _HEADS[kind].restore(
                values["heads"][str(at)], within(str(at), arrays), features.columns
            )
            for at, kind in enumerate(values["kinds"])
        ]
        require(columns := require_strings(values["columns"], "columns"), "columns")
        return ClassifierStage(features, encoder, dict(zip(columns, heads, strict=True)))


def as_cell(label: Any, head: ColumnHead) -> Any:
    """A set is joined as in the sheet that was trained on. If a label has that mark, or there was
    none, it stays a list, which a sheet holds as JSON.
    """
    if not isinstance(head, SetHead):
        return label
    separator, texts = head.separator or SEPARATORS[0], list(map(str, label))
    return label if any(separator in text for text in texts) else separator.join(texts)


def _joined(pieces: list[Decoded], width: int) -> Decoded:
    return Decoded(
        np.concatenate([np.zeros(0, np.int64), *(each.nodes for each in pieces)]),
        [label for each in pieces for label in each.labels],
        np.concatenate([np.zeros(0), *(each.confidences for each in pieces)]),
        np.concatenate([np.zeros((0, width)), *(each.probabilities for each in pieces)]),
    )
