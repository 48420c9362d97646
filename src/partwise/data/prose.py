"""Running text, cut into words and into sentences that know their line."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import Any

import regex

from partwise.data.cues import is_subtitles
from partwise.data.extracted import ExtractedText, Position
from partwise.data.line_ends import INVISIBLE, layout_starts, masked, wrapped_hyphens
from partwise.data.sentence_rules import sentence_starts
from partwise.data.subtitles import text_of_subtitles
from partwise.data.transcripts import Turn, turns_of
from partwise.runtime.errors import PartwiseError, warn

# In these scripts a character counts as a word. Saved models depend on how words are cut.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_WORD = rf"{UNSPACED}\p{{M}}*|[\w--{UNSPACED}]+"
_WORDS = regex.compile(_WORD, regex.VERSION1)
_WORDS_AND_MARKS = regex.compile(rf"{_WORD}|\S", regex.VERSION1)
_BUDGET_WORD = regex.compile(rf"{UNSPACED}[\p{{M}}\p{{P}}]*|[\S--{UNSPACED}]+", regex.VERSION1)
_BLANK = rf"(?:[^\S\n]|[{INVISIBLE}])"
_PARAGRAPH_END = re.compile(rf"\n(?:{_BLANK}*+\n)++")
_VISIBLE = re.compile(rf"[^\s{INVISIBLE}]")
_MOST_WORDS = 1_000_000
# Text from a PDF has one character for the likes of "fi". All of NFKC would change more words.
_LIGATURE = re.compile("[\u0132\u0133\ufb00-\ufb06\ufb13-\ufb17]")


def words_of(text: str, marks: bool = False) -> list[str]:
    """In lower case and without ligatures. With `marks`, punctuation and symbols are words too."""
    pattern = _WORDS_AND_MARKS if marks else _WORDS
    if not text.isascii():
        text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return pattern.findall(unicodedata.normalize("NFC", text).lower())


def word_count(text: str) -> int:
    """What lies between spaces, as for `wc -w`; in scripts without spaces, the characters."""
    return len(text.split() if text.isascii() else breakable(text))


def breakable(text: str) -> list[str]:
    """The stretches between which a line may break."""
    return _BUDGET_WORD.findall(text)


def within_line_limit(lines: Iterable[str], source: str, first_line: int) -> Iterator[str]:
    """Yield the lines, and refuse one with too many words to tokenize at once in memory."""
    for number, line in enumerate(lines, first_line):
        is_long = len(line) > _MOST_WORDS
        if is_long and next(islice(_WORDS_AND_MARKS.finditer(line), _MOST_WORDS, None), None):
            raise PartwiseError(
                f"{source}, line {number}: a line may have {_MOST_WORDS:,} words and marks at "
                "most; break it into several"
            )
        yield line


def language_code(language: str) -> str:
    """`pt` for `pt-BR` or `PT`, which sentencex would take for languages that it does not know."""
    code = re.split("[-_]", str(language).strip().lower())[0]
    check_language(code)
    return code


def check_language(code: str) -> None:
    if not re.fullmatch("[a-z]{2}", code):
        warn(f"the language {code!r} may get the rules for English; give two letters, such as de")


def ends_sentence(line: str, language: str) -> bool:
    """Whether a sentence would end with this line, whatever word came next."""
    line = line.rstrip()[-200:]
    return all(
        len(line) + 1 in sentence_starts(f"{line} {word}", language)
        for word in ("word", "Word", "1")
    )


def _sentence_spans(text: str, language: str) -> Iterator[tuple[int, int]]:
    paragraphs = [0, *(found.end() for found in _PARAGRAPH_END.finditer(text)), len(text)]
    units = [
        start + at
        for start, stop in pairwise(paragraphs)
        for at in layout_starts(text[start:stop].rstrip())
    ]
    for start, stop in pairwise([*units, len(text)]):
        if first := _VISIBLE.search(text, start, stop):
            others = sentence_starts(text[first.start() : stop], language, inside_quotes=False)
            starts = [first.start() + at for at in (0, *others)]
            yield from pairwise([*starts, stop])


def leaves(text: str, language: str, source: str = "") -> list[dict[str, Any]]:
    """Sentences as nodes: with any "speaker" and "time", and a "source" if one is given."""
    if not isinstance(text, ExtractedText):
        text = text.replace("\ufeff", "")
        if is_subtitles(text):
            text = text_of_subtitles(text, source or f"the text {text!r:.40}")
    extracted = text if isinstance(text, ExtractedText) else None
    has_cues = extracted is not None and bool(extracted.positions[0].time)
    found, line, counted = [], 1, 0
    for turn in [Turn(0, len(text))] if has_cues else turns_of(text):
        for start, sentence in _unwrapped_sentences(text[turn.start : turn.stop], language):
            start += turn.start
            line, counted = line + text.count("\n", counted, start), start
            at = extracted.position_at(start) if extracted else Position(line)
            at = Position(at.line, turn.speaker or at.speaker, turn.time or at.time)
            leaf = {"text": sentence, **at.as_keys()}
            found.append(leaf | {"source": f"{source}:{at.line}"} if source else leaf)
    return found


def _unwrapped_sentences(text: str, language: str) -> Iterator[tuple[int, str]]:
    """Each sentence with its offset, with wrapped words joined and invisible characters trimmed."""
    unwrapped = masked(text, wrapped_hyphens(text))
    for start, stop in _sentence_spans(text, language):
        sentence = " ".join(unwrapped[start:stop].replace("\ufeff", "").split())
        if not sentence.isprintable():
            sentence = " ".join(filter(None, (word.strip(INVISIBLE) for word in sentence.split())))
        yield start, sentence
