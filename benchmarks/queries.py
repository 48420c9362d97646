"""Summaries for a query: python benchmarks/queries.py [--dev] [--show]

The sentences of all Opinosis topics about one product are shuffled into one document. Each topic's
name, such as "battery life", is a query, and its references are the right answers.
"""

import re
import sys
from collections import defaultdict

import numpy as np
from harness import data, print_table
from rouge_score.rouge_scorer import RougeScorer

import partwise as pw

WORDS, SEEDS = 25, 3
SCORER = RougeScorer(["rouge1", "rouge2"], use_stemmer=True)
NAME = re.compile(
    r"(.+?)_(?:asus_)?(garmin|bestwestern|amazon|ipod|netbook|honda|toyota|windows|holiday|swiss)"
)


def tasks(seed, is_dev):
    """Every third topic is a dev topic, as for the other defaults."""
    topics, products = pw.read(data("summaries/opinosis.jsonl")), defaultdict(list)
    for topic in topics:
        products[NAME.match(topic["id"])[2]] += [child["text"] for child in topic["children"]]
    random = np.random.default_rng(seed)
    for at, topic in enumerate(topics):
        name, product = NAME.match(topic["id"]).groups()
        mixed = random.permutation(list(dict.fromkeys(products[product]))).tolist()
        if is_dev == (at % 3 == 0):
            yield re.sub("[-_]", " ", name), mixed, topic


def summary(texts, query=None):
    document = {"children": [{"text": text} for text in texts]}
    (found,) = pw.Summarizer(words=WORDS).predict([document], query=query)
    return found["summary"], [texts[at] for at in found["selected"]]


def first(texts):
    chosen, left = [], WORDS
    for text in texts:
        if len(text.split()) <= left:
            chosen.append(text)
            left -= len(text.split())
    return " ".join(chosen), chosen


def matching(texts, query):
    return [text for text in texts if any(word[:5] in text.lower() for word in query.split())]


def own_sentences(topic):
    return [child["text"] for child in topic["children"]]


SYSTEMS = {
    "no query": lambda query, mixed, topic: summary(mixed),
    "keyword filter, first sentences": lambda query, mixed, topic: first(matching(mixed, query)),
    "keyword filter, then no query": lambda query, mixed, topic: summary(matching(mixed, query)),
    "query": lambda query, mixed, topic: summary(mixed, query),
    "the topic alone, unmixed": lambda query, mixed, topic: summary(own_sentences(topic)),
}


def scores(system, some):
    rows = []
    for query, mixed, topic in some:
        text, chosen = system(query, mixed, topic)
        if "--show" in sys.argv:
            print(f"{query}: {text}")
        each = [SCORER.score(reference, text) for reference in topic["references"]]
        rouge = [np.mean([own[name].fmeasure for own in each]) for name in SCORER.rouge_types]
        on_topic = np.isin(chosen, own_sentences(topic)).sum() / max(len(chosen), 1)
        rows.append([*rouge, on_topic, len(text.split()) / 100])
    return 100 * np.mean(rows, axis=0)


if __name__ == "__main__":
    draws, rows = [list(tasks(seed, "--dev" in sys.argv)) for seed in range(SEEDS)], {}
    for name, system in SYSTEMS.items():
        runs = np.array([scores(system, some) for some in draws])
        columns = ("ROUGE-1", "ROUGE-2", "on the topic", "words")
        rows[name] = dict(zip(columns, runs.mean(axis=0), strict=True))
        rows[name]["ROUGE-1, sd"] = runs[:, 0].std()
    print_table(rows)
