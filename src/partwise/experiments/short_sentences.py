"""Any treebank, made like WSJ10: no punctuation, and ten words at most."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from partwise.data.conllu import spelled
from partwise.data.corpus import Corpus, as_table
from partwise.data.duplicates import first_alike, texts_of
from partwise.data.table import UNKNOWN, Column, Table
from partwise.data.trees import head_column, heads_of
from partwise.runtime.arrays import offsets_of
from partwise.runtime.errors import PartwiseError
from partwise.stages.parsing.inputs import TAG_COLUMNS, Roles, check_sentences
from partwise.training.parsing.data import check_raw_text, choose_roles, split_by_labels

# UD's tag, and those that Klein and Manning (2004) drop from the Penn Treebank.
_PUNCTUATION = ("PUNCT", ",", ".", ":", "``", "''", "-LRB-", "-RRB-", "(", ")", "$", "#", "-NONE-")
_FEWEST_TREES = 10


class Split(NamedTuple):
    """`raw` is all the text to train on, without heads."""

    trees: Table
    raw: Table
    test: Table
    roles: Roles

    @staticmethod
    def of(train: Corpus, test: Corpus | None, raw: Sequence[Corpus], longest: int) -> "Split":
        """With no `test`, every tenth tree is held out, with all its copies."""
        given = [as_table(each) for each in (train, *([] if test is None else [test]), *raw)]
        for table in given:
            check_sentences(table)
        if not given[0].has("head"):
            raise PartwiseError(f"{given[0].name}: the experiment needs trees, and this has none")
        roles = choose_roles(*given)
        if roles["tag"] not in TAG_COLUMNS:
            raise PartwiseError(
                f"{given[0].name}: the experiment needs part-of-speech tags, in the same column "
                "of every file"
            )
        check_raw_text(Table.concatenate(given), given[0], roles)
        first, *others = (shortened(table, roles["tag"], longest) for table in given)
        trees, more = split_by_labels(first, first.take(np.arange(0)))
        if test is None:
            tenth = first_alike(texts_of(trees)) % 10 == 9
            trees, held_out = trees.take(np.flatnonzero(~tenth)), trees.take(np.flatnonzero(tenth))
        else:
            held_out = others.pop(0)
        if len(trees) < _FEWEST_TREES or not held_out.has("head"):
            raise PartwiseError(
                f"{given[0].name}: the experiment needs {_FEWEST_TREES} trees of at most {longest} "
                "words to train on, and some to test on; raise --max-words"
            )
        text = _new_sentences(Table.concatenate([more, *others]), trees)
        _, text = split_by_labels(trees.take(np.arange(0)), Table.concatenate([trees, text]))
        return Split(trees, text, held_out, {"tag": roles["tag"]})

    def __str__(self) -> str:
        return (
            f"{self.trees.name}, without punctuation: {len(self.trees):,} training trees, "
            f"{len(self.raw):,} sentences as raw text, and {len(self.test):,} test trees."
        )


def shortened(table: Table, column: str, longest: int) -> Table:
    """Drop punctuation and long sentences. An orphan attaches to its nearest kept ancestor."""
    kept, heads = table.columns[column].indices_in(_PUNCTUATION) < 0, heads_of(table)
    before = table.per_token(table.offsets[:-1])
    while (orphans := (heads > 0) & ~kept[before + heads - 1]).any():
        heads = np.where(orphans, heads[before + heads - 1], heads)
    counted = offsets_of(kept)
    heads = np.where(heads > 0, counted[before + heads] - counted[before], heads)[kept]
    columns = {name: each.take(kept) for name, each in table.columns.items()}
    columns |= {"head": head_column(heads), "deprel": Column.constant(UNKNOWN, len(heads))}
    words = Table.of(columns, counted[table.offsets], table.name)
    words = replace(words, files=table.files.take(kept), lines=table.lines[kept])
    return words.take(np.flatnonzero((words.lengths > 0) & (words.lengths <= longest)))


def _new_sentences(text: Table, known: Table) -> Table:
    seen = set(spelled(known))
    return text.take(np.flatnonzero([each not in seen for each in spelled(text)]))
