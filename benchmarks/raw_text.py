"""From plain text to trees: words and sentences as udeval scores them, and what jackknifing gains.

python benchmarks/raw_text.py [words | tags] [LANGUAGE...]
"""

import io
import re
import sys
from statistics import mean, stdev

import numpy as np
from harness import data, print_table
from udtools import udeval

import partwise as pw

DRAWS = 3


def udeval_scores(gold, predicted):
    def loaded(corpus):
        pw.write(corpus, stream := io.StringIO())
        # Trees do not matter here, and udeval refuses a file without them.
        rows = [line.split("\t") for line in stream.getvalue().split("\n")]
        for row in (row for row in rows if row[0].isdigit()):
            row[6:9] = str(int(row[0]) - 1), "dep", "_"
        text = "\n".join(map("\t".join, rows))
        return udeval.load_conllu(io.StringIO(text), "", {})

    return udeval.evaluate(loaded(gold), loaded(predicted))


def words(language):
    """F1 of the words in the test file's text, run together as one paragraph."""
    train, test = (pw.read(data(f"ud/{language}/{part}.conllu")) for part in ("train", "test"))
    text = " ".join(re.search("^# text = (.*)", str(each), re.M)[1] for each in test)
    few = train[np.random.default_rng(0).permutation(len(train))[:20]]
    row = {}
    for name, given in (("Unicode's rules", None), ("20 sentences", few), ("all", train)):
        tagger = given and pw.Tagger(iterations=1).fit(given)
        cut = pw.read(io.StringIO(text), format="text", language=language, tagger=tagger)
        scores = udeval_scores(test, cut)
        row[name] = 100 * scores["Words"].f1
    return row | {"sentences": 100 * scores["Sentences"].f1}


def tags(language):
    """LAS on predicted UPOS, by a parser trained on gold tags or on jackknifed ones too."""
    train, test = (pw.read(data(f"ud/{language}/{part}.conllu")) for part in ("train", "test"))
    row, test = {}, test[:500]
    for size in (100, 1000):
        runs = []
        for seed in range(DRAWS):
            few = train[np.random.default_rng(seed).permutation(len(train))[:size]]
            tagger = pw.Tagger().fit(few, unlabeled=train)
            parsers = (pw.Parser(jackknife=each, n_jobs=1) for each in (False, True))
            parsed = (
                each.fit(few, tagger=tagger).predict(tagger.predict(test)) for each in parsers
            )
            runs.append([100 * pw.evaluate(test, each)["las"] for each in parsed])
        gains = [jackknifed - gold for gold, jackknifed in runs]
        row |= {f"{size}, gold": mean(run[0] for run in runs), f"{size}, gain": mean(gains)}
        row[f"{size}, sd"] = stdev(gains)
    return row


if __name__ == "__main__":
    usual = {words: ["cs", "de", "en", "es", "ja", "tr", "zh"], tags: ["en", "es", "tr"]}
    kinds = [kind for kind in usual if kind.__name__ in sys.argv[1:]] or usual
    chosen = [word for word in sys.argv[1:] if word not in ("words", "tags")]
    for kind in kinds:
        print_table({language: kind(language) for language in chosen or usual[kind]})
