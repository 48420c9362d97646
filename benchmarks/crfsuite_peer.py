"""python-crfsuite as a peer, with features made in Python as its users make them.

    python benchmarks/crfsuite_peer.py train FILE MODEL TRAINER FEATURES
    python benchmarks/crfsuite_peer.py tag MODEL INPUT OUTPUT FEATURES

FEATURES is `words` (forms, affixes, shapes and windows) or `chunking` (the usual 19 templates).
It imports nothing of partwise, so that its time and memory are its own.
"""

import re
import sys
from functools import lru_cache
from pathlib import Path

import pycrfsuite

TRAINERS = {
    "lbfgs": {"c2": 1.0, "max_iterations": 100},
    "ap": {"max_iterations": 10},
    "pa": {"max_iterations": 10},
}
# (column, offsets): words and word pairs, then tags, tag pairs and tag triples.
CHUNKING = [
    *((0, (at,)) for at in range(-2, 3)),
    *((0, (at, at + 1)) for at in (-1, 0)),
    *((1, tuple(range(at, at + size))) for size in (1, 2, 3) for at in range(-2, 4 - size)),
]


def sentences(path):
    """Each sentence as rows of cells, with the label last."""
    for block in Path(path).read_text(encoding="utf-8").split("\n\n"):
        if ".conllu" in str(path):
            rows = [line.split("\t") for line in block.split("\n")]
            rows = [[row[1], row[3]] for row in rows if row[0].isdigit()]
        else:
            rows = [line.split() for line in block.split("\n") if line]
        if rows:
            yield rows


def chunking(rows):
    columns = [["", "", *column, "", ""] for column in zip(*rows, strict=True)]
    features = [
        [f"{number}={'|'.join(cells)}" for cells in zip(*shifted, strict=True)]
        for number, (column, offsets) in enumerate(CHUNKING)
        for shifted in [[columns[column][2 + at : 2 + at + len(rows)] for at in offsets]]
    ]
    return list(map(list, zip(*features, strict=True)))


@lru_cache(None)
def shape(form):
    classes = (
        "X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c for c in form
    )
    return re.sub(r"(.)\1+", r"\1", "".join(classes))


def words(rows):
    padded = [["", ""], ["", ""], *rows, ["", ""], ["", ""]]
    lower, shapes = [row[0].lower() for row in padded], [shape(row[0]) for row in padded]
    tokens = []
    for at in range(2, len(rows) + 2):
        word = lower[at]
        features = ["bias", f"f={padded[at][0]}", f"a={lower[at - 1]}|{word}"]
        features += [
            f"b={word}|{lower[at + 1]}",
            f"c={lower[at - 1][-3:]}",
            f"d={lower[at + 1][-3:]}",
        ]
        features += [f"w{step}={lower[at + step]}" for step in range(-2, 3)]
        features += [f"h{step}={shapes[at + step]}" for step in range(-1, 2)]
        features += [f"p{size}={word[:size]}" for size in range(1, 5)]
        features += [f"s{size}={word[-size:]}" for size in range(1, 5)]
        if len(rows[0]) > 2:
            features += [f"t{step}={padded[at + step][1]}" for step in range(-2, 3)]
        tokens.append(features)
    return tokens


FEATURES = {"words": words, "chunking": chunking}


def train(path, model, trainer, features):
    learner = pycrfsuite.Trainer(trainer, TRAINERS[trainer], verbose=False)
    for rows in sentences(path):
        learner.append(FEATURES[features](rows), [row[-1] for row in rows])
    learner.train(str(model))


def tag(model, source, target, features):
    tagger = pycrfsuite.Tagger()
    tagger.open(str(model))
    with Path(target).open("w", encoding="utf-8") as output:
        for rows in sentences(source):
            pairs = zip(rows, tagger.tag(FEATURES[features](rows)), strict=True)
            output.writelines("\t".join([*row[:-1], label]) + "\n" for row, label in pairs)
            output.write("\n")


if __name__ == "__main__":
    {"train": train, "tag": tag}[sys.argv[1]](*sys.argv[2:])
