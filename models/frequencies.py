"""Extracts the lists of common words, whose card is src/partwise/ready/frequencies.md.

    python models/frequencies.py src/partwise/ready/frequencies.zip

It needs wordfreq 3.1.1. Saved summarizers depend on these lists, so a released one may not change.
"""

import math
import sys
from collections import Counter, defaultdict
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import wordfreq

from partwise.data.prose import words_of
from partwise.features.frequencies import RAREST


def bands(language):
    """A line for each Zipf frequency, with its words as partwise cuts them."""
    rates, words = Counter(), defaultdict(list)
    for entry, rate in wordfreq.get_frequency_dict(language, "small").items():
        for word in words_of(entry):
            if not any(map(str.isdigit, word)):
                rates[word] += rate
    for word in sorted(rates):
        if (zipf := round(math.log10(rates[word]) + 9, 1)) > RAREST:
            words[zipf].append(word)
    return "".join(f"{zipf} {' '.join(words[zipf])}\n" for zipf in sorted(words, reverse=True))


def main(path):
    members = {f"{code}.txt": bands(code) for code in sorted(wordfreq.available_languages("small"))}
    # The licence asks that the credit go wherever the lists go.
    members["README.md"] = Path(path).with_suffix(".md").read_text(encoding="utf-8")
    with ZipFile(path, "w") as archive:
        for name, text in members.items():
            archive.writestr(ZipInfo(name), text, ZIP_DEFLATED, 9)


if __name__ == "__main__":
    main(sys.argv[1])
