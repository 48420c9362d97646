"""Running text, cut into words and into sentences that know their line."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import accumulate, islice, pairwise
from typing import Any

import regex

from partwise.data.transcripts import turns_of
from partwise.runtime.errors import PartwiseError, warn

# In these scripts a character counts as a word. Saved models depend on how words are cut.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_WORD = rf"{UNSPACED}\p{{M}}*|[\w--{UNSPACED}]+"
_WORDS = regex.compile(_WORD, regex.VERSION1)
_WORDS_AND_MARKS = regex.compile(rf"{_WORD}|\S", regex.VERSION1)
_BUDGET_WORD = regex.compile(rf"{UNSPACED}[\p{{M}}\p{{P}}]*|[\S--{UNSPACED}]+", regex.VERSION1)
_WIDE_SPACE = re.compile(r"[^\S\x00-\x7f]")
_FULL_STOP = regex.compile(r"\p{Sentence_Terminal}\W*$")
_ENCLOSING = regex.compile(r"""["'`\p{Pi}\p{Pf}\p{Ps}\p{Pe}]""")
# With what it closes, unless the sentence goes on in lower case. Only ASCII stops need a space.
_STOP = regex.compile(
    r"""(?<!\p{Sentence_Terminal})\p{Sentence_Terminal}++"""
    r"""(?:(?<![!-~])["'\p{Pf}\p{Pe}]*+\s*+|\s++|["'\p{Pi}\p{Pf}\p{Pe}]++\s++(?!\p{Ll}))"""
)
# A "sentence" of more words is a list, and is cut at its line ends. A full stop earns it more.
_RUN_ON, _RUN_ON_WITH_STOP = 100, 300
_MOST_WORDS = 1_000_000


def words_of(text: str, marks: bool = False) -> list[str]:
    """In lower case. With `marks`, punctuation and symbols are words too."""
    pattern = _WORDS_AND_MARKS if marks else _WORDS
    return pattern.findall(unicodedata.normalize("NFC", text).lower())


def word_count(text: str) -> int:
    """What lies between spaces, as for `wc -w`; in scripts without spaces, the characters."""
    return len(text.split() if text.isascii() else breakable(text))


def breakable(text: str) -> list[str]:
    """The stretches between which a line may break."""
    return _BUDGET_WORD.findall(text)


def within_line_limit(lines: Iterable[str], source: str, first_line: int) -> Iterator[str]:
    """A line is cut into words all at once, so memory limits their number."""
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


def sentences(text: str, language: str, inside_quotes: bool = False) -> Iterator[tuple[int, str]]:
    """Each sentence on one line, with the number of line ends before it."""
    line = 0
    for piece in (_segments_inside_quotes if inside_quotes else _segments)(text, language):
        lines = piece.split("\n")
        filled = [(at, words) for at, each in enumerate(lines) if (words := each.split())]
        if len(filled) > 1 and word_count(piece) > (
            _RUN_ON_WITH_STOP if _FULL_STOP.search(piece[-20:]) else _RUN_ON
        ):
            yield from ((line + at, " ".join(words)) for at, words in filled)
        elif filled:
            yield line + filled[0][0], " ".join(piece.split())
        line += len(lines) - 1


def ends_sentence(line: str, language: str) -> bool:
    """Whether a sentence would end with this line, whatever word came next."""
    if not _FULL_STOP.search(line[-20:]):
        return False
    texts = (f"{line.rstrip()}\n{word}" for word in ("Word", "word", "1"))
    return all(list(sentences(text, language, inside_quotes=True))[-1][0] for text in texts)


def _segments(text: str, language: str) -> list[str]:
    """All of the text, cut where sentences start. sentencex's own pieces leave out blank lines."""
    import sentencex

    # sentencex cannot take the half characters that JSON can hold, and panics at some spaces.
    plain = _WIDE_SPACE.sub(" ", text).encode(errors="replace").decode()
    starts = [found["start_index"] for found in sentencex.get_sentence_boundaries(language, plain)]
    return [text[start:stop] for start, stop in pairwise([0, *starts[1:], len(text)])]


def _segments_inside_quotes(text: str, language: str) -> Iterator[str]:
    """sentencex keeps a quotation whole, and so all that follows a stray quote or bracket.

    Here it is asked about each stop alone, and sees none of those.
    """
    start = 0
    for stop in _STOP.finditer(text):
        left = _ENCLOSING.sub("", text[max(start, stop.start() - 40) : stop.end()])
        right = _ENCLOSING.sub("", text[stop.end() : stop.end() + 20])
        if len(left) in accumulate(map(len, _segments(left + right, language))):
            yield text[start : stop.end()]
            start = stop.end()
    yield text[start:]


def leaves(text: str, language: str, source: str = "") -> list[dict[str, Any]]:
    """Sentences as nodes: with a "speaker" in a transcript, and a "source" if one is given."""
    return [
        {"text": sentence}
        | ({"speaker": speaker} if speaker else {})
        | ({"source": f"{source}:{first + line + 1}"} if source else {})
        for first, speaker, words in turns_of(text.replace("\ufeff", ""))
        for line, sentence in sentences(words, language)
    ]
