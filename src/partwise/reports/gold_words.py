"""The gold labels of each shown word, even if the gold corpus is tokenized differently."""

import re
from typing import NamedTuple

import numpy as np

from partwise.data.table import UNKNOWN, Table
from partwise.data.trees import NO_HEAD
from partwise.metrics.alignment import align
from partwise.metrics.attachment import head_words
from partwise.runtime.arrays import Ints
from partwise.runtime.printable import printable

_MOST_QUOTED = 5
_IN_A_SPAN = re.compile(r"([BIESLUM])([-_].+|)")


class GoldArc(NamedTuple):
    """`head` is a number in the shown sentence. If the head is not there, `elsewhere` names it."""

    head: int | None
    relation: str
    elsewhere: str = ""


class GoldWords:
    """Each list has an item for each of the first `size` words of `table`."""

    def __init__(self, gold: Table, table: Table, size: int) -> None:
        self.table, self._shown, self._alignment = gold, table, align(gold, table)
        self._anchors = self._alignment.anchors[:size]
        self._spurious = self._alignment.spurious()[:size]

    def cells(self, name: str) -> list[str]:
        """The gold labels in a column: empty if unknown, or if the word matches no gold word."""
        cells = self._at_anchors(name)
        return ["" if no else cell for cell, no in zip(cells, self._spurious.tolist(), strict=True)]

    def chunk_tags(self, name: str) -> list[str]:
        """The gold chunk tags. All words that begin inside one gold word belong to its span."""
        tags, is_first = self._at_anchors(name), np.diff(self._anchors, prepend=-1) != 0
        for at in np.flatnonzero(self._spurious).tolist():
            if found := _IN_A_SPAN.fullmatch(tags[at]):
                tags[at] = ("B" if is_first[at] and found[1] in "BSU" else "I") + found[2]
        return tags

    def cuts(self) -> dict[int, str]:
        """For each word that matches no gold word, a note with the gold words in its place."""
        words, gold = np.flatnonzero(self._spurious), self._alignment.gold_layout
        stops = np.searchsorted(gold.starts, self._alignment.layout.stops[words])
        cuts = {}
        for word, start, stop in zip(words.tolist(), self._anchors[words], stops, strict=True):
            forms = self.table.columns["form"].strings(start, min(stop, start + _MOST_QUOTED))
            quoted = " + ".join(forms + ["…"] * int(stop > start + _MOST_QUOTED))
            cuts[word] = printable(f"cut as {quoted}" if forms else "no word")
        return cuts

    def arcs(self) -> list[GoldArc]:
        gold, shown, alignment = self.table, self._shown, self._alignment
        heads = head_words(gold)[self._anchors]
        # Where each gold word is shown, or else the word in which it begins.
        places = alignment.at_gold(np.arange(shown.size), -1)
        missed = places < 0
        places[missed] = alignment.layout.words_at(alignment.gold_layout.starts[missed])
        sentences: Ints = shown.per_token(np.arange(len(shown)))
        positions, arcs = shown.positions(), []
        for at, (head, relation) in enumerate(
            zip(heads.tolist(), self.cells("deprel"), strict=True)
        ):
            if self._spurious[at] or head > gold.size:
                arcs.append(GoldArc(NO_HEAD, ""))
            elif head == gold.size:
                arcs.append(GoldArc(0, relation))
            elif (is_outside := sentences[places[head]] != sentences[at]) or missed[head]:
                why = "outside this sentence" if is_outside else "which is no word here"
                form = printable(gold.columns["form"].at(head))
                arcs.append(GoldArc(None, relation, f"of {form}, {why}"))
            else:
                arcs.append(GoldArc(int(positions[places[head]]), relation))
        return arcs

    def _at_anchors(self, name: str) -> list[str]:
        if name not in self.table.columns:
            return [""] * len(self._anchors)
        column = self.table.columns[name].take(self._anchors)
        return column.map(lambda cell: "" if cell == UNKNOWN else printable(cell)).strings()
