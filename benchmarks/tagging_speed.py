"""Speed on conll2000 beside python-crfsuite, and an iteration of EM on ud/en beside hmmlearn.

python benchmarks/tagging_speed.py
"""

import sys
import time

import crfsuite_peer
import numpy as np
import pycrfsuite
from harness import CRFSUITE, PARTWISE, data, measure, print_table, scratch
from hmmlearn.hmm import CategoricalHMM

import partwise as pw

train, test = data("conll2000/train.txt"), data("conll2000/test.txt")
model, peer_model, tagged = scratch("speed.pw"), scratch("speed.crfsuite"), scratch("tagged.txt")
rows = {}


def timed(function, *arguments):
    started = time.process_time()
    function(*arguments)
    return time.process_time() - started


def record(name, ours, theirs):
    rows[name] = {"partwise": ours, "peer": theirs, "peer / partwise": theirs / ours}


def train_ours(*options):
    measure(*PARTWISE, "train", "tagger", test, "-o", model, *options, "--iterations", 1)
    return measure(*PARTWISE, "train", "tagger", train, "-o", model, "--jobs", 1, *options)


def same_features():
    templates = scratch("templates.txt")
    lines = (
        " ".join(f"{('form', 'column2')[column]}[{at}]" for at in offsets)
        for column, offsets in crfsuite_peer.CHUNKING
    )
    templates.write_text("\n".join(lines))
    numba = measure(sys.executable, "-c", "import numba; numba.njit(lambda: 0)()").megabytes
    for trainer, options in (("lbfgs", ("--l2", 1)), ("ap", ("--learner", "perceptron"))):
        ours = train_ours("--templates", templates, *options)
        theirs = measure(*CRFSUITE, "train", train, peer_model, trainer, "chunking")
        record(f"same features, {trainer}, s", ours.cpu_seconds, theirs.cpu_seconds)
        record(
            f"same features, {trainer}, MB less Numba's", ours.megabytes - numba, theirs.megabytes
        )


def defaults():
    theirs = measure(*CRFSUITE, "train", train, peer_model, "pa", "chunking")
    record("default training, s", train_ours().cpu_seconds, theirs.cpu_seconds)
    corpus, million = pw.read(test), scratch("million.txt")
    pw.write(list(corpus) * -(-1_000_000 // sum(map(len, corpus))), million)
    measure(*PARTWISE, "predict", model, test, "-o", tagged)
    ours = measure(*PARTWISE, "predict", model, million, "-o", tagged, "--jobs", 1)
    theirs = measure(*CRFSUITE, "tag", peer_model, million, tagged, "chunking")
    record("a million tokens, file to file, s", ours.cpu_seconds, theirs.cpu_seconds)

    tagger, peer = pw.load(model).set_params(n_jobs=1), pycrfsuite.Tagger()
    peer.open(str(peer_model))
    X = [[tuple(row[:2]) for row in sentence] for sentence in crfsuite_peer.sentences(train)]
    tagger.predict(X[:1])
    theirs = timed(lambda: [peer.tag(crfsuite_peer.chunking(sentence)) for sentence in X])
    record("tagging in process, s", timed(tagger.predict, X), theirs)


def dicts():
    sentences = list(crfsuite_peer.sentences(train))
    X = [[dict(f.split("=", 1) for f in t) for t in crfsuite_peer.chunking(s)] for s in sentences]
    y = [[row[-1] for row in sentence] for sentence in sentences]

    def train_peer():
        trainer = pycrfsuite.Trainer("pa", crfsuite_peer.TRAINERS["pa"], verbose=False)
        for pair in zip(X, y, strict=True):
            trainer.append(*pair)
        trainer.train(str(peer_model))

    tagger, peer = pw.Tagger(n_jobs=1).fit(X[:5], y[:5]), pycrfsuite.Tagger()
    record("feature dicts, training, s", timed(tagger.fit, X, y), timed(train_peer))
    peer.open(str(peer_model))
    tagger.predict(X[:1])
    record(
        "feature dicts, tagging, s", timed(tagger.predict, X), timed(lambda: [*map(peer.tag, X)])
    )


def em():
    X = [sentence.words for sentence in pw.read(data("ud/en/train.conllu"))]
    codes = np.unique([word for words in X for word in words], return_inverse=True)[1][:, None]
    for states in (17, 45):
        ours = pw.Tagger(
            learner="em",
            init="random",
            n_classes=states,
            iterations=10,
            templates="form[0]",
            n_jobs=1,
        )
        peer = CategoricalHMM(states, n_iter=10, tol=-np.inf, implementation="scaling")
        ours.fit(X[:5])
        seconds = timed(ours.fit, X) / ours.n_iter_, timed(peer.fit, codes, list(map(len, X))) / 10
        record(f"an iteration of EM, {states} states, s", *seconds)


for part in (same_features, defaults, dicts, em):
    if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
        part()
print_table(rows)
