"""ROUGE-1, ROUGE-2 and ROUGE-L (Lin 2004), as F scores."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise

from partwise.data.prose import words_of
from partwise.runtime.errors import missing_extra

NAMES = ("rouge1", "rouge2", "rougeL")


def rouge(summary: str, references: Sequence[str], stem: bool = False) -> dict[str, float]:
    """The mean over the references. On ASCII text it is what `rouge-score` gives. That package
    drops all other letters, and here they count.
    """
    guess = _tokens(summary, stem)
    each = [_scores(guess, _tokens(reference, stem)) for reference in references]
    return {name: sum(scores[at] for scores in each) / len(each) for at, name in enumerate(NAMES)}


def _tokens(text: str, stem: bool) -> list[str]:
    words = words_of(text.replace("_", " "))
    return list(map(_stemmer(), words)) if stem else words


def _scores(guess: list[str], truth: list[str]) -> tuple[float, float, float]:
    pairs = list(pairwise(guess)), list(pairwise(truth))
    words = max(len(guess) + len(truth), 1)
    return (
        2 * (Counter(guess) & Counter(truth)).total() / words,
        2 * (Counter(pairs[0]) & Counter(pairs[1])).total() / max(sum(map(len, pairs)), 1),
        2 * _longest_common(guess, truth) / words,
    )


def _longest_common(one: list[str], other: list[str]) -> int:
    """The length of the longest common subsequence. A row of the usual table is one integer,
    with a 0 bit wherever the row steps up (Crochemore et al. 2001).
    """
    places: dict[str, int] = defaultdict(int)
    for place, word in enumerate(one):
        places[word] |= 1 << place
    row = full = (1 << len(one)) - 1
    for word in other:
        matches = row & places[word]
        row = ((row + matches) | (row - matches)) & full
    return len(one) - row.bit_count()


@cache
def _stemmer() -> Callable[[str], str]:
    try:
        from nltk.stem.porter import PorterStemmer
    except ImportError:
        raise missing_extra("stemming", "stem") from None
    stem = PorterStemmer().stem
    return cache(lambda word: stem(word) if len(word) > 3 else word)
