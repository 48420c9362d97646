"""Tables with the ten columns of CoNLL-U: their multi-word tokens, comments and empty nodes."""

import re
from collections.abc import Iterator
from dataclasses import replace
from unicodedata import normalize

import numpy as np

from partwise.data.table import UNKNOWN, Column, Table
from partwise.data.trees import head_column
from partwise.runtime.arrays import Bools, Ints
from partwise.runtime.errors import PartwiseError

COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")

NO_SPACE = "SpaceAfter=No"
_RANGE = re.compile(r"^([0-9]{1,6})-([0-9]{1,6})\t([^\t\n]*)\t(.*)", re.MULTILINE)
_EMPTY_NODE = re.compile(r"^[0-9]+\.[0-9]+\t.*\n", re.MULTILINE)


def conllu_of(forms: Column, offsets: Ints, name: str) -> Table:
    """Sentences of which only the words are known."""
    table = Table.of(
        dict.fromkeys(COLUMNS, Column.constant(UNKNOWN, len(forms.codes))), offsets, name
    )
    return table.with_columns({"id": head_column(table.positions()), "form": forms})


def as_conllu(table: Table) -> Table:
    """The table as CoNLL-U. Only the words of a column file are kept."""
    if table.is_conllu:
        return table
    words = conllu_of(table.columns["form"], table.offsets, table.name)
    return replace(words, files=table.files, lines=table.lines)


def check_treebank(table: Table) -> None:
    if not table.is_conllu:
        raise PartwiseError(
            f"{table.name}: a pipeline learns from CoNLL-U, with 10 tab-separated columns, and "
            f"this is {table.format}; for that, train a tagger"
        )


def without_enhanced_graphs(table: Table, sentences: Bools) -> Table:
    """DEPS blanked in some sentences. Their empty nodes become comments, since UD allows none
    outside an enhanced graph.
    """
    sentences = sentences & (table.per_sentence(table.columns["deps"].known()) > 0)
    if not (tokens := table.per_token(sentences)).any():
        return table
    blank = Column.constant(UNKNOWN, table.size).where(tokens, table.columns["deps"])
    table = table.with_columns({"deps": blank})
    around = Column.concatenate([table.before, table.after])
    has_node = around.integers(lambda text: bool(_EMPTY_NODE.search(text))).reshape(2, -1).sum(0)
    if not len(found := np.flatnonzero(sentences & (table.per_sentence(has_node) > 0))):
        return table
    before, after = table.before.strings(), table.after.strings()
    for start, stop in zip(table.offsets[found], table.offsets[found + 1], strict=True):
        nodes = []
        for token in range(start, stop):
            for texts in (before, after):
                nodes += _EMPTY_NODE.findall(texts[token])
                texts[token] = _EMPTY_NODE.sub("", texts[token])
        before[start] = with_comments(before[start], "".join(f"# empty_node = {n}" for n in nodes))
    return replace(table, before=Column.of(before), after=Column.of(after))


def with_comments(text: str, comments: str) -> str:
    """Add comments to the text before a sentence's first word, after any that it has."""
    # A multi-word token's line may stand in this text, and comments must come before it.
    leading = re.match(r"(?:[^0-9\n].*\n|\n)*", text)
    cut = leading.end() if leading else 0
    return f"{text[:cut]}{comments}{text[cut:]}"


def multiword_tokens(table: Table) -> Iterator[tuple[int, int, str, str]]:
    """Each one's first word, the word after its last, its text, and the rest of its line."""
    matches = list(map(_RANGE.search, table.before.values))
    ends, codes = table.per_token(table.offsets[1:]), table.before.codes
    for word in np.flatnonzero(np.array(list(map(bool, matches)), np.bool_)[codes]).tolist():
        match = matches[codes[word]]
        if match and word + 1 < (stop := word + 1 + int(match[2]) - int(match[1])) <= ends[word]:
            yield word, stop, match[3], match[4]


def without_spaces(text: str) -> str:
    """The text in Unicode's form NFC, with all whitespace removed."""
    return "".join(normalize("NFC", text).split())


def spelled(table: Table) -> Iterator[str]:
    """Each sentence's surface text, without spaces."""
    forms = table.columns["form"].map(without_spaces).strings()
    for first, stop, token, _ in multiword_tokens(table):
        forms[first:stop] = [normalize("NFC", token)] + [""] * (stop - first - 1)
    return ("".join(forms[start:stop]) for start, stop in table.bounds())
