"""The spoken text of subtitles, without repeated lines, in turns that may span several cues."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex

from partwise.data.cues import Cue, CueLine, cues_of
from partwise.data.extracted import ExtractedText, Position
from partwise.data.line_ends import SENTENCE_END
from partwise.data.transcripts import speaker_and_words

# A dash or `>>` marks a new speaker. Before a digit it is a minus, and before a small letter the
# sentence goes on.
_CHANGE = regex.compile(r">>+\s*|[-\u2010\u2013\u2014]+(?:\s+(?!\p{Ll})|(?![\p{Ll}\d\s]))")
_SECOND_SPEAKER = regex.compile(r"(?<=[\p{STerm}\u2026])\s+(?=- ?\p{Lu})|\s+(?=>>)")
_DASH = re.compile(r"^[-\u2013] ?(?=[^\W\d])")
# Zoom puts the account's name before every cue, and that can be anything.
_ACCOUNT = re.compile(r"([^:]{1,80}): (.*)")
_FINISHED = regex.compile(r"(?r)\p{STerm}[\p{Pe}\p{Pf}\"']*")
_SOUND = re.compile(r"\[[^][]*\]|[\u266a\u266b].*")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\u3001\u3002\uff0c]{2}")
# In seconds: the longest gap between cues that roll, and the pause that ends a sentence.
_NO_GAP, _PAUSE = 0.05, 3.0
# Captions with more characters than this for each full stop were written without punctuation.
_UNPUNCTUATED = 400


def text_of_subtitles(text: str, source: str, joins_cues: bool = True) -> ExtractedText:
    """A paragraph for each turn. Where there is no punctuation, a paragraph for each cue."""
    cues = [cue for cue in _without_carried_lines(cues_of(text, source)) if cue.lines]
    said = " ".join(line.text for cue in cues for line in cue.lines)
    joins_cues &= _UNPUNCTUATED * len(SENTENCE_END.findall(said)) >= len(said)
    parts: list[tuple[str, Position]] = []
    for words, position, is_new in _spoken(cues, joins_cues):
        if parts:
            before, where = parts[-1]
            gap = "\n\n" if is_new else "" if _UNSPACED.match(before[-1] + words[0]) else " "
            parts[-1] = (before + gap, where)
        parts.append((words, position))
    return ExtractedText.of(parts)


def _without_carried_lines(cues: Sequence[Cue]) -> Sequence[Cue]:
    """Drop the lines that rolling captions, such as YouTube's, repeat from the previous cue.

    In other subtitles a repeated line was really spoken twice, and is kept.
    """
    carried = [0, *(_carried(*pair) for pair in pairwise(cues))][: len(cues)]
    count = sum(0 < lines < len(cue.lines) for lines, cue in zip(carried, cues, strict=True))
    has_word_times = any(cue.has_word_times for cue in cues)
    if not (has_word_times or count >= max(2, len(cues) / 4)):
        return cues
    return [cue._replace(lines=cue.lines[n:]) for n, cue in zip(carried, cues, strict=True)]


def _carried(before: Cue, cue: Cue) -> int:
    """How many of a cue's first lines were on the screen already."""
    if cue.start - before.end > _NO_GAP:
        return 0
    old, new = ([(line.text, line.voice) for line in each.lines] for each in (before, cue))
    # A cue adds a line if it can, so that words which are really repeated stay.
    counts = [*range(len(new) - 1, 0, -1), *([] if cue.has_word_times else [len(new)])]
    return next((count for count in counts if old[-count:] == new[:count]), 0)


def _spoken(cues: Sequence[Cue], joins_cues: bool) -> Iterator[tuple[str, Position, bool]]:
    """The words of each line, their position, and whether they start a paragraph."""
    names, speaker, before, end = _Names(cues), "", "", 0.0
    for cue in cues:
        is_paused = cue.start - end >= _PAUSE and not cue.lines[0].text[0].islower()
        is_new = is_paused or not joins_cues
        for line in cue.lines:
            for part in _SECOND_SPEAKER.split(line.text):
                change = _CHANGE.match(part)
                part = part[change.end() :] if change else _DASH.sub("", part)
                name, words = names.split(part, line, line is cue.lines[0])
                # Among voice tags, words without one are nobody's, unless a sentence goes on.
                is_unknown = change or (names.has_voices and _FINISHED.match(before))
                name = name or ("" if is_unknown else speaker)
                is_new |= bool(change) or name != speaker
                is_new |= any(map(_SOUND.fullmatch, (before, words)))
                speaker = name
                if words:
                    yield words, Position(line.number, speaker, _clock(cue.start)), is_new
                    before, is_new = words, False
        end = cue.end


class _Names:
    """Tells who speaks a line: by its voice tag, or by a name and a colon before its words."""

    def __init__(self, cues: Sequence[Cue]) -> None:
        self.has_voices = any(line.voice for cue in cues for line in cue.lines)
        accounts = sum(bool(_ACCOUNT.match(cue.lines[0].text)) for cue in cues)
        self._has_accounts = accounts >= max(2, 0.7 * len(cues))
        texts = (_CHANGE.sub("", line.text, count=1) for cue in cues for line in cue.lines)
        self._counts = Counter(speaker_and_words(text)[0] for text in texts)

    def split(self, text: str, line: CueLine, opens_cue: bool) -> tuple[str, str]:
        if self.has_voices:
            return line.voice, text
        if self._has_accounts and opens_cue and (found := _ACCOUNT.match(text)):
            return found[1].strip(), found[2]
        # Otherwise a name recurs or is in capitals, unlike "The plan is this:".
        name, words = speaker_and_words(text)
        is_name = name.isupper() or (self._counts[name] > 1 and not name.islower())
        return (name, words) if name and is_name else ("", text)


def _clock(seconds: float) -> str:
    """As players show it: `0:05` or `1:02:03`."""
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"
