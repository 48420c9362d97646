"""Parsers trained on whole treebanks, beside UDPipe 1: accuracy, training cost and speed.

    python benchmarks/parsers.py [LANGUAGE...] [--systems NAME...]

Each result is kept in the scratch folder, so a run can be spread over several sittings.
"""

import argparse
from functools import cache, partial
from statistics import mean

from harness import (
    LANGUAGES,
    PARTWISE,
    UDPIPE,
    data,
    kept,
    measure,
    print_table,
    scratch,
    udpipe_model,
)

import partwise as pw

SYSTEMS = {
    "first": ["--learner", "mira", "--order", "1"],
    "second": ["--learner", "mira", "--order", "2"],
    "searn": ["--learner", "searn"],
    "auto": [],
    "udpipe": [],
}
WORDS_TO_TIME = 100_000


@cache
def compile_for(system: str) -> None:
    """Small runs first, so that compiling is not timed."""
    small, model = scratch("small.conllu"), scratch("small.pw")
    pw.write(pw.read(data("ud/de/train.conllu"))[:150], small)
    for shape in ("--projective", "--non-projective"):
        measure(*PARTWISE, "train", "parser", small, "-o", model, *SYSTEMS[system], shape)
        measure(*PARTWISE, "predict", model, small)


def run(system: str, language: str) -> dict[str, float]:
    source = data(f"ud/{language}/test.conllu")
    test, long, parsed = pw.read(source), scratch("long.conllu"), scratch("parsed.conllu")
    copies = -(-WORDS_TO_TIME // sum(map(len, test)))
    pw.write(list(test) * copies, long)
    if system == "udpipe":
        model, training = udpipe_model(language)
        parsing = measure(*UDPIPE, "parse", model, long, parsed)
    else:
        model, train = scratch(f"{language}.{system}.pw"), data(f"ud/{language}/train.conllu")
        options = [*SYSTEMS[system], "--jobs", 1]
        compile_for(system)
        training = measure(*PARTWISE, "train", "parser", train, "-o", model, *options)
        parsing = measure(*PARTWISE, "predict", model, long, "-o", parsed, "--jobs", 1)
    scores = pw.evaluate(test, pw.read(parsed)[: len(test)])
    return {
        "UAS": 100 * scores["uas"],
        "LAS": 100 * scores["las"],
        "training, s": training.cpu_seconds,
        "training, MB": training.megabytes,
        "thousand words/s": copies * scores["words"] / parsing.cpu_seconds / 1000,
    }


if __name__ == "__main__":
    command = argparse.ArgumentParser(description=__doc__)
    command.add_argument("languages", nargs="*", default=LANGUAGES)
    command.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    chosen = command.parse_args()
    rows = {}
    for system in chosen.systems:
        results = {
            f"{system}, {language}": kept(
                f"parser.{system}.{language}", partial(run, system, language), system == "udpipe"
            )
            for language in chosen.languages
        }
        figures = list(results.values())
        means = {name: mean(row[name] for row in figures) for name in figures[0]}
        rows |= results | {f"{system}, mean": means}
    print_table(rows)
