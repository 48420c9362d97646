"""What jackknifing gains for a lone parser behind a lone tagger.

python benchmarks/jackknife.py [LANGUAGE...]
"""

import sys
from statistics import mean, stdev

import numpy as np
from harness import data, print_table

import partwise as pw

DRAWS = 3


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
    print_table({language: tags(language) for language in sys.argv[1:] or ["en", "es", "tr"]})
