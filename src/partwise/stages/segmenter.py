"""How a treebank cuts text into words, learned as its departures from Unicode's rules."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from partwise.data.chunks import Chunks
from partwise.data.model_file import require_strings
from partwise.data.pieces import CUT, INNER, JOINED, SPACE, Pieces
from partwise.data.table import Column, Table
from partwise.features.attributes import Attributes
from partwise.features.window import Window
from partwise.runtime.arrays import Array, Codes, Ints, offsets_of, runs
from partwise.stages.multiword import MultiwordTokens
from partwise.stages.stage import State
from partwise.stages.tagging.chain_model import ChainModel

# The labels of a gap: as Unicode has it, the opposite, or between two words of one token.
GAP_LABELS = KEPT, FLIPPED, WITHIN_TOKEN = range(3)
_BATCH = 20_000


@dataclass(frozen=True)
class Segmenter:
    """`splits` has the words of multi-word tokens. Without a `model`, Unicode's gaps stand."""

    name: ClassVar[str] = "segmenter"

    templates: Sequence[str]
    model: ChainModel | None
    splits: MultiwordTokens

    def gaps(self, pieces: Pieces) -> Codes:
        if not (self.model and (open_ := pieces.gaps != SPACE).any()):
            return pieces.gaps
        rules, gaps = Chunks(GAP_LABELS).rules(None), pieces.gaps.copy()
        batches = open_gaps(pieces, self.templates)
        labels = np.concatenate([self.model.decode(*batch, rules, None) for batch in batches])
        gaps[open_] = np.choose(labels, [gaps[open_], JOINED + CUT - gaps[open_], INNER])
        return gaps

    def words_of(self, token: str) -> list[str]:
        return self.splits.words_of(token)

    def state(self) -> State:
        arrays = self.model.export() if self.model else {}
        return {"templates": self.templates, "tokens": self.splits.recipes}, arrays

    @staticmethod
    def restore(fitted: Mapping[str, Any], arrays: Mapping[str, Array]) -> "Segmenter":
        model = ChainModel.restore(arrays, len(GAP_LABELS)) if arrays else None
        templates = require_strings(fitted["templates"], "templates")
        found = Segmenter(templates, model, MultiwordTokens.restore(fitted["tokens"]))
        found.gaps(Pieces.of(["a-b"]))  # This compiles the templates, and so checks them.
        return found


def open_gaps(pieces: Pieces, templates: Sequence[str]) -> Iterator[tuple[Attributes, Ints]]:
    """In batches, the features of the gaps without a space, as a sequence for each sentence."""
    columns = {"form": pieces.texts, "column2": Column(pieces.gaps, "0123")}
    table = Table.of(columns, pieces.offsets, "")
    window = Window(templates, table, {"word": "form", "column2": "column2"})
    for run in runs(pieces.offsets, _BATCH):
        offsets = pieces.offsets[run]
        open_ = pieces.gaps[offsets[0] : offsets[-1]] != SPACE
        starts, keys, values = window.attributes(offsets)
        of_gaps = Attributes(
            starts[: open_.sum() + 1], keys[np.repeat(open_, len(templates))], values
        )
        yield of_gaps, np.unique(offsets_of(open_)[offsets - offsets[0]])
