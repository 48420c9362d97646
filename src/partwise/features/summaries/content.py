"""How informative a word is, measured against its frequency in ordinary language."""

import re
from typing import NamedTuple

import numpy as np
import regex

from partwise.data.prose import UNSPACED
from partwise.features.frequencies import RAREST, frequencies
from partwise.features.words import Words
from partwise.runtime.arrays import Bools, Doubles

# On the Zipf scale, "good" and "think" are above the first, and "battery" is at the second.
_EMPTY, _FULL = 6.0, 4.5
# A character that counts as a word is shared by many words, so it is commoner than any of them.
_CHARACTER, _CHARACTER_SHIFT = regex.compile(UNSPACED), 0.7
# Fillers and vague words, which are rare enough in writing to be mistaken for content words.
_EMPTY_IN_ENGLISH = re.compile(
    r"yeah|yep|yes|nope|okay|ok|alright|oh|gonna|wanna|gotta|kinda|sorta|dunno|cause|maybe|perhaps"
    r"|actually|basically|obviously|probably|definitely|literally|anyway|totally|exactly|quite"
    r"|pretty|stuff|things?|(?:some|any|every)(?:thing|one|body|how|where)|whatever|sort|kind|bit"
    r"|guess|suppose|mean|guys|sure|sorry|ll|ve|re|d|(?:does|did|is|was|are|were|has|have|had)n"
    r"|(?:would|could|should)n|cetera|blah|else|ones|wow"
)


class Content(NamedTuple):
    """For each word of a document.

    `information` is how rare it is in ordinary language, and `keyness` how much commoner it is in
    this document; both lie between 0 and 1. A word `is_stray` if it is short, rare and said once.
    """

    information: Doubles
    keyness: Doubles
    is_stray: Bools


def content_of(words: Words, language: str) -> Content:
    counts, listed = np.bincount(words.codes, minlength=len(words.forms)), frequencies(language)
    # One occurrence says nothing about a word's frequency, and nor does a short document.
    here = np.log10((counts - 0.99) / max(len(words.codes), 200)) + 9
    sizes = np.array([len(form) for form in words.forms])
    if listed:
        ordinary = np.array([listed.get(form.casefold(), RAREST) for form in words.forms])
    else:
        # Without a list, the words that are both short and frequent here are the function words.
        ordinary = np.maximum(np.minimum(here, 8.0 - 0.6 * sizes), RAREST)
    ordinary -= _CHARACTER_SHIFT * np.array([bool(_CHARACTER.match(f)) for f in words.forms])
    information = np.clip((_EMPTY - ordinary) / (_EMPTY - _FULL), 0, 1)
    if language == "en":
        information *= [not _EMPTY_IN_ENGLISH.fullmatch(form) for form in words.forms]
    keyness = np.clip((here - ordinary) / 3, 0, 1) * (information > 0)
    is_stray = (counts == 1) & (sizes <= 4) & (ordinary == RAREST)
    is_stray &= np.array([form.isalpha() for form in words.forms], np.bool_)
    return Content(information[words.codes], keyness[words.codes], is_stray[words.codes])
