"""Telling a transcript from other text with colons, and cutting it into turns."""

import re
from collections import Counter
from collections.abc import Sequence

_TIME = r"[\[(]?[0-9]+(?::[0-9]{2})+(?:[.,][0-9]+)?(?: ?[AaPp][Mm]\b)?[\])]?"
_NAME = r"[^\s:\uff1a*]{1,30}"
# A name of up to four words, perhaps in bold, with a time before it and a time or a role after it.
_TURN = re.compile(
    rf"\s*(?:{_TIME}[\s-]*)?\**({_NAME}|(?![a-z])(?:{_NAME} ){{1,3}}?{_NAME})"
    rf"(?: {_TIME}| \([^()]{{1,40}}\))?\** ?(?::(?!//|[0-9])|\uff1a)\**(.*)"
)
# The header, numbers and times of subtitles.
_CUE = re.compile(rf"^(?:WEBVTT.*|(?:[0-9]+(\n))?{_TIME} --> .*)$", re.MULTILINE)
_TIMED, _TITLED = re.compile(_TIME), re.compile(r"\b[A-Z][a-z]{1,3}\. ")
# What starts the lines of reviews, forms and instructions, which may repeat as speakers do.
_HEADINGS = frozenset(
    """
    pro pros con cons good bad plus minus like likes liked dislike dislikes disliked
    note warning caution danger error info tip example do don't allowed forbidden required optional
    """.split()  # noqa: SIM905
)
# A conversation in lower case shows itself by its questions, or else by its length.
_MANY_TURNS = 20


def turns_of(text: str) -> list[tuple[int, str, str]]:
    """The first line, speaker and words of each turn. Text that is no transcript is one turn."""
    text, cues = _CUE.subn(r"\1", text)
    lines = text.split("\n")
    found = {at: match for at, line in enumerate(lines) if (match := _TURN.match(line))}
    filled = sum(map(bool, map(str.strip, lines)))
    if not _is_conversation(list(found.values()), filled, bool(cues)):
        return [(0, "", text)]
    starts = [*found, len(lines)]
    return [(0, "", "\n".join(lines[: starts[0]]))] + [
        (at, match[1], "\n".join([match[2], *lines[at + 1 : stop]]))
        for (at, match), stop in zip(found.items(), starts[1:], strict=True)
    ]


def _is_conversation(turns: Sequence[re.Match[str]], lines: int, has_cues: bool) -> bool:
    """Taking `Forbidden:` for a speaker would cut it off its sentence, so this wants evidence."""
    speakers = Counter(turn[1] for turn in turns)
    returning = sum(count for count in speakers.values() if count > 1)
    take_turns = returning >= max(lines / 10, len(turns) / 2)
    if len(speakers) < 2 or not (take_turns or len(turns) == lines):
        return False
    timed = sum(bool(_TIMED.search(turn.string[: turn.start(2)])) for turn in turns)
    if has_cues or 2 * timed > len(turns) or any(map(_TITLED.match, speakers)):
        return True
    headings = sum(count for name, count in speakers.items() if name.lower() in _HEADINGS)
    if not take_turns or 2 * headings >= len(turns):
        return False
    # After a heading the sentence goes on in lower case, and after a name a new one starts.
    going_on = sum(turn[1][0].isupper() and turn[2].lstrip()[:1].islower() for turn in turns)
    has_question = any(turn[2].rstrip().endswith("?") for turn in turns)
    return 2 * going_on < len(turns) or has_question or len(turns) >= _MANY_TURNS
