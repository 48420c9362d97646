"""A tagger written as a user's task, beside the same task as Vowpal Wabbit's Python SearchTask.

python benchmarks/own_task.py
"""

import time
from typing import NamedTuple

import numpy as np
from harness import data, print_table
from vowpalwabbit import pyvw

import partwise as pw
from partwise.search import Searn, key

PASSES, TAGS = 5, 17


class Tagging(NamedTuple):
    words: np.ndarray
    endings: np.ndarray
    tags: np.ndarray

    def n_actions(self):
        return TAGS

    def n_steps(self):
        return len(self.words)

    def features(self, done):
        at = len(done)
        return (
            key("word", self.words[at]),
            key("ending", self.endings[at]),
            key("next", self.words[at + 1] if at + 1 < len(self.words) else -1),
            key("previous", done[-1] if at else -1),
        )

    def reference(self, done):
        return self.tags[len(done)]


class PeerTagging(pyvw.SearchTask):
    def __init__(self, vw, sch, num_actions):
        super().__init__(vw, sch, num_actions)
        sch.set_options(sch.AUTO_HAMMING_LOSS | sch.AUTO_CONDITION_FEATURES)

    def _run(self, sentence):
        words, endings, tags = sentence
        done = []
        for at, following in enumerate([*words[1:], -1]):
            features = {"w": [f"w{words[at]}", f"e{endings[at]}", f"n{following}"]}
            with_previous = {"my_tag": at + 1, "condition": (at, "p"), "oracle": tags[at] + 1}
            done.append(self.sch.predict(examples=self.vw.example(features), **with_previous))
        return done


def timed(function, *arguments):
    started = time.process_time()
    function(*arguments)
    return time.process_time() - started


def examples(part, numbers):
    for sentence in pw.read(data(f"ud/en/{part}.conllu")):
        words = [word.lower() for word in sentence.words]
        columns = (words, [word[-3:] for word in words], sentence.column("upos"))
        yield [
            [own.setdefault(x, len(own)) for x in c]
            for c, own in zip(columns, numbers, strict=True)
        ]


numbers = [{}, {}, {}]
train, test = (list(examples(part, numbers)) for part in ("train", "test"))
gold, tokens = np.concatenate([tags for *_, tags in test]), sum(len(s[0]) for s in train)
ours, ours_test = ([Tagging(*map(np.array, s)) for s in part] for part in (train, test))
searn = Searn(iterations=PASSES)
first, again = timed(searn.fit, ours), timed(searn.fit, ours)
assert searn.compiled_
accuracy = 100 * np.mean(np.concatenate(searn.predict(ours_test)) == gold)

workspace = pyvw.Workspace(search=TAGS, search_task="hook", quiet=True, bit_precision=22)
peer = workspace.init_search_task(PeerTagging)
theirs = sum(timed(peer.learn, train) for _ in range(PASSES))
peer_accuracy = 100 * np.mean(np.concatenate([peer.predict(s) for s in test]) - 1 == gold)
print_table(
    {
        name: {
            "seconds": seconds,
            "thousand tokens/s": PASSES * tokens / seconds / 1000,
            "times the peer": theirs / seconds,
            "accuracy": score,
        }
        for name, seconds, score in (
            ("Vowpal Wabbit", theirs, peer_accuracy),
            ("partwise, with compiling", first, accuracy),
            ("partwise, compiled", again, accuracy),
        )
    }
)
