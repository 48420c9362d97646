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
# The peer is timed on one pass over this many sentences.
PEER_SENTENCES = 1000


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
print(f"Accuracy: {np.mean(np.concatenate(searn.predict(ours_test)) == gold):.1%}", flush=True)

workspace = pyvw.Workspace(
    search=TAGS, search_task="hook", search_rollout="none", quiet=True, bit_precision=22
)
peer = workspace.init_search_task(PeerTagging)
some = train[:PEER_SENTENCES]
theirs = sum(len(words) for words, *_ in some) / timed(peer.learn, some)
speeds = {
    "Vowpal Wabbit": theirs,
    "partwise, with compiling": PASSES * tokens / first,
    "partwise, compiled": PASSES * tokens / again,
}
print_table(
    {
        name: {"thousand tokens/s": speed / 1000, "times the peer": speed / theirs}
        for name, speed in speeds.items()
    }
)
