"""Cores, growth and clusters: python benchmarks/scale.py cores|growth|large|cluster|driver

Repeating a corpus stands in for a larger one, so the vocabulary does not grow with it.
"""

import shutil
import sys
import time
from functools import partial

import numpy as np
from graphs import snakes
from harness import PARTWISE, data, measure, print_table, scratch

import partwise as pw
from partwise.runtime.threads import ordered_map


def seconds(function, *arguments):
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


def repeated(name, times):
    path = scratch(f"{times}-{name.replace('/', '-')}")
    with path.open("wb") as stream:
        stream.writelines([data(name).read_bytes()] * times)
    return path


def arithmetic(n_jobs):
    """Work in the cache that shares nothing: the most that this machine's second core can give."""
    vector = np.arange(50_000.0)
    list(ordered_map(lambda _: np.sin(vector).sum(), range(2000), n_jobs))


def cores():
    chunks, english = pw.read(data("conll2000/train.txt")), pw.read(data("ud/en/train.conllu"))
    words = [each.words for each in english]
    pw.Tagger(iterations=1).fit(chunks).save(tagger := scratch("cores-tagger.pw"))
    pw.Parser().fit(english[:600]).save(parser := scratch("cores-parser.pw"))

    def predict(model, file, n_jobs):
        measure(*PARTWISE, "predict", model, file, "-o", scratch("out"), "--jobs", n_jobs)

    runs = {
        "arithmetic alone": arithmetic,
        "CRF by L-BFGS, conll2000, 25 passes": lambda n: pw.Tagger(
            l2=1, iterations=25, n_jobs=n
        ).fit(chunks),
        "EM, 45 states, ud/en, 50 passes": lambda n: pw.Tagger(
            n_classes=45, init="random", iterations=50, n_jobs=n
        ).fit(words),
        "Searn with roll-outs, ud/en, 3 passes": lambda n: pw.Parser(
            learner="searn", prior="none", iterations=3, n_jobs=n
        ).fit(english[:5], unlabeled=english[5:]),
        "predict, parser, 400,000 words": partial(
            predict, parser, repeated("ud/en/train.conllu", 2)
        ),
        "predict, tagger, 6 million words": partial(
            predict, tagger, repeated("conll2000/train.txt", 30)
        ),
    }
    for name, run in runs.items():
        two, one, again = (seconds(run, n_jobs) for n_jobs in (2, 1, 2))  # The first compiles.
        print_table(
            {name: {"one, s": one, "two, s": min(two, again), "ratio": one / min(two, again)}}
        )


def growth():
    english, (grids, cells) = pw.read(data("ud/en/train.conllu")), snakes("train")
    cases = {
        "Tagger": (pw.Tagger(iterations=4), [list(english[:2000])]),
        "Parser": (pw.Parser(iterations=3), [list(english[:250])]),
        "GraphLabeler": (pw.GraphLabeler(), [grids[:6], cells[:6]]),
    }
    rows = {}
    for name, (model, given) in cases.items():
        model.set_params(n_jobs=1).fit(*given).predict(given[0])
        times = [
            (seconds(model.fit, *(own * n for own in given)), seconds(model.predict, given[0] * n))
            for n in (1, 10)
        ]
        tokens = 10 * sum(map(size_of, given[0]))
        rows[name] = {
            "tokens": tokens,
            "fit, µs a token": 1e6 * times[1][0] / tokens,
            "times that of a tenth": times[1][0] / times[0][0],
            "predict, µs a token": 1e6 * times[1][1] / tokens,
            "time for 10× the input": times[1][1] / times[0][1],
        }
    print_table(rows)


def size_of(item):
    if isinstance(item, dict):
        return sum(len(child["text"].split()) for child in item["children"])
    return len(item[0] if isinstance(item, tuple) else item)


def large():
    model, rows = scratch("large.pw"), {}
    file = repeated("ud/en/train.conllu", 49)
    cost = measure(*PARTWISE, "train", "tagger", file, "-o", model, "--iterations", 1)
    rows["train tagger, 10 million words, one pass"] = cost._asdict()
    for times in (1, 10):
        file = repeated("ud/en/train.conllu", times)
        cost = measure(*PARTWISE, "predict", model, file, "-o", scratch("out"))
        rows[f"predict, {times} × 200,000 words"] = cost._asdict()
    print_table(rows)


def cluster():
    from distributed import LocalCluster

    test, model, rows = pw.read(data("conll2000/test.txt")), scratch("cluster.pw"), {}
    choices = [
        ["--l2", 1, "--iterations", 15],
        ["--learner", "em", "--iterations", 5, "--unlabeled", data("conll2000/test.txt")],
    ]
    choices += [["--learner", name] for name in ("crf", "perceptron", "mira")]
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as workers:
        for options in choices:
            row = rows[" ".join(map(str, options[:2]))] = {}
            for where, more in (
                ("here", []),
                ("workers", ["--scheduler", workers.scheduler_address]),
            ):
                cost = measure(
                    *PARTWISE,
                    "train",
                    "tagger",
                    data("conll2000/train.txt"),
                    "-o",
                    model,
                    *options,
                    *more,
                )
                tagger = pw.load(model)
                row[f"F1, {where}"] = 100 * pw.evaluate(test, tagger.predict(test))["f1"]
                row[f"seconds, {where}"] = cost.seconds
                row |= {f"objective, {where}": tagger.objective_} if tagger.objective_ else {}
    print_table(rows)


def driver():
    """The peak memory of the command that trains on a cluster, and of one that trains alone."""
    from distributed import LocalCluster

    rows, folder = {}, scratch("parts")
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as workers:
        for copies in (2, 20):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            for number in range(copies):
                shutil.copy(data("conll2000/train.txt"), folder / f"{number}.txt")
            train = (*PARTWISE, "train", "tagger", folder, "-o", scratch("driver.pw"))
            train += ("--iterations", 1)
            there = measure(*train, "--scheduler", workers.scheduler_address)
            rows[f"{copies} × 212,000 words"] = {
                "driver, MB": there.megabytes,
                "one machine, MB": measure(*train).megabytes,
            }
    print_table(rows)


if __name__ == "__main__":
    {each.__name__: each for each in (cores, growth, large, cluster, driver)}[sys.argv[1]]()
