"""Entities on conll2002-es: from few sentences, from all, from an export, and beside spaCy.

python benchmarks/entities.py [few | all | speed]... [--dev]

`speed` needs SPACY_MODEL, the folder of en_core_web_sm that holds config.cfg.
"""

import os
import re
import sys
import time
import unicodedata
from statistics import mean, median, stdev

import numpy as np
from harness import data, print_table

import partwise as pw

DRAWS, FEW, RUNNING_WORDS = 5, 200, 133_000
TEST = "dev" if "--dev" in sys.argv else "test"


def columns(part):
    corpus = pw.read(data(f"conll2002-es/{part}.txt"))
    return corpus, [s.words for s in corpus], [s.column("column3") for s in corpus]


def document(words, labels, form="NFC"):
    """A sentence as people write it, with no space before a comma or inside brackets."""
    text, spans = "", []
    for word, label, before in zip(words, labels, ["(", *words], strict=False):
        text += "" if before in "(¿¡" or re.fullmatch(r"[.,;:)?!]", word) else " "
        start, text = len(text), text + unicodedata.normalize(form, word)
        if label.startswith("I") and spans and before != "(" and spans[-1][1] >= start - 1:
            spans[-1][1] = len(text)
        elif label != "O":
            spans.append([start, len(text), label[2:]])
    return {"text": text, "label": spans}


def names(documents):
    return [(d["text"][start:end], label) for d in documents for start, end, label in d["label"]]


def f1(gold, predicted):
    return 100 * pw.evaluate(gold, predicted)["f1"]


def calibration_error(tagger, documents):
    """The mean gap between confidence and precision, over ten bins."""
    found = tagger.entities([each["text"] for each in documents])
    sure, right = np.transpose(
        [
            (entity.confidence, [entity.start, entity.end, entity.label] in each["label"])
            for each, entities in zip(documents, found, strict=True)
            for entity in entities
        ]
    )
    return 100 * abs(np.bincount((sure * 9.999).astype(int), sure - right)).sum() / len(sure)


def summary(runs):
    means = {key: mean(run[key] for run in runs) for key in runs[0]}
    return means | ({"sd of F1": stdev(run["F1"] for run in runs)} if runs[1:] else {})


def few():
    (_, X, y), (_, test, gold) = columns("train"), columns(TEST)
    documents, held_out = list(map(document, X, y)), list(map(document, test, gold))
    count = int(np.searchsorted(np.cumsum(list(map(len, X))), RUNNING_WORDS))
    runs = {}
    for seed in range(DRAWS):
        order = np.random.default_rng(seed).permutation(len(X))
        some, others = order[:FEW], order[FEW:]
        given = {
            "alone": {},
            "raw text": {"unlabeled": [X[at] for at in others]},
            "running text": {"unlabeled": [" ".join(each["text"] for each in documents[:count])]},
            "the others' names": {"gazetteer": names(documents[at] for at in others)},
            "without types": {"gazetteer": [n for n, _ in names(documents[at] for at in others)]},
            "its own names": {"gazetteer": names(documents[at] for at in some)},
        }
        for name, more in given.items():
            started, tagger = time.process_time(), pw.Tagger(random_state=seed, language="es")
            tagger.fit([X[at] for at in some], [y[at] for at in some], **more)
            run = {"s": time.process_time() - started, "F1": f1(gold, tagger.predict(test))}
            run["calibration error"] = calibration_error(tagger, held_out)
            runs.setdefault(name, []).append(run)
    print_table({name: summary(each) for name, each in runs.items()})


def whole():
    (train, X, y), (corpus, test, gold) = columns("train"), columns(TEST)
    runs = {}
    for seed in range(3):
        tagger = pw.Tagger(random_state=seed, language="es")
        texts, started = list(map(document, test, gold)), time.process_time()
        tagger.fit(train)
        run = {"s": time.process_time() - started, "F1": f1(corpus, tagger.predict(corpus))}
        runs.setdefault("columns", []).append(run)
        run = {"F1": f1(texts, tagger.predict(texts))}
        run["calibration error"] = calibration_error(tagger, texts)
        runs.setdefault("the same model, from text", []).append(run)
        for form in ("NFC", "NFD")[: 1 if seed else 2]:
            export, texts = (
                [document(*pair, form) for pair in zip(*each, strict=True)]
                for each in ((X, y), (test, gold))
            )
            started = time.process_time()
            tagger.fit(export)
            run = {"s": time.process_time() - started, "F1": f1(texts, tagger.predict(texts))}
            run["calibration error"] = calibration_error(tagger, texts)
            runs.setdefault(f"an export in {form}", []).append(run)
    print_table({name: summary(each) for name, each in runs.items()})


def speed():
    """Each string is new to both, so no cache of words flatters either."""
    import spacy

    others = ["tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer"]
    nlp = spacy.load(os.environ["SPACY_MODEL"], exclude=others)
    train, X, y = columns("train")
    words = " ".join(each["text"] for each in map(document, *columns(TEST)[1:])).split()
    texts = [" ".join(words[at : at + 20]) for at in range(0, 20_000, 20)]
    systems = {
        "spaCy": lambda text: nlp(text).ents,
        "from columns": pw.Tagger(n_jobs=1).fit(train).entities,
        "from an export": pw.Tagger(n_jobs=1).fit(list(map(document, X, y))).entities,
    }
    times = {name: [] for name in systems}
    for first in range(0, len(texts), 100):
        for name, find in systems.items():
            for text in texts[first : first + 100]:
                started = time.perf_counter()
                find(text)
                times[name].append(1000 * (time.perf_counter() - started))
    peer = median(times["spaCy"])
    print_table({k: {"ms": median(v), "of spaCy's": median(v) / peer} for k, v in times.items()})


if __name__ == "__main__":
    parts = {"few": few, "all": whole, "speed": speed}
    for part in [word for word in sys.argv[1:] if word in parts] or parts:
        parts[part]()
