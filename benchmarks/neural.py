"""Pipelines and taggers with a pretrained encoder, beside the linear ones.

    python benchmarks/neural.py [few | predict_self | english | entities | cost]

It needs the extra neural. All scores are from gold words and sentences, with predicted tags.
"""

import sys
import time
from itertools import chain, islice

import numpy as np
from harness import PARTWISE, data, kept, measure, print_table, scratch
from pipeline import DRAWS, drawn, mean_of, parts, scores, text_of

import partwise as pw
from partwise.data.corpus import as_corpus, as_table
from partwise.data.table import Table
from partwise.stages.mixing import Mixing
from partwise.stages.stage import Want

ENCODER = "FacebookAI/xlm-roberta-base"
UNSEEN = [f"ud-more/{name}" for name in ("hy", "te", "ga", "mt", "sme")]


def with_spread(runs):
    """The mean of each figure, and the standard deviation of the last."""
    last = list(runs[0])[-1]
    return mean_of(runs) | {"±": float(np.std([each[last] for each in runs], ddof=1))}


def alone(model, test):
    """The prediction of its network, without the linear models."""
    mixing = model._trained.mixing
    stages = Mixing(mixing.network, dict.fromkeys(mixing.weights, (0, 1))).applied(model._stage)
    return as_corpus(stages.predict(as_table(test), Want())[0])


def few(treebanks=UNSEEN):
    """LAS. The raw text is the rest of the training file, and the linear pipeline has it too."""

    def run(language, train, test, size, seed):
        labelled, raw = drawn(train, size, seed)
        settings = {"language": language, "random_state": seed, "n_jobs": 1}
        plain = pw.Pipeline(base="universal", **settings).fit(labelled)
        tuned = pw.Pipeline(base="universal", **settings).fit(labelled, unlabeled=raw)
        found = {
            "linear": pw.Pipeline(**settings).fit(labelled, unlabeled=raw).predict(test),
            "network alone, no raw text": alone(plain, test),
            "sum, no raw text": plain.predict(test),
            "distilled": pw.distill(tuned, raw, annotated=labelled, **settings).predict(test),
            "network alone": alone(tuned, test),
            "sum": tuned.predict(test),
        }
        return {name: scores(test, each)["LAS"] for name, each in found.items()}

    rows, corpora = {}, list(map(parts, treebanks))
    for language, _, test in corpora:
        found = scores(test, pw.load("universal").set_params(n_jobs=1).predict(test))
        rows[f"{language}, 0"] = {"UPOS": found["UPOS"], "sum": found["LAS"]}
    for size in (10, 50):
        for each in corpora:
            runs = [
                kept(f"neural.{each[0]}.{size}.{seed}", lambda: run(*each, size, seed))  # noqa: B023
                for seed in range(DRAWS)
            ]
            rows[f"{each[0]}, {size}"] = with_spread(runs)
    for size in (0, 10, 50):
        rows[f"mean, {size}"] = mean_of(rows[f"{name}, {size}"] for name, *_ in corpora)
    return rows


