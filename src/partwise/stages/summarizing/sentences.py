"""The sentences among which a summarizer chooses, as they will be printed.

A written leaf is one sentence. A spoken leaf is often a whole turn, or the part of a sentence
before someone else's "mm-hmm", so spoken leaves are cut apart and put together again.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from partwise.data.prose import word_count
from partwise.data.sentence_rules import sentence_starts
from partwise.runtime.arrays import Ints
from partwise.stages.summarizing.tidying import BREAK, fluent, respaced

_VERBATIM = re.compile(r"\{(?:disfmarker|vocalsound)\}")
_VERBATIM_END = re.compile(
    r"(?<= [.?!]) |(?<=\{disfmarker\}) (?=[A-Z](?:[a-z]| [a-z]{2}\b(?<!I ..)))"
)
_FINISHED = re.compile(r"(?<!\.\.)[.?!。\uff1f\uff01؟।\u0589።][\"'”\u2019»)\]」]*$")
# A sentence is taken up again within so many leaves, and is joined only up to so many words.
_LONGEST_INTERRUPTION, _LONGEST_JOINED = 4, 45


class Candidate(NamedTuple):
    """A sentence, with the leaves that it comes from, and how many words it has `dropped`."""

    text: str
    leaves: tuple[int, ...]
    starts_midway: bool = False
    is_unfinished: bool = False
    dropped: int = 0


def as_given(texts: Sequence[str]) -> list[Candidate]:
    return [Candidate(text, (at,)) for at, text in enumerate(texts)]


def tidied(texts: Sequence[str], speakers: Ints, sources: Ints, language: str) -> list[Candidate]:
    is_verbatim = any(map(_VERBATIM.search, texts))
    # Where nobody writes capitals or full stops, their absence shows nothing.
    has_capitals = 4 * sum(text.lstrip()[:1].islower() for text in texts) < 3 * len(texts)
    has_stops = 4 * sum(bool(_FINISHED.search(text.rstrip()[-9:])) for text in texts) > len(texts)
    found: list[Candidate] = []
    latest: dict[tuple[int, int], int] = {}
    for at, (text, speaker) in enumerate(zip(texts, speakers.tolist(), strict=True)):
        if speaker < 0:
            found.append(Candidate(respaced(text, language), (at,), _starts_midway(text)))
            continue
        for piece in _pieces(text, language, is_verbatim):
            voice, midway = (speaker, sources[at]), has_capitals and _starts_midway(piece)
            if (
                midway
                and voice in latest
                and _continues(earlier := found[latest[voice]], piece, at)
            ):
                leaves = tuple(dict.fromkeys([*earlier.leaves, at]))
                found[latest[voice]] = earlier._replace(
                    text=f"{earlier.text} {piece}", leaves=leaves
                )
            else:
                latest[voice] = len(found)
                found.append(Candidate(piece, (at,), midway))
    for at, (given, leaves, midway, _, _) in enumerate(found):
        text = given
        if is_spoken := speakers[leaves[0]] >= 0:
            text = fluent(text, language, is_verbatim)
        is_unfinished = has_stops and not _FINISHED.search(text[-9:])
        if is_spoken:
            text = re.sub(",$", BREAK, _capitalized(text) if has_capitals else text)
        dropped = sum(word[0].isalpha() for word in given.split()) - len(text.split())
        found[at] = Candidate(text, leaves, has_capitals and midway, is_unfinished, max(dropped, 0))
    return found


def _pieces(turn: str, language: str, is_verbatim: bool) -> Iterator[str]:
    if is_verbatim and not re.search(r"\w[.?!] ", turn):
        yield from _VERBATIM_END.split(turn)
    else:
        starts = sentence_starts(turn, language or "en", inside_quotes=False)
        yield from (turn[a:b].strip() for a, b in pairwise([0, *starts, len(turn)]))


def _starts_midway(text: str) -> bool:
    """A name such as iPhone may start a sentence."""
    first = re.match(r"(?:\s|\{\w+\})*'?(\S*)", text)
    assert first
    return first[1].startswith(",") or (first[1][:1].isalpha() and first[1].islower())


def _continues(earlier: Candidate, piece: str, leaf: int) -> bool:
    return (
        not _FINISHED.search(earlier.text.rstrip()[-9:])
        and leaf - earlier.leaves[-1] <= _LONGEST_INTERRUPTION
        and word_count(earlier.text) + word_count(piece) <= _LONGEST_JOINED
    )


def _capitalized(text: str) -> str:
    return text[0].upper() + text[1:] if text.partition(" ")[0].islower() else text
