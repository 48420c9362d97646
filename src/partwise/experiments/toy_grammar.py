"""A small random dependency grammar, so that the demo and the tests need no data."""

import io
import random
from dataclasses import dataclass

from partwise.data.corpus import Corpus
from partwise.estimators.reading import read

_WORDS = {
    "VERB": "saw found painted followed carried watched liked drew",
    "NOUN": "fox child sailor painter robot neighbour boat letter",
    "PRON": "someone everyone nobody",
    "DET": "the every that some",
    "ADJ": "small quiet clever green tired",
    "ADV": "often quickly never gladly",
    "ADP": "near behind with of",
}

# For each kind of phrase: its tag, then its dependents from left to right, with "*" for the head
# itself. A dependent is a probability, a relation, and the kinds of phrase that may fill it.
_NOUN = [(0.9, "det", "DET"), (0.35, "amod", "ADJ"), (1.0, "*", ""), (0.12, "nmod", "pp")]
_PHRASES = {
    "clause": (
        "VERB",
        [
            (1.0, "nsubj", "noun noun PRON"),
            (0.25, "advmod", "ADV"),
            (1.0, "*", ""),
            (0.85, "obj", "noun noun noun PRON"),
            (0.35, "obl", "pp"),
        ],
    ),
    "noun": ("NOUN", _NOUN),
    "pp": ("NOUN", [(1.0, "case", "ADP"), *_NOUN]),
}


@dataclass(eq=False)
class _Word:
    form: str
    tag: str
    relation: str
    head: "_Word | None"


def toy_treebank(sentences: int, seed: int) -> Corpus:
    generator, lines = random.Random(seed), []
    for _ in range(sentences):
        words = _grow("clause", "root", None, generator)
        for number, word in enumerate(words, 1):
            head = words.index(word.head) + 1 if word.head else 0
            lines.append(
                f"{number}\t{word.form}\t_\t{word.tag}\t_\t_\t{head}\t{word.relation}\t_\t_"
            )
        lines.append("")
    return Corpus(read(io.StringIO("\n".join(lines))))


def _grow(kind: str, relation: str, head: _Word | None, generator: random.Random) -> list[_Word]:
    tag, slots = _PHRASES.get(kind, (kind, [(1.0, "*", "")]))
    forms = _WORDS[tag].split()
    if tag == "ADP" and head:  # Only the word tells where its phrase attaches.
        forms = forms[-2:] if head.relation == "nmod" else forms[:-1]
    word, words = _Word(generator.choice(forms), tag, relation, head), []
    for probability, role, fillers in slots:
        if role == "*":
            words.append(word)
        elif generator.random() < probability:
            words += _grow(generator.choice(fillers.split()), role, word, generator)
    return words
