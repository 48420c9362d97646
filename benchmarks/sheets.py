"""Labelling a sheet, from a few rows or from all, beside scikit-learn.

python benchmarks/sheets.py [few | whole | sets | clusters | suggest | scale]
"""

import sys
import warnings
from functools import cache

import numpy as np
from documents import read, whole_text
from harness import PARTWISE, data, measure, print_table, scratch
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer, normalize

import partwise as pw

DRAWS = 5
TASKS = {
    "reviews: domain": ("sentiment/reviews.jsonl", "domain"),
    "reviews: label": ("sentiment/reviews.jsonl", "label"),
    "movies": ("sentiment/movies.jsonl", "label"),
    "questions": ("topics/questions-train.jsonl", "label"),
    "subjectivity": ("topics/subjectivity.jsonl", "label"),
}


@cache
def corpus(file, key):
    rows = read(data(file))
    texts = [each.get("text") or whole_text(each) for each in rows]
    return np.array(texts, object), np.array([each[key] for each in rows])


def tf_idf():
    return TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, min_df=2)


def latent_of(words):
    components = TruncatedSVD(50, random_state=0).fit_transform(words)
    return np.hstack([normalize(components[:, 1:end]) for end in (10, 20, 50)])


def regression():
    return LogisticRegression(C=10, class_weight="balanced", max_iter=1000)


def with_mean(rows):
    columns = next(iter(rows.values()))
    return rows | {"mean": {k: np.mean([row[k] for row in rows.values()]) for k in columns}}


def averaged(runs, spread):
    means = {name: 100 * np.mean([run[name] for run in runs]) for name in runs[0]}
    return means | {"±": 100 * np.std([run[spread] for run in runs], ddof=1)}


def few():
    """Accuracy from 50 labels. The other rows are the raw text, and are what is scored."""
    rows = {}
    for name, (X, y) in ((name, corpus(*task)) for name, task in TASKS.items()):
        words, runs = tf_idf().fit_transform(X), []
        both = sparse.hstack([words, latent_of(words)], "csr")
        for seed in range(DRAWS):
            train, test = np.split(np.random.default_rng(seed).permutation(len(X)), [50])
            model = pw.DocumentClassifier(random_state=seed)
            model.fit(X[train], y[train], unlabeled=X[test])
            labels, confidences = zip(*model.predict(X[test], confidence=True), strict=True)
            run = {
                title: regression().fit(features[train], y[train]).score(features[test], y[test])
                for title, features in (("tf-idf", words), ("tf-idf and latent", both))
            }
            run["its own estimate"] = model.validation_["document"]["score"]
            run["mean confidence"] = np.mean(confidences)
            runs.append(run | {"partwise": np.mean(labels == y[test])})
        rows[name] = averaged(runs, "partwise")
    return with_mean(rows)


def splits(name):
    """The corpus's own test part, or else five folds by line number."""
    X, y = corpus(*TASKS[name])
    if name == "questions":
        return [(X, y, *corpus("topics/questions-test.jsonl", "label"))]
    numbers = np.arange(len(X)) // (2 if name == "movies" else 1)
    tests = [numbers % 5 == fold for fold in range(1 if name == "movies" else 5)]
    return [(X[~test], y[~test], X[test], y[test]) for test in tests]


def whole():
    """Accuracy from all labels. The peer's C and class balance are tuned by cross-validation."""
    rows, grid = {}, {"C": [1, 10, 100], "class_weight": [None, "balanced"]}
    for name in TASKS:
        runs = []
        for X, y, test, right in splits(name):
            words = tf_idf().fit(X)
            peer = GridSearchCV(regression(), grid).fit(words.transform(X), y)
            found = pw.DocumentClassifier().fit(X, y).predict(test, confidence=True)
            labels, confidences = zip(*found, strict=True)
            peers = peer.score(words.transform(test), right)
            runs.append((peers, np.mean(labels == right), np.mean(confidences)))
        titles = ("tuned tf-idf", "partwise", "mean confidence")
        rows[name] = dict(zip(titles, 100 * np.mean(runs, axis=0), strict=True))
    return rows


