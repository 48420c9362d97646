"""Tasks of one's own without labels: the manual's tagger beside EM, and alignment beside IBM 1.

python benchmarks/without_labels.py [tagging | alignment]...
"""

import re
import runpy
import sys
import time
from statistics import mean, stdev

import numpy as np
from harness import HERE, data, print_table

import partwise as pw
from partwise.search import Searn

DRAWS, VOCABULARY = 5, 300


def summary(runs):
    return {"score": mean(runs)} | ({"sd": stdev(runs)} if runs[1:] else {})


def tagging():
    """Each draw is another hidden Markov model. EM also gets the best of four starts."""
    page = (HERE.parent / "docs" / "own-tasks.md").read_text("utf-8")
    first, second = re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.M)
    exec(first.partition("class ")[0] + second.partition("texts, tags =")[0], manual := {})
    runs = {}
    for seed in range(DRAWS):
        texts, tags = zip(*manual["generate"](400, np.random.default_rng(10 + seed)), strict=True)
        words, examples = [list(map(str, t)) for t in texts], list(map(manual["Tagging"], texts))
        options = {"init": "random", "iterations": 100, "templates": "word[0]", "n_classes": 4}
        ems = [pw.Tagger(learner="em", random_state=s, **options).fit(words) for s in range(4)]
        by_em = min(ems, key=lambda each: each.objective_).predict(words)
        found = {
            "EM": [[int(tag[1:]) - 1 for tag in each] for each in by_em],
            "Searn": Searn(random_state=seed).fit(examples).predict(examples),
            "Searn, one start": Searn(random_state=seed, restarts=1)
            .fit(examples)
            .predict(examples),
        }
        for name, each in found.items():
            runs.setdefault(name, []).append(100 * manual["accuracy"](each, tags))
    print_table(
        {name: summary(each) | dict(zip("abcde", each, strict=True)) for name, each in runs.items()}
    )


def model_1(sources, targets):
    """Without the empty word, since ours has none either."""
    from nltk.translate import AlignedSent, IBMModel1

    table = IBMModel1(list(map(AlignedSent, targets, sources)), 5).translation_table
    return [
        [np.argmax([table[word][each] for each in source]) for word in target]
        for source, target in zip(sources, targets, strict=True)
    ]


def alignment():
    """There are no gold links, so a link counts as right if its words have the same UPOS."""
    example = runpy.run_path(str(HERE.parent / "examples" / "word_alignment.py"))
    arabic, hindi = (pw.read(data(f"ud-more/{name}-pud/train.conllu")) for name in ("ar", "hi"))
    texts = [[each.words for each in corpus] for corpus in (arabic, hindi)]
    common = [[n.tolist() for n in example["numbered"](text, VOCABULARY)] for text in texts]
    pairs = list(zip(arabic, hindi, strict=True))
    systems = {
        "at random": lambda seed: [
            np.random.default_rng([seed, at]).integers(len(a), size=len(h))
            for at, (a, h) in enumerate(pairs)
        ],
        "IBM 1, all words": lambda _: model_1(*texts),
        "IBM 1, the commonest words": lambda _: model_1(*common),
        "Searn": lambda seed: example["align"](*texts, VOCABULARY, random_state=seed),
    }
    rows, is_common = {}, np.concatenate(common[1]) > 0
    for name, system in systems.items():
        started, seeds, agree = time.process_time(), range(1 if "IBM" in name else 3), []
        for seed in seeds:
            links = zip(pairs, system(seed), strict=True)
            same = [np.array(a.column("upos"))[at] == h.column("upos") for (a, h), at in links]
            agree.append(100 * np.concatenate(same))
        rows[name] = summary([each.mean() for each in agree])
        rows[name]["of common words"] = np.mean(agree, axis=0)[is_common].mean()
        rows[name]["s"] = (time.process_time() - started) / len(seeds)
    print_table(rows)


if __name__ == "__main__":
    parts = {"tagging": tagging, "alignment": alignment}
    for part in sys.argv[1:] or parts:
        parts[part]()
