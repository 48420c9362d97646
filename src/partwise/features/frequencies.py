"""How common words are in ordinary language, and which language a text is in.

Frequencies are on the Zipf scale: the logarithm to base 10 of the occurrences in a billion words.
The lists are part of every saved summarizer; `ready/frequencies.md` has their source.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import takewhile
from pathlib import Path
from zipfile import ZipFile

# The frequency of a word that is in no list.
RAREST = 4.2

_LISTS = Path(__file__).parents[1] / "ready" / "frequencies.zip"
# A language is identified by its few hundred commonest words, which must cover a fifth of the text.
_COMMON, _LEAST_COVERAGE = 5.5, 0.2


@cache
def frequencies(language: str) -> Mapping[str, float]:
    """Each word's frequency, keyed by its `casefold`. The unknown language, "", has none."""
    if not language:
        return {}
    with ZipFile(_LISTS) as archive:
        return dict(_entries(archive, language))


def language_of(words: Iterable[str]) -> str:
    """The code of the language in which these words are likeliest, or "" if no list fits them."""
    counts = Counter(word.casefold() for word in words if not word.isdigit())
    scores: dict[str, float] = {}
    covered: Counter[str] = Counter()
    for word, count in counts.items():
        for language, zipf in _common_words().get(word, ()):
            scores[language] = scores.get(language, 0) + count * (zipf - RAREST)
            covered[language] += count
    best = max(scores, key=scores.__getitem__, default="")
    return best if covered[best] >= _LEAST_COVERAGE * counts.total() else ""


@cache
def _common_words() -> Mapping[str, list[tuple[str, float]]]:
    found: dict[str, list[tuple[str, float]]] = {}
    with ZipFile(_LISTS) as archive:
        for language in (name[:-4] for name in archive.namelist() if name.endswith(".txt")):
            for word, zipf in takewhile(lambda e: e[1] >= _COMMON, _entries(archive, language)):
                found.setdefault(word, []).append((language, zipf))
    return found


def _entries(archive: ZipFile, language: str) -> Iterator[tuple[str, float]]:
    """A language's words with their frequencies, the commonest first."""
    with archive.open(f"{language}.txt") as lines:
        for line in lines:
            zipf, *words = line.decode().split()
            yield from ((word, float(zipf)) for word in words)