def sets():
    """Micro F1, and the share of sets that are right. A question has its coarse and fine kind."""
    parts = [read(data(f"topics/questions-{part}.jsonl")) for part in ("train", "test")]
    (X, test), (y, right) = (
        [[value(each) for each in part] for part in parts]
        for value in (lambda each: each["text"], lambda each: [each["label"], each["fine"]])
    )
    words, marks = tf_idf().fit(X), MultiLabelBinarizer().fit(y + right)
    peer = OneVsRestClassifier(regression()).fit(words.transform(X), marks.transform(y))
    gold, found = marks.transform(right), {}
    found["one against the rest"] = peer.predict(words.transform(test))
    for seed in range(3):
        ours = pw.DocumentClassifier(multi_label=True, random_state=seed).fit(X, y)
        found[f"partwise, seed {seed}"] = marks.transform(ours.predict(test))
    for edges in ("none", "chow-liu"):
        graphs = [
            pw.multilabel_graphs(words.transform(texts), marks.transform(y), edges=edges)
            for texts in (X, test)
        ]
        labeler = pw.GraphLabeler().fit(graphs[0], marks.transform(y))
        found[f"graphs, edges {edges}"] = np.array(labeler.predict(graphs[1]))
    return {
        name: {
            "F1": 100 * f1_score(gold, each, average="micro"),
            "whole sets": 100 * np.mean((gold == each).all(axis=1)),
        }
        for name, each in found.items()
    }


def purity(clusters, y):
    counts = (np.unique(y[clusters == each], return_counts=True)[1] for each in set(clusters))
    return sum(map(max, counts)) / len(y)


def clusters():
    """Purity, with as many clusters as there are labels."""
    rows = {}
    for name in ("reviews: domain", "movies", "questions", "subjectivity"):
        X, y = corpus(*TASKS[name])
        latent, count, runs = latent_of(tf_idf().fit_transform(X)), len(set(y)), []
        for seed in range(3):
            model = pw.Clusterer(n_clusters=count, random_state=seed).fit(X)
            peer = KMeans(count, n_init=10, random_state=seed).fit_predict(latent)
            run = {"k-means on latent": purity(peer, y)}
            run["mean confidence"] = model.predict_proba(X).max(axis=1).mean()
            runs.append(run | {"partwise": purity(model.labels_, y)})
        rows[name] = averaged(runs, "partwise")
    return rows


def suggest():
    """Accuracy as rows are labelled, 30 at a time. A sheet has 1,000 rows; others are scored."""
    sizes, rows = range(20, 201, 30), {}
    for name in ("questions", "subjectivity"):
        X, y = corpus(*TASKS[name])
        for way in ("random", "suggest"):
            runs = []
            for seed in range(3):
                order = np.random.default_rng(seed).permutation(len(X))
                sheet = [{"text": X[at], "id": at} for at in order[:1000]]
                done, test, run = order[: sizes[0]].tolist(), order[1000:2000], {}
                for size in sizes:
                    given = [
                        row | {"label": y[row["id"]] if row["id"] in done else None}
                        for row in sheet
                    ]
                    model = pw.DocumentClassifier(random_state=seed).fit(given)
                    run[str(size)] = model.score(X[test], y[test])
                    if way == "random":
                        done = order[: size + sizes.step].tolist()
                    elif size < sizes[-1]:
                        done += [row["id"] for row in pw.suggest(model, given, sizes.step)]
                runs.append(run)
            rows[f"{name}, {way}"] = averaged(runs, str(sizes[-1]))
    for way in ("random", "suggest"):
        rows[f"mean, {way}"] = with_mean({k: v for k, v in rows.items() if way in k})["mean"]
    return rows


def scale():
    """100,000 rows, each with two sentences of one film review."""
    random, reviews, rows = np.random.default_rng(0), read(data("sentiment/movies.jsonl")), []
    for review in reviews * 50:
        text = " ".join(each["text"] for each in random.choice(review["children"], 2))
        rows.append({"text": text, "label": review["label"]})
    pw.write(rows, labelled := scratch("rows.csv"))
    pw.write([*rows[::2000], *({"text": row["text"]} for row in rows)][:-50], scratch("few.csv"))
    pw.DocumentClassifier().fit(rows[::500])  # So that compiling is not timed.
    pw.Clusterer().fit(rows[::500])
    commands = {
        "classifier": ("train", "classifier", labelled),
        "classifier, 50 labels": ("train", "classifier", scratch("few.csv")),
        "clusterer": ("train", "clusterer", labelled),
    }
    return {"scikit-learn, untuned": measure(sys.executable, __file__, "peer")._asdict()} | {
        name: measure(*PARTWISE, *command, "-o", scratch("rows.pw"), "--force")._asdict()
        for name, command in commands.items()
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if sys.argv[1:] == ["peer"]:
        rows = pw.read(scratch("rows.csv"))
        words = tf_idf().fit_transform(row["text"] for row in rows)
        regression().fit(words, [row["label"] for row in rows])
    for kind in (few, whole, sets, clusters, suggest, scale):
        if kind.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            print_table(kind())
