"""The constituency parser of docs/own-structures.md on wsj: python benchmarks/brackets.py"""

import re
import time

import numpy as np
from harness import HERE, data, print_table

import partwise as pw

LONGEST, SEEDS = 20, 3


def from_the_manual():
    page, names = (HERE.parent / "docs/own-structures.md").read_text("utf-8"), {}
    exec(re.search("```python\n(.*?)```", page, re.DOTALL)[1], names)
    return names["Constituents"]()


def brackets(tags, heads):
    """A word with dependents spans them all. The bracket's label comes from that word's tag."""
    spans = [[word, word + 1] for word in range(len(tags))]
    for word, above in enumerate(heads):
        while above:
            span = spans[above - 1]
            span[:] = min(span[0], word), max(span[1], word + 1)
            above = heads[above - 1]
    labels = [
        "S" if not head else "VP" if tag[0] in "VM" else "PP" if tag in ("IN", "TO") else "NP"
        for tag, head in zip(tags, heads, strict=True)
    ]
    return [(label, a, b) for label, (a, b) in zip(labels, spans, strict=True) if b - a > 1]


def read(part):
    short = [each for each in pw.read(data(f"wsj/{part}.conllu")) if len(each) <= LONGEST]
    X = [each.column("xpos") for each in short]
    return X, [brackets(tags, each.heads) for tags, each in zip(X, short, strict=True)]


def f1(X, y, guessed, labelled=False):
    """The bracket around the whole sentence is left out."""
    gold, found = (
        {
            (at, label if labelled else None, left, right)
            for at, tree in enumerate(trees)
            for label, left, right in tree
            if right - left < len(X[at])
        }
        for trees in (y, guessed)
    )
    return 200 * len(gold & found) / (len(gold) + len(found))


def main():
    train, (X, y) = read("train"), read("test")
    print(f"{len(train[0]):,} training sentences, and {len(X):,} to test.")
    ends = [len(tags) - (tags[-1] == ".") for tags in X]  # A final stop hangs from the top.
    baselines = {
        "left-branching": [[("", 0, right) for right in range(2, end + 1)] for end in ends],
        "right-branching": [[("", left, end) for left in range(end - 1)] for end in ends],
    }
    rows = {name: {"unlabelled F1": f1(X, y, trees)} for name, trees in baselines.items()}
    for learner in ("perceptron", "mira"):
        runs = []
        for seed in range(SEEDS):
            started = time.process_time()
            parser = pw.StructuredModel(from_the_manual(), learner=learner, random_state=seed)
            parser.fit(*train)
            seconds, guessed = time.process_time() - started, parser.predict(X)
            runs.append([f1(X, y, guessed), f1(X, y, guessed, labelled=True), seconds])
        names = ("unlabelled F1", "labelled F1", "seconds")
        rows[learner] = dict(zip(names, np.mean(runs, axis=0), strict=True))
        rows[learner] |= {f"{k}, sd": v for k, v in zip(names[:2], np.std(runs, 0), strict=False)}
    print_table(rows)


if __name__ == "__main__":
    main()
