"""Parsing a million words, file to file.

    python benchmarks/parsing_speed.py release|udpipe|memory [LANGUAGE]

`release` compares with commit 90fed59, and `udpipe` with UDPipe 1, which takes an hour to train.
"""

import re
import subprocess
import sys
import time

import numba
import numpy as np
from harness import HERE, PARTWISE, UDPIPE, data, measure, print_table, scratch, udpipe_model

import partwise as pw
from partwise.estimators.access import stage_of

LANGUAGE = sys.argv[2] if len(sys.argv) > 2 else "en"
TRAIN, TEST = (data(f"ud/{LANGUAGE}/{part}.conllu") for part in ("train", "test"))
BIG, PARSED, MODEL = scratch("million.conllu"), scratch("parsed.conllu"), scratch("speed.pw")


def million():
    """Write the test file so often that it has a million words, and return their number."""
    test = pw.read(TEST)
    copies = -(-1_000_000 // sum(map(len, test)))
    pw.write(list(test) * copies, BIG)
    return copies * sum(map(len, test))


def trained_and_timed(*arguments, model=MODEL, **environment):
    """The cost of the million words, and the scores on the test file."""
    measure(*PARTWISE, "train", "parser", *arguments, "-o", model, **environment)
    measure(*PARTWISE, "predict", model, TEST, "-o", PARSED, **environment)
    scores = pw.evaluate(pw.read(TEST), pw.read(PARSED))
    cost = measure(*PARTWISE, "predict", model, BIG, "-o", PARSED, "--jobs", 1, **environment)
    return cost, {name.upper(): 100 * scores[name] for name in ("uas", "las")}


def compared(runs, words):
    first = next(iter(runs.values()))[0].cpu_seconds
    return {
        name: {"thousand words/s": words / cost.cpu_seconds / 1000, "MB": cost.megabytes}
        | {"times the first": first / cost.cpu_seconds, **scores}
        for name, (cost, scores) in runs.items()
    }


def release():
    words, old = million(), scratch("90fed59")
    if not old.exists():
        subprocess.run(["git", "clone", "--quiet", HERE.parent, old], check=True)
        subprocess.run(["git", "-C", old, "checkout", "--quiet", "90fed59"], check=True)
    then = trained_and_timed(TRAIN, model=scratch("90fed59.pw"), PYTHONPATH=str(old / "src"))
    return compared({"90fed59": then, "now": trained_and_timed(TRAIN)}, words)


def udpipe():
    words, peer, unlabelled = million(), udpipe_model(LANGUAGE)[0], scratch("unlabelled.conllu")
    unlabelled.write_text(
        re.sub(r"(?m)^((?:[^\t\n]*\t){7})[^\t\n]*", r"\1_", TRAIN.read_text("utf-8")), "utf-8"
    )
    runs = {
        "UDPipe, default": (measure(*UDPIPE, "parse", peer, BIG, PARSED), {}),
        "UDPipe, greedy": (measure(*UDPIPE, "parse", peer, BIG, PARSED, "beam_search=1"), {}),
        "searn": trained_and_timed(TRAIN, "--learner", "searn"),
        "first order, unlabelled": trained_and_timed(unlabelled, "--learner", "mira", "--order", 1),
        "auto": trained_and_timed(TRAIN),
    }
    return compared(runs, words)


@numba.njit
def _summed(table, places):
    total = 0
    for place in places:
        total += table[place]
    return total


def memory():
    """The parser that `release` or `udpipe` has left, beside a loop that only reads memory.

    For each feature, the guides and the labeller read a slot of an index and a row of weights. The
    loop makes as many independent reads, at random places of a table as large as those.
    """
    parser, test = pw.load(MODEL).set_params(n_jobs=1), pw.read(TEST)
    stage, words = stage_of(parser), sum(map(len, test))
    steps = [(guide, 2) for guide in stage.attacher.guides.parsers] + [(stage.labeller, 1)]
    reads = sum(2 * count * len(model.templates) for model, count in steps)
    packed = [model.policy.packed for model, _ in steps]
    table = np.ones(sum(each.slots.nbytes + each.weights.nbytes for each in packed) // 8, np.int64)
    places = np.random.default_rng(0).integers(0, len(table), reads * words, np.uint32)

    def least(function, *arguments):
        times = []
        for _ in range(5):
            started = time.process_time()
            function(*arguments)
            times.append(time.process_time() - started)
        return 1e6 * min(times) / words

    row = {"reads a word": reads, "table, MB": table.nbytes / 1e6}
    row |= {"reading alone, µs a word": least(_summed, table, places)}
    return {"parser": row | {"parsing, µs a word": least(parser.predict, test)}}


if __name__ == "__main__":
    print_table({"release": release, "udpipe": udpipe, "memory": memory}[sys.argv[1]]())
