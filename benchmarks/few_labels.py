"""Default parsers and taggers from few or no labels, with the training file as raw text.

python benchmarks/few_labels.py [parser | tagger] [LANGUAGE...]
"""

import resource
import sys
import time
from functools import partial
from statistics import mean, stdev

import numpy as np
from harness import LANGUAGES, data, kept, print_table

import partwise as pw

DRAWS = 5


def run(kind, language, size, with_raw=True):
    folder = "wsj10" if language == "wsj10" else f"ud/{language}"
    train, test = (pw.read(data(f"{folder}/{part}.conllu")) for part in ("train", "test"))
    raw = pw.read(data("wsj10/raw.conllu")) if language == "wsj10" else train
    scores, seconds = [], []
    # A parser with no trees has nothing to draw.
    for seed in range(DRAWS if size or kind == "tagger" else 1):
        few = train[np.random.default_rng(seed).permutation(len(train))[:size]]
        model = pw.Parser() if kind == "parser" else pw.Tagger(n_classes=None if size else 17)
        started = time.process_time()
        model.set_params(random_state=seed, n_jobs=1).fit(few, unlabeled=raw if with_raw else None)
        seconds.append(time.process_time() - started)
        measure = "uas" if kind == "parser" else "accuracy" if size else "many_to_one"
        scores.append(100 * pw.evaluate(test, model.predict(test))[measure])
    return {"": mean(scores), " sd": stdev(scores) if scores[1:] else 0, " s": max(seconds)}


def table(kind, languages, sizes):
    rows = {
        language: {
            f"{size}{name}": value
            for size in sizes
            for name, value in kept(
                f"few.{kind}.{language}.{size}", partial(run, kind, language, size)
            ).items()
        }
        for language in languages
    }
    if kind == "tagger":
        for language, row in rows.items():
            row |= {
                f"{size}, no raw text": run(kind, language, size, False)[""] for size in sizes[1:]
            }
    treebanks = [row for language, row in rows.items() if language != "wsj10"] or [{}]
    print_table(rows | {"mean of UD": {c: mean(r[c] for r in treebanks) for c in treebanks[0]}})


if __name__ == "__main__":
    kinds = [word for word in sys.argv[1:] if word in ("parser", "tagger")] or ["parser", "tagger"]
    chosen = [word for word in sys.argv[1:] if word not in kinds]
    tiny = pw.read(data("ud/en/dev.conllu"))[:100]  # So that compiling is not timed.
    if "parser" in kinds:
        pw.Parser().fit(tiny[:5], unlabeled=tiny)
        pw.Parser().fit(tiny + tiny)
        table("parser", chosen or ["wsj10", *LANGUAGES], (0, 5, 10, 50))
    if "tagger" in kinds:
        pw.Tagger().fit(tiny[:5], unlabeled=tiny)
        pw.Tagger(n_classes=2).fit([], unlabeled=tiny)
        table("tagger", chosen or LANGUAGES, (0, 10, 50))
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
