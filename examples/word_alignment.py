"""Word alignment without labels, by predicting the target sentence from the source.

    python word_alignment.py [SOURCE.conllu TARGET.conllu]

The files have the same sentences in two languages. Without them, the parallel text is generated:
each source word has two translations, the target is shuffled, and one word in ten is noise.
"""

import sys
from collections import Counter
from typing import NamedTuple

import numpy as np

import partwise as pw
from partwise.search import Searn, key


class Alignment(NamedTuple):
    """For each target word in turn, choose the source word that it translates.

    Words are numbers, and `counts[word]` tells how often the source sentence has that word.
    """

    counts: np.ndarray
    target: np.ndarray

    def n_actions(self):
        return len(self.counts)

    def n_steps(self):
        return len(self.target)

    def allowed(self, done, action):
        return self.counts[action] > 0

    def features(self, done):
        return (key("target", self.target[len(done)]),)

    def observed(self):
        return self.target

    def clues(self, done, position):
        return (key("source", done[position]),)


def numbered(sentences, size):
    """The commonest words get numbers from 1, and all the others 0."""
    common = Counter(word for words in sentences for word in words).most_common(size - 1)
    numbers = {word: number for number, (word, _) in enumerate(common, 1)}
    return [np.array([numbers.get(word, 0) for word in words]) for words in sentences]


def align(sources, targets, size=300, **options):
    """For each target word, the position of its source word."""
    sources, targets = numbered(sources, size), numbered(targets, size)
    words = 1 + max(map(max, sources))
    pairs = [
        Alignment(np.bincount(source, minlength=words), target)
        for source, target in zip(sources, targets, strict=True)
    ]
    chosen = Searn(**{"iterations": 10, "restarts": 1} | options).fit(pairs).predict(pairs)
    return [
        (source == own[:, None]).argmax(axis=1) for source, own in zip(sources, chosen, strict=True)
    ]


def generate(count, random, words=40):
    """Sentence pairs, and the position of each target word's source, or −1 for noise."""
    translations = random.permutation(2 * words).reshape(words, 2)
    for _ in range(count):
        source = random.choice(words, random.integers(4, 9), replace=False)
        origins = random.permutation(len(source))
        target = translations[source[origins], random.integers(2, size=len(origins))]
        noise = random.random(len(target)) < 0.1
        target[noise] = random.integers(2 * words, size=noise.sum())
        yield source, target, np.where(noise, -1, origins)


def on_generated_text():
    sources, targets, origins = zip(*generate(600, np.random.default_rng(0)), strict=True)
    found, right = np.concatenate(align(sources, targets)), np.concatenate(origins)
    return (found == right)[right >= 0].mean()


if __name__ == "__main__" and sys.argv[1:]:
    texts = [[each.words for each in pw.read(file)] for file in sys.argv[1:3]]
    for source, target, links in zip(*texts, align(*texts), strict=True):
        print(*(f"{word}={source[at]}" for word, at in zip(target, links, strict=True)))
elif __name__ == "__main__":
    print(f"{on_generated_text():.1%} of the links are right.")
