"""Parsing wsj10 from few or no trees, without linguistic rules: ten draws of each.

python benchmarks/few_trees.py
"""

import time

import numpy as np
from harness import data, print_table

import partwise as pw

train, raw, test = (pw.read(data(f"wsj10/{part}.conllu")) for part in ("train", "raw", "test"))
rows = {}
for trees, text in ((0, raw), (5, None), (5, raw), (10, None), (10, raw), (50, None), (50, raw)):
    scores, started = [], time.process_time()
    for seed in range(10):
        few = train[np.random.default_rng(seed).permutation(len(train))[:trees]]
        parser = pw.Parser(learner="searn", prior="none", random_state=seed, n_jobs=1)
        scores.append(100 * parser.fit(few, unlabeled=text).score(test))
    rows[f"{trees} trees" + (" and raw text" if text else "")] = {
        "UAS": np.mean(scores),
        "standard deviation": np.std(scores, ddof=1),
        "seconds a run": (time.process_time() - started) / len(scores),
    }
print_table(rows)
