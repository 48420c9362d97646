"""Word alignment without labels, by predicting the target sentence from the source.

The parallel text is generated: each source word has two translations, the target is shuffled, and
one target word in ten is noise.
"""

from typing import NamedTuple

import numpy as np

from partwise.search import Searn, key

WORDS = 40


class Alignment(NamedTuple):
    """For each target word in turn, choose the source word that it translates."""

    source: np.ndarray
    target: np.ndarray

    def n_actions(self):
        return WORDS

    def n_steps(self):
        return len(self.target)

    def allowed(self, done, action):
        return action in self.source

    def features(self, done):
        return (key("target", self.target[len(done)]),)

    def observed(self):
        return self.target

    def clues(self, done, position):
        return (key("source", done[position]),)


def generate(count, random):
    """Sentence pairs, and the source word of each target word, or −1 for noise."""
    translations = random.permutation(2 * WORDS).reshape(WORDS, 2)
    for _ in range(count):
        source = random.choice(WORDS, random.integers(4, 9), replace=False)
        origins = random.permutation(source)
        target = translations[origins, random.integers(2, size=len(origins))]
        noise = random.random(len(target)) < 0.1
        target[noise] = random.integers(2 * WORDS, size=noise.sum())
        yield Alignment(source, target), np.where(noise, -1, origins)


pairs, origins = zip(*generate(700, np.random.default_rng(0)), strict=True)
aligner = Searn().fit(pairs[:600])
found, right = np.concatenate(aligner.predict(pairs[600:])), np.concatenate(origins[600:])
accuracy = (found == right)[right >= 0].mean()
print(f"{accuracy:.1%} of the links in new sentences are right.")
