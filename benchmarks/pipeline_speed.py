"""The speed, size and start-up of the English pipeline, beside spaCy's small English model.

    python benchmarks/pipeline_speed.py [spacy | start | cores | files]

`SPACY_MODEL` names the folder of that model. Ours is the ready model `english`.
"""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from harness import PARTWISE, data, measure, print_table, scratch
from pipeline import text_of
from scale import arithmetic, seconds

import partwise as pw
from partwise.estimators.loading import model_path

MODEL, OUT = Path(model_path("english")), scratch("out.conllu")
SENTENCE = "The quick brown fox didn't jump over the lazy dog, and nobody was surprised."
RUN_SPACY = (
    "import spacy, sys; nlp = spacy.load(sys.argv[1], exclude=['ner']); "
    "sum(map(len, nlp.pipe(open(sys.argv[2]).read().split('\\n\\n'), batch_size=32)))"
)


def train(jobs):
    file, model = data("ud/en/train.conllu"), scratch("english.pw")
    return measure(*PARTWISE, "train", "pipeline", file, "-o", model, "--jobs", jobs).seconds


def text(*parts):
    return "\n".join(text_of(pw.read(data(f"ud/en/{part}.conllu"))) for part in parts)


def written(name, content):
    scratch(name).write_text(content, encoding="utf-8")
    return scratch(name)


def spacy():
    """Both remember the words that they have seen, so each first meets the text when it is new."""
    import spacy

    folder = Path(os.environ["SPACY_MODEL"])
    peer, ours = spacy.load(folder, exclude=["ner"]), pw.load(MODEL).set_params(n_jobs=1)
    whole, others = text("dev", "test"), text("train").split()
    strings = [" ".join(others[at : at + 20]) for at in range(0, 20_000, 20)]
    systems = {
        "spaCy": (lambda each: list(peer.pipe(each.split("\n\n"), batch_size=32)), peer),
        "partwise": (ours.annotate, ours.annotate),
    }
    rows = {name: {} for name in systems}

    def rate(annotate):
        started = time.process_time()
        words = sum(map(len, annotate(whole)))
        return words / (time.process_time() - started) / 1000

    for name, (many, _) in systems.items():
        many(" ".join(strings[:20]))
        rows[name]["thousand words/s, new text"] = rate(many)
    again = [[rate(many) for many, _ in systems.values()] for _ in range(3)]
    times = {name: [] for name in systems}
    for first in range(0, len(strings), 100):
        for name, (_, one) in systems.items():
            times[name] += [seconds(one, each) for each in strings[first : first + 100]]
    file = written("whole.txt", whole)
    commands = [
        (sys.executable, "-c", RUN_SPACY, folder, file),
        (*PARTWISE, "predict", MODEL, file, "--jobs", 1),
    ]
    sizes = [sum(p.stat().st_size for p in folder.rglob("*") if p.is_file()), MODEL.stat().st_size]
    for at, (name, row) in enumerate(rows.items()):
        row["the same text again"] = median(each[at] for each in again)
        row["one string, ms"] = 1000 * median(times[name])
        row |= {"memory, MB": measure(*commands[at]).megabytes, "disk, MB": sizes[at] / 1e6}
    ratios = {key: value / rows["spaCy"][key] for key, value in rows["partwise"].items()}
    return rows | {"partwise / spaCy": ratios}


def start():
    predict = (*PARTWISE, "predict", MODEL, written("sentence.txt", SENTENCE))
    commands = {
        "import numba": (sys.executable, "-c", "import numba"),
        "--help": (*PARTWISE, "--help"),
        "predict, one sentence": predict,
    }
    runs = [{name: measure(*words) for name, words in commands.items()} for _ in range(7)]
    costs = {name: min(run[name] for run in runs) for name in commands}
    with tempfile.TemporaryDirectory() as empty:
        costs["the same with an empty cache"] = measure(*predict, NUMBA_CACHE_DIR=empty)
    bare = costs["import numba"].seconds
    return {
        name: {"s": cost.seconds, "times import numba": cost.seconds / bare, "MB": cost.megabytes}
        for name, cost in costs.items()
    }


def cores():
    measure(*PARTWISE, "compile")
    train(2)  # A large treebank needs some more compiled code.
    file = written("long.txt", text("train", "dev", "test") * 4)
    runs = {
        "arithmetic alone": lambda jobs: seconds(arithmetic, jobs),
        "predict, a million words": lambda jobs: (
            measure(*PARTWISE, "predict", MODEL, file, "-o", OUT, "--jobs", jobs).seconds
        ),
        "train pipeline": train,
    }
    times = {name: (run(1), run(2)) for name, run in runs.items()}
    return {name: {"one, s": a, "two, s": b, "ratio": a / b} for name, (a, b) in times.items()}


def files():
    """5,000 files of about 50 words, and one file with all of them."""
    words, folder, outputs = text("train", "dev", "test").split(" "), scratch("small"), scratch("o")
    size = len(words) // 5000
    parts = [" ".join(words[at * size :][:size]) + "\n" for at in range(5000)]
    folder.mkdir(exist_ok=True)
    shutil.rmtree(outputs, ignore_errors=True)
    for number, part in enumerate(parts):
        written(f"small/{number:04}.txt", part)
    jobs = {
        "one large file": (written("large.txt", "\n".join(parts)), "-o", OUT),
        "5,000 files to one output": (folder, "-o", OUT),
        "5,000 files to 5,000 outputs": (folder, "-o", f"{outputs}/"),
    }
    times = {
        k: measure(*PARTWISE, "predict", MODEL, *v, "--jobs", 1).seconds for k, v in jobs.items()
    }
    return {k: {"s": taken, "ratio": taken / times["one large file"]} for k, taken in times.items()}


if __name__ == "__main__":
    measure(*PARTWISE, "predict", MODEL, written("warm.txt", text("test")))  # This compiles.
    for kind in (spacy, start, cores, files):
        if kind.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            print_table(kind())