def predict_self():
    """Two ways for a network to learn from raw text, in LAS on 200 sentences of the training file.

    Predict-self prefers the tags and trees from which the words' classes can be predicted: a word's
    class from its tag, and from its head's class and side. Both tables are learned by online EM.
    """
    from scipy.special import softmax

    from partwise.features.word_classes import WordVectors
    from partwise.neural.descent import Batch, descend
    from partwise.neural.head import spellings_of
    from partwise.stages.parsing.pruner import all_arcs
    from partwise.structures.tree.space import tree_space
    from partwise.training.neural import network
    from partwise.training.neural.fitting import Schedule, batches_of, fitted

    def trained(head, guessed, given, factor, seed, count=64):
        table, tags = guessed.table, head.tags
        words = Table.of({"form": table.columns["form"]}, table.offsets, "")
        classes = WordVectors(words, seed).partition(count).look_up(words)[:, 0] % count
        of_tags, of_heads = np.ones((len(tags), count)), np.ones((2 * count + 2, count))

        def log_shares(counts):
            return np.log(counts / counts.sum(axis=1, keepdims=True)).astype(np.float32)

        def losses(own, offsets, found):
            labels, arcs, relations = map(np.zeros_like, found)
            prior, by_head = found[0][:, tags], log_shares(of_heads)
            posterior = softmax(prior + log_shares(of_tags)[:, own].T, axis=1)
            labels[:, tags] = softmax(prior, axis=1) - posterior
            np.add.at(of_tags.T, own, posterior)
            for at, ends in enumerate(np.split(own, offsets[1:-1])):
                space, ends = tree_space(all_arcs(len(ends)), False), np.append(count, ends)
                heads, dependents = space.parts.heads, space.parts.dependents
                cells = 2 * ends[heads] + (heads > dependents), ends[dependents]
                prior = found[1][at, heads, dependents]
                posterior = space.marginals(prior + by_head[cells])[1]
                arcs[at, heads, dependents] = space.marginals(prior)[1] - posterior
                np.add.at(of_heads, cells, posterior)
            return [(0, each) for each in (labels, arcs, relations)]

        def raw_batches(random):
            while True:
                some = random.choice(len(table), max(400 * len(table) // table.size, 1), False)
                own = np.concatenate([classes[slice(*table.offsets[s : s + 2])] for s in some])
                batch, vectors = (
                    table.take(some),
                    np.concatenate([guessed.vectors[s] for s in some]),
                )
                loss = lambda found: losses(own, batch.offsets, found)  # noqa: B023, E731
                yield Batch(vectors, spellings_of(batch), batch.offsets, 0 * own, loss)

        schedule, steps = Schedule.for_size(given.table.size, False), table.size // 133
        both = zip(
            raw_batches(np.random.default_rng(seed)),
            batches_of(head, given, schedule, seed),
            strict=True,
        )
        head = descend(head, islice(chain.from_iterable(both), 2 * steps), 2 * steps, 3e-4, seed)
        return fitted(head, given, schedule._replace(steps=schedule.steps // 2), seed)

    rows, usual = {}, network._self_trained
    ways = {"neither": lambda head, *_: head, "predict-self": trained, "self-training": usual}
    for language, train, _ in map(parts, UNSEEN):
        test, pool = drawn(train, 200, 0)
        (labelled, raw), rows[language] = drawn(pool, 10, 0), {}
        for name, network._self_trained in ways.items():
            model = pw.Pipeline(base="universal", n_jobs=1).fit(labelled, unlabeled=raw)
            rows[language][name] = scores(test, model.predict(test))["LAS"]
    return rows | {"mean": mean_of(rows.values())}


def english():
    _, train, test = parts("ud/en")
    model = pw.Pipeline(encoder=ENCODER).fit(train)
    return {
        "gold words": scores(test, model.predict(test)),
        "raw text": scores(test, model.annotate(text_of(test))),
    }


def entities():
    """F1 from 200 sentences, of which the tagger sees only the words."""

    def read(part):
        table = as_table(pw.read(data(f"conll2002-es/{part}.txt")))
        return as_corpus(table.words_alone().with_columns({"column2": table.columns["column3"]}))

    train, test, runs = read("train"), read("test"), []
    for seed in range(DRAWS):
        labelled, row = drawn(train, 200, seed)[0], {}
        for name, encoder in (("linear", None), ("with an encoder", ENCODER)):
            tagger = pw.Tagger(encoder=encoder, random_state=seed, n_jobs=1).fit(labelled)
            row[name] = 100 * pw.evaluate(test, tagger.predict(test))["f1"]
        runs.append(row)
    return {"conll2002-es": with_spread(runs)}


def cost():
    """Whole commands on all cores, for Armenian; then words a second, once a model is loaded."""
    _, train, test = parts(UNSEEN[0])
    (labelled, raw), few_file, text = drawn(train, 50, 0), scratch("50.conllu"), scratch("hy.txt")
    pw.write(labelled, few_file)
    text.write_text(text_of(raw), encoding="utf-8")
    training = (*PARTWISE, "train", "pipeline", few_file, "--language", "hy")
    commands = {
        "linear": (*training, "--unlabeled", text),
        "tuned": (*training, "--base", "universal"),
        "self-trained": (*training, "--base", "universal", "--unlabeled", text),
        "distilled": (*PARTWISE, "distill", scratch("self-trained.pw"), text),
    }
    commands["distilled"] += ("--annotated", few_file)
    rows = {}
    for name, command in commands.items():
        used, model = measure(*command, "-o", scratch(f"{name}.pw")), pw.load(scratch(f"{name}.pw"))
        model.annotate(text_of(test[:3]))
        started = time.perf_counter()
        words = as_table(model.annotate(text_of(test))).size
        speed = words / (time.perf_counter() - started)
        rows[name] = {"training, s": used.seconds, "MB": used.megabytes, "words a second": speed}
    return rows


if __name__ == "__main__":
    for kind in (few, predict_self, english, entities, cost):
        if kind.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            print_table(kind())
