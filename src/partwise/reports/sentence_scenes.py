"""Sentences as scenes: trees where they have heads, and otherwise tags or spans."""

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from partwise.data.annotations import confidence_key, confidences_of
from partwise.data.chunks import Chunks
from partwise.data.labels import label_column
from partwise.data.table import UNKNOWN, Column, Table
from partwise.data.trees import NO_HEAD, heads_of
from partwise.metrics.attachment import main_relation
from partwise.reports.gold_words import GoldArc, GoldWords
from partwise.reports.scenes import Caption, Passage, Scene, Stretch, TreeScene, Word
from partwise.runtime.arrays import first_items
from partwise.runtime.printable import printable

_ID = re.compile(r"^# sent_id\s*=?\s*(\S.*)", re.MULTILINE)


def sentence_scenes(
    table: Table, gold: Table | None, column: str | int | None, most: int | None
) -> Iterator[Scene]:
    whole, table = table, table.take(np.arange(len(table))[:most])
    right = None if gold is None else GoldWords(gold, whole, table.size)
    name = _tag_column(table, column)
    probabilities = confidences_of(table, confidence_key(table, name)).tolist()
    gold_name = _tag_column(gold, column) if gold and not gold.is_conllu else name
    tags, forms = _cells(table, name), _cells(table, "form", keep_unknown=True)
    labels = _labels(tags, probabilities, right.cells(gold_name) if right else None)
    recut = right.cuts() if right else {}
    for word, correction in recut.items():
        labels[word] = labels[word]._replace(gold=correction)
    words, spans = None, None
    if table.has("head"):
        words = _words(
            table, right.arcs() if right and right.table.is_conllu else [], forms, labels
        )
    else:
        gold_tags = right.chunk_tags(gold_name) if right else None
        spans = _spans(table, tags, probabilities, gold_tags, recut)
    for number, (start, stop) in enumerate(table.bounds(), 1):
        found = _ID.search(table.before.at(start))
        title = printable(f"{number}. {found[1]}" if found else f"{number}.")
        if words:
            yield TreeScene(title, words[start:stop])
        elif spans is None:
            yield Passage(title, list(map(Stretch, forms[start:stop], labels[start:stop])))
        else:
            cuts = [at for at in range(start, stop) if at in spans]
            ends = pairwise([*cuts, stop])
            yield Passage(title, [Stretch(" ".join(forms[a:b]), spans[a]) for a, b in ends])


def _tag_column(table: Table, column: str | int | None) -> str:
    if column is None and table.is_conllu and not table.has("upos"):
        return "xpos"
    return label_column(table, column)


def _cells(table: Table, name: str, keep_unknown: bool = False) -> list[str]:
    column = table.columns.get(name, Column.constant(UNKNOWN, table.size))
    return column.map(lambda c: printable(c) if c != UNKNOWN or keep_unknown else "").strings()


def _labels(names: list[str], probabilities: list[float], gold: list[str] | None) -> list[Caption]:
    return [
        Caption(name, probability if name else None, right if right and right != name else None)
        for name, probability, right in zip(names, probabilities, gold or names, strict=True)
    ]


def _words(table: Table, gold: list[GoldArc], forms: list[str], tags: list[Caption]) -> list[Word]:
    """A tree's words. As in `evaluate`, relations are compared without their subtypes."""
    heads, relations, words = heads_of(table).tolist(), _cells(table, "deprel"), []
    for at, probability in enumerate(confidences_of(table, confidence_key(table, "head")).tolist()):
        deprel, (gold_head, right, elsewhere) = (
            relations[at],
            gold[at] if gold else GoldArc(NO_HEAD, ""),
        )
        is_renamed = right and deprel != right and main_relation(deprel) != main_relation(right)
        differs = gold_head != NO_HEAD and (gold_head != heads[at] or is_renamed)
        relation = Caption(deprel, probability, f"{right} {elsewhere}".strip() if differs else None)
        head = None if heads[at] == NO_HEAD else heads[at]
        words.append(Word(forms[at], tags[at], head, relation, gold_head if differs else None))
    return words


def _spans(
    table: Table,
    tags: list[str],
    probabilities: list[float],
    gold: list[str] | None,
    recut: dict[int, str],
) -> dict[int, Caption] | None:
    """If the tags are chunks, each stretch's label by its first token; otherwise None.

    A span's confidence is its tokens' lowest. Text outside spans is cut at gold spans' edges, and
    around the words in `recut`, which match no gold word.
    """
    known = [right or tag for right, tag in zip(gold or tags, tags, strict=True)]
    codes, names = Column.of(tag or "O" for tag in (*tags, *known))
    if not (chunks := Chunks(names)).are_chunks:
        return None
    opens, found = first_items(table.offsets), []
    for half in np.split(codes.astype(np.int64), 2):
        firsts, lasts, kinds = (each.tolist() for each in chunks.spans(half, opens))
        found.append(
            {
                a: (b + 1, chunks.kinds[k] or "span")
                for a, b, k in zip(firsts, lasts, kinds, strict=True)
            }
        )
    shown, right = found
    covered = {token for first, (stop, _) in shown.items() for token in range(first, stop)}
    in_gold = {token: first for first, (stop, _) in right.items() for token in range(first, stop)}
    cuts = {*np.flatnonzero(opens).tolist(), *shown, *(b for b, _ in shown.values()), table.size}
    cuts |= {end for first, (stop, _) in right.items() for end in (first, stop)} - covered
    cuts |= {end for word in recut for end in (word, word + 1)} - covered - in_gold.keys()
    forms, spans = table.columns["form"], {}
    for start, stop in pairwise(sorted(cuts)):
        kind = shown[start][1] if start in shown else ""
        touched = dict.fromkeys(in_gold[at] for at in range(start, stop) if at in in_gold)
        correction = ", ".join(
            right[first][1]
            + f" ({' '.join(forms.strings(first, right[first][0]))})"
            * ((first, right[first][0]) != (start, stop))
            for first in touched
        )
        probability = min(probabilities[start:stop]) if kind else None
        notes = [printable(correction) or "none"] * (correction != kind)
        notes += dict.fromkeys(recut[at] for at in range(start, stop) if at in recut)
        spans[start] = Caption(kind, probability, "; ".join(notes) if notes else None)
    return spans
