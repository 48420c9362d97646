"""From raw text to a full treebank, scored by udeval.

    python benchmarks/pipeline.py [peer | english | segmenter | tags | few | raw]

`peer` trains UDPipe once on each treebank, which takes a quarter of an hour each, and keeps it.
"""

import io
import json
import re
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from harness import PARTWISE, UDPIPE, Cost, data, measure, print_table, scratch
from udtools import udeval

import partwise as pw

TREEBANKS = [
    "ud-more/fi",
    "ud-more/ga",
    "ud-more/he",
    "ud-more/hy",
    "ud-more/id",
    "ud-more/ko",
    "ud/zh",
]
ROWS = ["Words", "Sentences", "UPOS", "UFeats", "Lemmas", "UAS", "LAS"]
DRAWS = 3


def text_of(corpus):
    """The `# text` lines joined by spaces, with a blank line at each new paragraph or document."""
    pieces = (
        ("\n\n" if re.search("^# new(par|doc)", each, re.M) else " ")
        + re.search("^# text = (.*)", each, re.M)[1]
        for each in map(str, corpus)
    )
    return "".join(pieces).strip() + "\n"


def scores(gold, predicted):
    def loaded(corpus):
        pw.write(corpus, stream := io.StringIO())
        return udeval.load_conllu(io.StringIO(stream.getvalue()), "", {})

    found = udeval.evaluate(loaded(gold), loaded(predicted))
    return {row: 100 * found[row].f1 for row in ROWS}


def parts(treebank):
    train, test = (pw.read(data(f"{treebank}/{part}.conllu")) for part in ("train", "test"))
    return treebank.partition("/")[2].partition("-")[0], train, test


def drawn(train, size, seed):
    """Some sentences in their order, and the others."""
    order = np.random.default_rng(seed).permutation(len(train))
    return train[np.sort(order[:size])], train[np.sort(order[size:])]


def mean_of(rows):
    rows = list(rows)
    return {key: float(np.mean([row[key] for row in rows])) for key in rows[0]}


def whole(treebank, is_peer=False):
    language, _, test = parts(treebank)
    train, text, output = data(f"{treebank}/train.conllu"), scratch("a.txt"), scratch("a.conllu")
    text.write_text(text_of(test), encoding="utf-8")
    if is_peer:
        model, record = (scratch(f"{language}.whole.udpipe{end}") for end in ("", ".json"))
        if not record.exists():
            record.write_text(json.dumps(measure(*UDPIPE, "train", train, model, "whole")))
        cost = Cost(*json.loads(record.read_text()))
        measure(*UDPIPE, "annotate", model, text, output)
    else:
        model, options = scratch("pipeline.pw"), ("--language", language, "--jobs", 1)
        cost = measure(*PARTWISE, "train", "pipeline", train, *options, "-o", model)
        measure(*PARTWISE, "predict", model, text, "-o", output)
    return scores(test, pw.read(output)) | {"training, s": cost.cpu_seconds, "MB": cost.megabytes}


def peer():
    whole(TREEBANKS[2])  # This compiles.
    ours, theirs = ({name: whole(name, is_peer) for name in TREEBANKS} for is_peer in (False, True))
    means = {"mean": mean_of(ours.values()), "UDPipe, mean": mean_of(theirs.values())}
    return ours | {f"UDPipe, {name}": row for name, row in theirs.items()} | means


def english():
    """The ready model, on the whole test file and on each genre."""
    nlp, test = pw.load("english"), pw.read(data("ud/en/test.conllu"))
    genres = np.array([re.search(r"# sent_id = (\w+)", str(each))[1] for each in test])
    tested = {"all": test} | {g: test[np.flatnonzero(genres == g)] for g in np.unique(genres)}
    return {name: scores(gold, nlp.annotate(text_of(gold))) for name, gold in tested.items()}


def segmenter():
    """F1 of words and sentences. A pipeline from no sentences has the rules alone."""
    rows = {}
    for size in (0, 5, 50):
        runs = []
        for language, train, test in map(parts, [*TREEBANKS, "ud/cs", "ud/de", "ud/en"]):
            for seed in range(DRAWS if size else 1):
                few, raw = drawn(train, size, seed)[0], None if size else text_of(train[:5])
                nlp = pw.Pipeline(language=language).fit(few, unlabeled=raw)
                runs.append(scores(test, nlp.annotate(text_of(test))))
        rows[f"{size} sentences"] = {key: mean_of(runs)[key] for key in ROWS[:2]}
    return rows


def tags():
    """Czech has 17 tags in UPOS and 731 in XPOS."""
    (_, train, test), rows = parts("ud/cs"), {}
    for column in ("upos", "xpos", "lemma"):
        runs = []
        for seed in range(1 + DRAWS):  # The first run compiles.
            started = time.process_time()
            tagger = pw.Tagger(column=column, random_state=seed, n_jobs=1).fit(train)
            runs.append(
                {"fit, s": time.process_time() - started, "accuracy": 100 * tagger.score(test)}
            )
        rows[column] = mean_of(runs[1:])
    return rows


def few():
    """Invalid output from 80 sentences; from 100, mean confidence less accuracy on gold words."""

    def run(language, train, test, seed):
        nlp = pw.Pipeline(language=language).fit(drawn(train, 80, seed)[0])
        pw.write(found := nlp.annotate(text_of(test)), output := scratch("few.conllu"))
        command = [Path(sys.executable).with_name("udvalidate"), "--lang", language, "--level", "3"]
        said = subprocess.run([*command, "--max-err", "0", output], capture_output=True, text=True)
        faulty = re.findall(r"Sent (\S+)[^\]]*\]: \[L\d (?!WARN)", said.stdout + said.stderr)
        row = {"invalid, %": 100 * len(set(faulty)) / len(found)}
        found = nlp.fit(drawn(train, 100, seed)[0]).predict(test, confidence=True)
        for column, key in (("upos", "Tag"), ("head", "Head")):
            ours, gold = (
                np.concatenate([s.column(column) for s in each]) for each in (found, test)
            )
            told = re.findall(rf"{key}Confidence=([0-9.]+)", "".join(map(str, found)))
            row[column] = 100 * (np.mean(list(map(float, told))) - np.mean(ours == gold))
        return row

    return {
        name: mean_of(run(*parts(name), seed) for seed in range(DRAWS))
        for name in [*TREEBANKS, "ud/en"]
    }


def raw():
    """What the rest of the training file adds as raw text, in UPOS and LAS."""

    def run(language, train, test, seed):
        row, test = {}, test[:500]
        for size in (10, 60):
            labelled, others = drawn(train, size, seed)
            without, with_text = (
                scores(
                    test,
                    pw.Pipeline(language=language)
                    .fit(labelled, unlabeled=each)
                    .annotate(text_of(test)),
                )
                for each in (None, [text_of(others)])
            )
            row |= {f"{size}: {key}": with_text[key] - without[key] for key in ("UPOS", "LAS")}
        return row

    names = ["ud/en", "ud-more/ga", "ud-more/ko", "ud-more/mt", "ud/tr"]
    return {name: mean_of(run(*parts(name), seed) for seed in range(DRAWS)) for name in names}


if __name__ == "__main__":
    for kind in (peer, english, segmenter, tags, few, raw):
        if kind.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            print_table(kind())
