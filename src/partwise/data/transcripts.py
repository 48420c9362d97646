"""Telling a transcript from other text with colons, and cutting it into turns."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from partwise.data.extracted import ExtractedText, Position

_TIME = r"[\[(]?[0-9]+(?::[0-9]{2})+(?:[.,][0-9]+)?(?: ?[AaPp][Mm]\b)?[\])]?"
_NAME = r"[^\s:\uff1a*]{1,30}"
# A name of up to four words, perhaps in bold, with a time before it and a time or a role after it.
_TURN = re.compile(
    rf"\s*(?:{_TIME}[\s-]*)?\**({_NAME}|(?![a-z])(?:{_NAME} ){{1,3}}?{_NAME})"
    rf"(?: {_TIME}| \([^()]{{1,40}}\))?\** ?(?::(?!//|[0-9])|\uff1a)\**(.*)"
)
# Otter, Teams and Zoom put the name and the time on a line of their own, above the words.
_SPEAKER_HEADER = re.compile(
    rf"\s*\[?(?P<name>[^\W\d][^:\[\]]{{0,59}}?)(?P<gap>\]\s+|\s+(?:[-|] )?)(?P<time>{_TIME})\s*"
)
_FIRST_MINUTE = re.compile(r"\W?(?:0+:)+[0-9]{2}(?!:)")
# Otter adds these before the first turn and after the last.
_KEYWORDS = re.compile(r"^SUMMARY KEYWORDS\s+.*\s+(?:SPEAKERS\s+.*\s*)?\Z", re.MULTILINE)
_CREDIT = re.compile(r"^Transcribed by https://otter\.ai\s*\Z", re.MULTILINE)
_TIMED, _TITLED = re.compile(_TIME), re.compile(r"\b[A-Z][a-z]{1,3}\. ")
# What starts the lines of reviews, forms and instructions, which may repeat as speakers do.
_HEADINGS = frozenset(
    """
    pro pros con cons good bad plus minus like likes liked dislike dislikes disliked
    note warning caution danger error info tip example do don't allowed forbidden required optional
    """.split()  # noqa: SIM905
)
# Turns in lower case count as a conversation if there is a question, or at least this many.
_MANY_TURNS = 20


class Turn(NamedTuple):
    """Its words are `text[start:stop]`. The time is as it was written."""

    start: int
    stop: int
    speaker: str = ""
    time: str = ""


class _Opening(NamedTuple):
    """The line that opens a turn, and the column at which the words start."""

    line: int
    column: int
    speaker: str
    time: str


def turns_of(text: str) -> list[Turn]:
    """Split a text into speakers' turns. A text that is not a transcript is a single turn, and so
    is any text before the first speaker.
    """
    if ":" not in text and "\uff1a" not in text:
        return [Turn(0, len(text))]
    lines = text.split("\n")
    headers = _speaker_headers(lines)
    # A web page needs a larger share of turns, or a manual with some `Default:` lines would pass.
    named = headers or _names_with_colons(lines, 0.4 if isinstance(text, ExtractedText) else 0.1)
    openings = _with_bare_times(named, lines, bool(headers))
    if not openings:
        return [Turn(0, len(text))]
    offsets = [0, *accumulate(len(line) + 1 for line in lines)]
    end = credit.start() if (credit := _CREDIT.search(text)) else len(text)
    stops = [*(offsets[each.line] for each in openings), end]
    keywords = _KEYWORDS.search(text, 0, stops[0])
    return [Turn(0, keywords.start() if keywords else stops[0])] + [
        Turn(offsets[line] + column, stop, speaker, time.strip("[]()"))
        for (line, column, speaker, time), stop in zip(openings, stops[1:], strict=True)
    ]


def spoken_lines(lines: Sequence[str], first_line: int) -> Iterator[tuple[str, Position]]:
    """Each non-empty line, with the speaker and time from the nearest header line above it."""
    headers = {each.line: each for each in _speaker_headers(lines)}
    speaker = time = ""
    for at, line in enumerate(lines):
        if at in headers:
            speaker, time = headers[at].speaker, headers[at].time.strip("[]()")
        elif line:
            yield line, Position(first_line + at, speaker, time)


def speaker_and_words(line: str) -> tuple[str, str]:
    """Split a line such as `Ann: Hi.` For any other line, the speaker is empty."""
    found = _TURN.match(line)
    return (found[1], found[2].strip()) if found else ("", line)


def _speaker_headers(lines: Sequence[str]) -> list[_Opening]:
    """The lines that hold only a speaker and a time.

    An agenda has lines such as `Lunch 12:30` too, but its times do not start at zero and its names
    do not recur.
    """
    found = {
        at: match
        for at, line in enumerate(lines)
        if len(line) < 100
        and ":" in line
        and (match := _SPEAKER_HEADER.fullmatch(line))
        and _may_be_name(match["name"])
    }
    # In a list of chapters or tracks, no words follow.
    stops = [*found, len(lines)][1:]
    spoken = sum(
        any(map(str.strip, lines[at + 1 : stop])) for at, stop in zip(found, stops, strict=True)
    )
    # Among comments on a video, the odd one ends with a time.
    are_few = len(found) < max(2, sum(map(bool, lines)) / 20)
    if are_few or spoken < 0.8 * len(found):
        return []
    speakers = Counter(match["name"] for match in found.values())
    speakers_recur = 2 * sum(count for count in speakers.values() if count > 1) >= len(found)
    are_apart = all(m["gap"] != " " or m["time"][0] in "[(" for m in found.values())
    starts_at_zero = bool(_FIRST_MINUTE.match(next(iter(found.values()))["time"]))
    if speakers_recur + are_apart + starts_at_zero < 2:
        return []
    return [_Opening(at, len(lines[at]), m["name"], m["time"]) for at, m in found.items()]


def _with_bare_times(
    named: Sequence[_Opening], lines: Sequence[str], has_headers: bool
) -> list[_Opening]:
    """Add a turn of the same speaker for each line that holds only a time.

    Without speaker headers, the times must start in the first minute, which rules out timetables.
    """
    times = {at: line.strip() for at, line in enumerate(lines) if _TIMED.fullmatch(line.strip())}
    if not (has_headers or (len(times) > 1 and _FIRST_MINUTE.match(times[min(times)]))):
        return list(named)
    by_line, speaker = {each.line: each for each in named}, ""
    for at in sorted({*by_line, *times}):
        speaker = by_line.setdefault(
            at, _Opening(at, len(lines[at]), speaker, times.get(at, ""))
        ).speaker
    return sorted(by_line.values())


def _may_be_name(words: str) -> bool:
    """Reject long phrases, and those like `We meet at` that start capitalized and end in lower
    case.
    """
    *first, last = words.split()
    return len(first) < 6 and not (
        first and last.isalpha() and last.islower() and first[0][0].isupper()
    )


def _names_with_colons(lines: Sequence[str], share: float) -> list[_Opening]:
    """The lines like `Ann: Hi.`, if recurring speakers open at least this `share` of all lines."""
    found = {at: match for at, line in enumerate(lines) if (match := _TURN.match(line))}
    if not _is_conversation(list(found.values()), sum(map(bool, map(str.strip, lines))), share):
        return []
    return [_Opening(at, turn.start(2), turn[1], _time_of(turn)) for at, turn in found.items()]


def _time_of(turn: re.Match[str]) -> str:
    return found[0] if (found := _TIMED.search(turn.string, 0, turn.start(2))) else ""


def _is_conversation(turns: Sequence[re.Match[str]], lines: int, share: float) -> bool:
    """Whether the words before the colons are speakers' names. This is strict, since mistaking
    `Forbidden:` for a speaker would remove it from its sentence.
    """
    speakers = Counter(turn[1] for turn in turns)
    returning = sum(count for count in speakers.values() if count > 1)
    take_turns = returning >= max(share * lines, len(turns) / 2)
    if len(speakers) < 2 or not (take_turns or len(turns) == lines):
        return False
    timed = sum(bool(_time_of(turn)) for turn in turns)
    if 2 * timed > len(turns) or any(map(_TITLED.match, speakers)):
        return True
    headings = sum(count for name, count in speakers.items() if name.lower() in _HEADINGS)
    if not take_turns or 2 * headings >= len(turns):
        return False
    # After a heading the sentence goes on in lower case, and after a name a new one starts.
    continuing = sum(turn[1][0].isupper() and turn[2].lstrip()[:1].islower() for turn in turns)
    has_question = any(turn[2].rstrip().endswith("?") for turn in turns)
    return 2 * continuing < len(turns) or has_question or len(turns) >= _MANY_TURNS
