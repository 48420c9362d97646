"""Taggers beside python-crfsuite: accuracy, and the cost of the whole training command.

python benchmarks/taggers.py [corpora | treebanks | learners]...
"""

import sys
from statistics import mean, stdev

import crfsuite_peer
from harness import CRFSUITE, LANGUAGES, PARTWISE, data, kept, measure, print_table, scratch

import partwise as pw

CORPORA = {
    "conll2000": ("conll2000/{}.txt", "chunking"),
    "conll2002-es": ("conll2002-es/{}.txt", "words"),
    **{language: (f"ud/{language}/{{}}.conllu", "words") for language in LANGUAGES},
}
LEARNERS = ["crf", "crf --solver lbfgs", "perceptron", "mira", "ssvm", "m3n", "searn", "em"]


def figures(scores, cost):
    score = 100 * scores.get("f1", scores["accuracy"])
    return {"score": score, "training, s": cost.cpu_seconds, "MB": cost.megabytes}


def ours(corpus, learner="auto", seed=0):
    train, test = (data(CORPORA[corpus][0].format(part)) for part in ("train", "test"))
    model, small, gold = scratch("tagger.pw"), scratch(f"small{train.suffix}"), pw.read(test)
    options = ["-o", model, "--learner", *learner.split(), "--seed", seed, "--jobs", 1]

    def run():
        pw.write(gold[:20], small)  # A small run first, so that compiling is not timed.
        measure(*PARTWISE, "train", "tagger", small, *options)
        cost = measure(*PARTWISE, "train", "tagger", train, *options)
        return figures(pw.evaluate(gold, pw.load(model).predict(gold)), cost)

    return kept(f"tagger.{corpus}.{learner}.{seed}", run)


def theirs(corpus, trainer):
    pattern, features = CORPORA[corpus]
    train, test = (data(pattern.format(part)) for part in ("train", "test"))
    model, tagged = scratch("tagger.crfsuite"), scratch("tagged.txt")

    def run():
        cost = measure(*CRFSUITE, "train", train, model, trainer, features)
        crfsuite_peer.tag(model, test, tagged, features)
        labels = ([[r[-1] for r in s] for s in crfsuite_peer.sentences(f)] for f in (test, tagged))
        return figures(pw.evaluate(*labels), cost)

    return kept(f"crfsuite.{corpus}.{trainer}", run, peer=True)


def corpora():
    rows = {}
    for corpus in ("conll2000", "conll2002-es", "en"):
        runs = [ours(corpus, seed=seed) for seed in range(5)]
        means = {name: mean(run[name] for run in runs) for name in runs[0]}
        rows[f"{corpus}, partwise"] = means | {"sd of 5 seeds": stdev(r["score"] for r in runs)}
        rows |= {f"{corpus}, {name}": theirs(corpus, name) for name in crfsuite_peer.TRAINERS}
    return rows


def treebanks():
    rows = {
        language: {"partwise": ours(language)["score"]}
        | {name: theirs(language, name)["score"] for name in crfsuite_peer.TRAINERS}
        for language in LANGUAGES
    }
    return rows | {"mean": {name: mean(row[name] for row in rows.values()) for name in rows["en"]}}


def learners():
    return {
        learner: {corpus: ours(corpus, learner)["score"] for corpus in ("conll2000", "en")}
        | {"conll2000, s": ours("conll2000", learner)["training, s"]}
        for learner in LEARNERS
    }


if __name__ == "__main__":
    tables = {table.__name__: table for table in (corpora, treebanks, learners)}
    for name in sys.argv[1:] or tables:
        print_table(tables[name]())
