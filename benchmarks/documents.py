"""Sentiment beside scikit-learn and CRFsuite.

python benchmarks/documents.py [--encoder Xenova/all-MiniLM-L6-v2] [--seeds 3]
"""

import argparse
import json
from functools import partial
from statistics import mode

import numpy as np
from harness import data, print_table, scratch

FOLDS = 5


def read(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def sentences(documents):
    return [child for document in documents for child in document["children"]]


def labels(nodes):
    return [node["label"] for node in nodes]


def by_scikit_learn(train, test, text=lambda node: node["text"]):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, min_df=2)
    model = make_pipeline(words, LogisticRegression(C=10, max_iter=1000))
    return model.fit(list(map(text, train)), labels(train)).predict(list(map(text, test)))


def whole_text(document):
    return " ".join(child["text"] for child in document["children"])


def scikit_learn(train, test):
    return {
        "sentences": by_scikit_learn(sentences(train), sentences(test)),
        "documents": by_scikit_learn(train, test, whole_text),
    }


def crfsuite(train, test):
    import pycrfsuite

    from partwise.data.prose import words_of

    def features(document):
        return [["bias", *sorted(set(words_of(each["text"])))] for each in document["children"]]

    trainer, tagger = pycrfsuite.Trainer(verbose=False), pycrfsuite.Tagger()
    for document in train:
        trainer.append(features(document), labels(document["children"]))
    trainer.train(str(scratch("reviews.crfsuite")))
    tagger.open(str(scratch("reviews.crfsuite")))
    return {"sentences": [label for document in test for label in tagger.tag(features(document))]}


def ours(train, test, levels=("sentences", "documents"), hide=None, **options):
    import partwise as pw

    train = list(map(hide, train)) if hide else train
    predicted = pw.DocumentClassifier(**options).fit(train).predict(test)
    found = {"sentences": labels(sentences(predicted)), "documents": labels(predicted)}
    return {level: found[level] for level in levels}


def inherited(train, test, **options):
    """Every sentence gets its document's predicted label."""
    guessed = ours(train, test, hide=no_sentence_labels, **options)["documents"]
    return {"sentences": np.repeat(guessed, [len(document["children"]) for document in test])}


def in_paragraphs(document, labelled):
    """Three sentences each. A paragraph's label is their commonest; in a tie, the first one's."""
    own = document["children"]
    groups = [own[at : at + 3] for at in range(0, len(own), 3)]
    made = [{"children": g, "label": mode(labels(g)) if labelled else None} for g in groups]
    return document | {"children": made}


def three_levels(train, test, labelled, **options):
    import partwise as pw

    train, test = ([in_paragraphs(each, labelled) for each in part] for part in (train, test))
    predicted = pw.DocumentClassifier(**options).fit(train).predict(test)
    return {"sentences": labels(sentences(sentences(predicted))), "documents": labels(predicted)}


def one_label(document):
    """With one label for all documents, only the links between sentences are left."""
    return document | {"label": "any"}


def no_sentence_labels(document):
    return document | {"children": [child | {"label": None} for child in document["children"]]}


def cross_validated(system, documents):
    right = {}
    for fold in range(FOLDS):
        train = [each for at, each in enumerate(documents) if at % FOLDS != fold]
        test = documents[fold::FOLDS]
        gold = {"sentences": labels(sentences(test)), "documents": labels(test)}
        for level, guessed in system(train, test).items():
            right.setdefault(level, []).extend(np.array(guessed) == np.array(gold[level]))
    return {level: 100 * np.mean(own) for level, own in right.items()}


def gain_over_inheriting(documents, seeds):
    """From document labels alone, with its standard error over the documents."""
    import partwise as pw

    gains, size = np.zeros(len(documents)), len(sentences(documents))
    for seed, fold in np.ndindex(seeds, FOLDS):
        train = [no_sentence_labels(d) for at, d in enumerate(documents) if at % FOLDS != fold]
        predicted = pw.DocumentClassifier(random_state=seed).fit(train).predict(documents)
        for at in range(fold, len(documents), FOLDS):
            gold, own = (np.array(labels(each[at]["children"])) for each in (documents, predicted))
            gains[at] += ((gold == own).sum() - (gold == predicted[at]["label"]).sum()) / seeds
    return 100 * gains.sum() / size, 100 * gains.std() * np.sqrt(len(gains)) / size


def reviews(encoder, seeds):
    documents = read(data("sentiment/reviews.jsonl"))
    if encoder:  # Encoded once for all folds. An encoder's vectors count just as a user's do.
        from partwise.neural.encoder import Encoder

        vectors = Encoder.load(encoder).vectors([s["text"] for s in sentences(documents)], None)
        for sentence, vector in zip(sentences(documents), vectors, strict=True):
            sentence["vector"] = vector
    systems = {
        "document classifier, and sentence classifier": partial(ours, joint=False),
        "sentence-structured": partial(ours, levels=["sentences"], hide=one_label),
        "joint": ours,
        "three levels, paragraphs without labels": partial(three_levels, labelled=False),
        "three levels, paragraphs with labels": partial(three_levels, labelled=True),
        "from document labels alone": partial(ours, hide=no_sentence_labels),
        "each sentence gets its document's predicted label": inherited,
    }
    peers = {} if encoder else {"scikit-learn": scikit_learn, "CRFsuite": crfsuite}
    rows = {name: cross_validated(peer, documents) for name, peer in peers.items()}
    for name, system in systems.items():
        runs = [cross_validated(partial(system, random_state=s), documents) for s in range(seeds)]
        rows[name] = {}
        for level in runs[0]:
            own = [run[level] for run in runs]
            rows[name] |= {level: np.mean(own), f"{level}, sd": np.std(own)}
    print_table(rows)
    gain, error = gain_over_inheriting(documents, seeds)
    print(f"From document labels alone, sentences gain {gain:.1f} ± {error:.1f} on their document.")


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--encoder")
    options.add_argument("--seeds", type=int, default=3)
    given = options.parse_args()
    reviews(given.encoder, given.seeds)
