"""How many of 30 planted errors are among the first hundred findings of `audit`.

    python benchmarks/audit.py [dev] [KIND...]

`dev` uses the corpora on which the method was chosen.
"""

import sys

import numpy as np
from harness import data, print_table

import partwise as pw
from partwise.data.chunks import chunks_of
from partwise.data.corpus import as_corpus, as_table
from partwise.data.table import Column
from partwise.runtime.arrays import first_items

PLANTED, LISTED, IS_DEV = 30, 100, "dev" in sys.argv
TREEBANKS = ["ud/sv", "ud/pt"] if IS_DEV else ["ud/en", "ud/de", "ud/tr"]


def drawn(name, size, random):
    items = pw.read(data(name))
    return [items[at] for at in np.sort(random.permutation(len(items))[:size])]


def other(choices, given, random):
    """Any other label that occurs, each as likely as the next."""
    return str(random.choice(sorted(set(choices) - {given, "root"})))


def found(table, column, cells, places):
    """`places` has, for each error, the tokens at which it may be reported."""
    findings = pw.audit(as_corpus(table.with_columns({column: Column.of(cells)})), n_jobs=1)

    def count(listed):
        tokens = {table.offsets[f.sentence] + f.word - 1 for f in listed if f.column == column}
        return sum(not tokens.isdisjoint(each) for each in places)

    alone = [each for each in findings if each.column == column]
    return {"all columns": count(findings[:LISTED]), "with --column": count(alone[:LISTED])}


def in_trees(column, treebank, random):
    table = as_table(drawn(f"{treebank}/train.conllu", 300, random))
    cells, heads = table.columns[column].strings(), table.columns["head"].integers(int)
    firsts, lengths = table.per_token(table.offsets[:-1]), table.per_token(table.lengths)
    # One error a sentence, so that no two make a cycle together.
    able = random.permutation(np.flatnonzero((heads > 0) & (lengths > 3)))
    planted = {}
    for token in able.tolist():
        choices = table.columns[column].compact().values
        if column == "head":
            tree, word = heads[firsts[token] :][: lengths[token]], token - firsts[token] + 1
            choices = [str(h) for h in range(1, len(tree) + 1) if not is_below(tree, h, word)]
        if len(planted) < PLANTED and firsts[token] not in planted and len(choices) > 1:
            cells[token], planted[firsts[token]] = other(choices, cells[token], random), [token]
    return found(table, column, cells, planted.values())


def is_below(tree, word, ancestor):
    while word not in (0, ancestor):
        word = tree[word - 1]
    return word == ancestor


def in_entities(name, random):
    table = as_table(drawn(name, 300, random))
    codes, labels = table.columns[column := table.fields[-1]].compact()
    chunks, cells = chunks_of(tuple(labels)), table.columns[column].strings()
    spans = np.array(chunks.spans(codes, first_items(table.offsets))).T
    spans = spans[random.permutation(len(spans))[:PLANTED]].tolist()
    for first, last, kind in spans:
        wrong = other(filter(None, chunks.kinds), chunks.kinds[kind], random)
        cells[first : last + 1] = [cell[:2] + wrong for cell in cells[first : last + 1]]
    return found(table, column, cells, [range(first, last + 1) for first, last, _ in spans])


def in_documents(name, random):
    rows = [{"text": each["text"], "label": each["label"]} for each in drawn(name, 1000, random)]
    labels, planted = {row["label"] for row in rows}, random.permutation(len(rows))[:PLANTED]
    for at in planted:
        rows[at]["label"] = other(labels, rows[at]["label"], random)
    listed = {each.sentence for each in pw.audit(rows, n_jobs=1)[:LISTED]}
    return {"all columns": len(listed & set(planted))}


KINDS = {
    "deprel": [(in_trees, "deprel", each) for each in TREEBANKS],
    "head": [(in_trees, "head", each) for each in TREEBANKS],
    "upos": [(in_trees, "upos", each) for each in TREEBANKS],
    "entities": [(in_entities, f"conll2002-es/{'dev' if IS_DEV else 'train'}.txt")] * 3,
    "documents": [(in_documents, "topics/questions-train.jsonl")] * 3,
}

if __name__ == "__main__":
    for kind in [each for each in KINDS if each in sys.argv] or KINDS:
        runs = enumerate(KINDS[kind], 10 * IS_DEV)
        print_table(
            {f"{kind}, {c[-1]}, seed {n}": f(*c, np.random.default_rng(n)) for n, (f, *c) in runs}
        )
