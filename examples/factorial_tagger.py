"""Parts of speech and chunks at once, by a factorial CRF (Sutton, McCallum and Rohanimanesh 2007).

The model is a dynamic network with two chains. Unrolled over a sentence, it is a ladder:

    chunk -- chunk -- chunk
      |        |        |
     tag  --  tag  --  tag

    python factorial_tagger.py TRAIN TEST [SENTENCES]

The files have a word, a tag and a chunk on each line, as in CoNLL-2000. The script also trains the
two chains without the rungs, for comparison.
"""

import sys

import numpy as np
from scipy import sparse

import partwise as pw

LAYERS = ("column2", "column3")


def token_features(words, at):
    word, padded = words[at], ["", "", *map(str.lower, words), "", ""]
    window = [f"{offset} {padded[at + offset]}" for offset in range(5)]
    endings = [f"-{size} {word.lower()[-size:]}" for size in (1, 2, 3)]
    return [*window, *endings, f"shape {word[0].isupper()} {word[0].isdigit()} {'-' in word}", ""]


def node_features(sentences, columns, growing):
    """Node t is token t's tag, and node length + t its chunk. Each layer has its own features."""
    found = []
    for words in (sentence.words for sentence in sentences):
        names = [token_features(words, at) for at in range(len(words))]
        rows = [[(layer, name) for name in own] for layer in LAYERS for own in names]
        for key in (key for row in rows for key in row if growing):
            columns.setdefault(key, len(columns))
        found.append([[columns[key] for key in row if key in columns] for row in rows])
    return [matrix(rows, len(columns)) for rows in found]


def matrix(rows, width):
    starts, cells = np.cumsum([0, *map(len, rows)]), np.concatenate(rows)
    return sparse.csr_array((np.ones(len(cells)), cells, starts), (len(rows), width))


def unrolled(nodes, rungs):
    """An edge's one feature is its kind, so that all edges of a kind share their weights."""
    length = nodes.shape[0] // 2
    tags, chunks = np.arange(length), length + np.arange(length)
    kinds = [(tags[:-1], tags[1:]), (chunks[:-1], chunks[1:]), (tags, chunks)][: 2 + rungs]
    edges = np.concatenate([np.stack(kind, axis=1) for kind in kinds])
    return nodes, edges, np.repeat(np.eye(len(kinds)), [len(ends) for ends, _ in kinds], axis=0)


def main(train, test):
    # Both layers number their labels from 0, which keeps an edge's table small.
    labels = [sorted({each for s in train for each in s.column(layer)}) for layer in LAYERS]
    y = [
        [
            own.index(each)
            for layer, own in zip(LAYERS, labels, strict=True)
            for each in s.column(layer)
        ]
        for s in train
    ]
    columns, scores = {}, {}
    train_nodes, test_nodes = (
        node_features(train, columns, True),
        node_features(test, columns, False),
    )
    for name, rungs in (("separate", False), ("joint", True)):
        model = pw.GraphLabeler(iterations=6).fit([unrolled(n, rungs) for n in train_nodes], y)
        chances = model.predict_proba([unrolled(nodes, rungs) for nodes in test_nodes])
        found = []
        for at, (layer, own) in enumerate(zip(LAYERS, labels, strict=True)):
            best = [np.split(each, 2)[at][:, : len(own)].argmax(axis=1) for each in chances]
            guess = [[own[number] for number in each] for each in best]
            found.append(pw.evaluate([sentence.column(layer) for sentence in test], guess))
        scores[name] = found[0]["accuracy"], found[1]["f1"]
        print(
            f"{name}: tags {scores[name][0]:.2%}, chunk F1 {scores[name][1]:.2%}", model.inference_
        )
    return scores


if __name__ == "__main__":
    count = int(sys.argv[3]) if len(sys.argv) > 3 else None
    main(pw.read(sys.argv[1])[:count], pw.read(sys.argv[2]))
