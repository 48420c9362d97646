"""A pipeline that is adapted from a base, to another genre, treebank or language.

    python benchmarks/adapting.py

The new sentences are drawn from a training file, and others of that file are tested on, with their
gold words. `union` is trained anew on the base's sentences and the new ones.
"""

import re
import time

import numpy as np
from harness import data, print_table
from pipeline import drawn, scores

import partwise as pw
from partwise.data.corpus import as_table

SIZES, TESTED, BASE_WORDS = (10, 50, 200), 300, 40_000
ROWS = ("UPOS", "Lemmas", "LAS")


def genres():
    """About 40,000 words of weblogs and newsgroups, and the reviews."""
    train = pw.read(data("ud/en/train.conllu"))
    kinds = np.array([re.search(r"sent_id = ([a-z]+)", str(each))[1] for each in train])
    old = train[np.flatnonzero(np.isin(kinds, ["weblog", "newsgroup"]))]
    old = drawn(old, len(old) * BASE_WORDS // as_table(old).size, 0)[0]
    return old, train[np.flatnonzero(kinds == "reviews")]


def cases():
    """The base's language and sentences, the new language, its sentences, and those to test on."""
    tr, boun = (pw.read(data(f"{name}.conllu")) for name in ("ud/tr/dev", "ud-more/tr-boun/train"))
    sv, da = (pw.read(data(f"ud/{name}/train.conllu")) for name in ("sv", "da"))
    for name, languages, (old, new) in (
        ("EWT to its reviews", ("en", "en"), genres()),
        ("IMST to BOUN", ("tr", "tr"), (tr, boun)),
        ("Swedish to Danish", ("sv", "da"), (sv, da)),
    ):
        test, pool = drawn(new, TESTED, 0)
        yield name, languages, old, pool, test


def tested(model, test):
    found = scores(test, model.predict(test))
    return {row: found[row] for row in ROWS}


def adapting():
    rows = {}
    for name, (first, second), old, pool, test in cases():
        rows[f"{name}: base"] = tested(base := pw.Pipeline(language=first, n_jobs=1).fit(old), test)
        for size in SIZES:
            new = drawn(pool, size, 1)[0]
            ways = {"alone": (new, None), "adapted": (new, base)}
            if size == SIZES[-1]:
                ways["union"] = ([*old, *new], None)
            for way, (sentences, start) in ways.items():
                started = time.process_time()
                model = pw.Pipeline(language=second, base=start, n_jobs=1).fit(sentences)
                seconds = {"training, s": time.process_time() - started}
                rows[f"{name}: {size}, {way}"] = tested(model, test) | seconds
    return rows


if __name__ == "__main__":
    print_table(adapting())
