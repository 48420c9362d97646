"""The cues of WebVTT and SubRip subtitles, as webvtt-py reads them, each with its lines."""

import re
from collections.abc import Iterator, Sequence
from html import unescape
from itertools import islice, zip_longest
from typing import TYPE_CHECKING, NamedTuple

from partwise.runtime.errors import PartwiseError

if TYPE_CHECKING:
    from webvtt import Caption

_START = re.compile(
    r"[\s\ufeff]*+(?:WEBVTT(?!\S)|(?:[0-9]++\s++)?[0-9]++(?::[0-9]++){1,2}[.,][0-9]++ *-->)"
)
_TIMES = re.compile(r"-?\w+:[\w:.,]+\s*-->")
# Times that have lost their arrow, or at which the file was cut off, would pass for words.
_DAMAGED_TIMES = re.compile(r"[0-9]+:[0-9:]+[.,][0-9]+\W{1,6}[0-9]+:[0-9].*|00:[0-9:.,]*[ -]*")
_NO_CUE = re.compile(r"(?:WEBVTT|NOTE)(?!\S)|(?:STYLE|REGION)$")
_VOICE_START = re.compile(r"(?=<v[\s.])")
# The library strips whatever is in angle brackets, even `<laughs>`.
_NO_TAG = re.compile(
    r"(?i)<(?!/?(?:[bcisuv]|em|strong|font|lang|ruby|span)(?:[\s.][^<>]*)?>|[0-9:.]+>)"
)
# SubRip files borrow codes such as {\an8} from SubStation, and ruby text repeats its base.
_UNSPOKEN = re.compile(r"\{\\[^{}]*\}|<rt>.*?</rt>")
_SPACE = re.compile(r"\\[Nh]|<br */?>")
_WORD_TIME = re.compile(r"<[0-9:.]+>")


class CueLine(NamedTuple):
    """Words without tags, the number of their line in the file, and the name of their voice tag."""

    text: str
    number: int
    voice: str


class Cue(NamedTuple):
    """Times are in seconds. Automatic captions have `word_times`."""

    start: float
    end: float
    lines: Sequence[CueLine]
    has_word_times: bool


def is_subtitles(text: str) -> bool:
    return bool(_START.match(text)) and "-->" in text


def cues_of(text: str, source: str) -> list[Cue]:
    """Parse subtitles into cues.

    webvtt-py gives no line numbers and silently skips a damaged cue, so the lines that it returns
    are compared with those of the file.
    """
    lines = [_regular(line.strip()) for line in text.split("\n")]
    first = next((at for at, line in enumerate(lines) if line), None)
    if first is None:
        return []
    if not _START.match(text):
        raise PartwiseError(
            f"{source}, line {first + 1}: subtitles start with WEBVTT or with a cue's times, and "
            "this does not; export them again, or name the file .txt if it is plain text"
        )
    is_srt = lines[first].isdigit()
    spoken = list(_spoken_lines(lines, is_srt))
    captions = _captions(lines, set(spoken), is_srt)
    read = (line for caption in captions for line in caption.lines)
    for at, line in zip_longest(spoken, read, fillvalue=spoken[-1] if spoken else first):
        if lines[at] != line or _DAMAGED_TIMES.fullmatch(lines[at]):
            wrong = at - ("-->" in lines[at - 1] and lines[at] != line)
            raise PartwiseError(
                f"{source}, line {wrong + 1}: cannot read a cue at {lines[wrong]!r:.60}; start it "
                + (
                    "with a number, and below that times such as 00:01:02,500 --> 00:01:04,000"
                    if is_srt
                    else "with times such as 00:01:02.500 --> 00:01:04.000"
                )
            )
    numbers = (at + 1 for at in spoken)
    return [_cue(caption, list(islice(numbers, len(caption.lines)))) for caption in captions]


def _regular(line: str) -> str:
    """Turn commas in a line of times into dots, and escape any `-->` in the spoken text.

    Converters leave SubRip's commas in WebVTT, and an arrow among the words would start a cue.
    """
    return line.replace(",", ".") if _TIMES.match(line) else line.replace("-->", "--&gt;")


def _spoken_lines(lines: Sequence[str], is_srt: bool) -> Iterator[int]:
    """All but the header, comments, styles, and each cue's name and times."""
    filled, is_comment = [at for at, line in enumerate(lines) if line], False
    for at, following in zip_longest(filled, filled[1:], fillvalue=filled[-1]):
        opens_block, line = not (at and lines[at - 1]), lines[at]
        if opens_block or "-->" in line:
            is_comment = not is_srt and bool(_NO_CUE.match(line))
        may_be_name = line.isdigit() if is_srt else opens_block and following == at + 1
        if not (is_comment or "-->" in line or (may_be_name and "-->" in lines[following])):
            yield at


def _captions(lines: Sequence[str], spoken: set[int], is_srt: bool) -> list["Caption"]:
    from webvtt import WebVTT

    # YouTube puts a blank line above a cue's words, and that would end the cue.
    joined: list[str] = []
    for at, line in enumerate(lines):
        while at in spoken and not joined[-1]:
            joined.pop()
        if line or joined:
            joined.append(line)
    # The library wants a header, and in SubRip the first number directly above its times.
    head = ["0", "00:00:00,000 --> 00:00:00,000", ""] if is_srt else ["WEBVTT", ""]
    return WebVTT.from_buffer([*head, *joined], "srt" if is_srt else "vtt").captions


def _cue(caption: "Caption", numbers: Sequence[int]) -> Cue:
    """`numbers` are those of the caption's lines in the file. A line may have several voices."""
    from webvtt import Caption

    lines, voice = [], ""
    for line, number in zip(caption.lines, numbers, strict=True):
        line = _NO_TAG.sub("&lt;", _UNSPOKEN.sub("", _SPACE.sub(" ", line)))
        for part in filter(None, _VOICE_START.split(line)):
            span = Caption(text=[part])
            voice = " ".join(unescape(span.voice or "").split()) or voice
            if words := " ".join(unescape(span.text).split()):
                lines.append(CueLine(words, number, voice))
    start, end = (time.in_milliseconds() / 1000 for time in (caption.start_time, caption.end_time))
    return Cue(start, end, lines, bool(_WORD_TIME.search(caption.raw_text)))
