"""`partwise.compat` beside sklearn-crfsuite, with the features and settings of its tutorial."""

import time

import sklearn_crfsuite
from harness import data, print_table

import partwise as pw
import partwise.compat
from partwise.compat.metrics import flat_f1_score


def features(rows, at):
    word = rows[at][0]
    found = {"bias": 1.0, "end3": word[-3:], "end2": word[-2:], "digits": word.isdigit()}
    for step in (0, -1, 1):
        if not 0 <= at + step < len(rows):
            found[f"{step}:edge"] = True
            continue
        word, tag, _ = rows[at + step]
        near = {"word": word.lower(), "title": word.istitle(), "upper": word.isupper()}
        near |= {"tag": tag, "tag2": tag[:2]}
        found |= {f"{step}:{name}": value for name, value in near.items()}
    return found


def read(name):
    blocks = data(f"conll2002-es/{name}.txt").read_text("utf-8").strip().split("\n\n")
    sentences = [[line.split() for line in block.splitlines()] for block in blocks]
    X = [[features(rows, at) for at in range(len(rows))] for rows in sentences]
    return X, [[row[-1] for row in rows] for rows in sentences]


def timed(function):
    start = time.process_time()
    return function(), time.process_time() - start


def measured(library, train, test):
    crf = library.CRF(c1=0.1, c2=0.1, max_iterations=100, all_possible_transitions=True)
    crf.fit(*(each[:20] for each in train)).predict(test[0][:2])  # Compiling is not timed.
    _, training = timed(lambda: crf.fit(*train))
    guess, together = timed(lambda: crf.predict(test[0]))
    _, singly = timed(lambda: list(map(crf.predict_single, test[0])))
    labels = [label for label in crf.classes_ if label != "O"]
    return {
        "token F1": 100 * flat_f1_score(test[1], guess, average="weighted", labels=labels),
        "span F1": 100 * pw.evaluate(test[1], list(guess))["f1"],
        "fit, s": training,
        "predict, s": together,
        "predict_single, s": singly,
        "size_, MB": crf.size_ / 1e6,
    }


if __name__ == "__main__":
    corpora, libraries = (read("train"), read("test")), (partwise.compat, sklearn_crfsuite)
    print_table({library.__name__: measured(library, *corpora) for library in libraries})
