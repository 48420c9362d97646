"""Rules for where sentences start. sentencex supplies each language's abbreviations."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache

import regex

from partwise.data.line_ends import INVISIBLE, layout_starts, wrapped_hyphens

__all__ = ["INVISIBLE", "layout_starts", "sentence_starts", "wrapped_hyphens"]

_HIDDEN = re.compile(f"[{INVISIBLE}\xad]")
# Unicode's terminals, less the Burmese comma and the Armenian semicolon, with some that it lacks.
_TERMINAL = r"[[\p{STerm}…\u037e\u0f0d\u0f0e\u104f\u17d4\u17d5\u0e5a\u0e5b]--[\u104a\u2024]]"
# Marks that end a sentence only in one script, in most cases for want of a key for the right one.
_LOOKALIKE = (
    r"(?<=\p{Greek}{2}[\p{Pf}\p{Pe}]?;)|(?<=\p{Armenian}[^\p{L}]{0,8}:)(?!\d)"
    r"|(?<=[\p{Devanagari}\p{Bengali}\p{Gurmukhi}] ?\|)|(?<=\p{Ethiopic} ?[:\u1361])[:\u1361]"
)
_CITATION = r"\[(?:\d[\d,\u2013 -]{0,12}|[a-z]|[a-z]+ (?:needed|\d+))\]|[¹²³⁰⁴-⁹]++(?=\s)"
_EMOJI = r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\ufe0f\u200d]"
_STOP = regex.compile(
    rf"(?P<mark>[{_TERMINAL};:|\u1361](?:(?<={_TERMINAL})|{_LOOKALIKE}){_TERMINAL}*+)"
    r"""(?P<closers>(?:(?<![!-~])[\p{Pf}\p{Pe}]|["'\p{Pi}\p{Pf}]++(?!\w)|\p{Pe}|[*_]++(?!\S)"""
    r"|\s[»\u203a](?!\w))*+)"
    rf"(?:{_CITATION}|\s?(?:{_EMOJI}++|[:;]-?[()DP](?!\w)))*+(?P<space>\s*+)(?=(?P<next>\S))",
    regex.VERSION1,
)
_LAST_WORD = regex.compile(r"(?r)[\w.'\u2019-]{0,30}")
_NEXT_WORD = regex.compile(r"""["'\p{Pi}\p{Pf}\p{Ps}¿¡]{0,3}(\S{0,12})""")
_GOES_ON = frozenset(",;:)]}、\uff0c\u060c")
_ITEM_NUMBER = re.compile(r"[\s#*(-]{0,12}(?:\d{1,3}(?:\.\d{1,2})*|[a-zA-Z]|[ivx]{2,4}|[IVX]{2,4})")
# Single letters, and the titles that sentencex lacks or knows only when told the language.
_SHORT_FORM = regex.compile(
    r"(?:.*\.)?[\p{Arabic}\p{Greek}]|(?:\p{Thai}+\.)*\p{Thai}{1,4}|.*\p{Armenian}"
    r"|Figs?|Eqs?|Tab|Refs?|Sec|Vol|cf|vs|Dr|Prof"
)
_ORDINALS_WITH_STOP = frozenset(
    "bs cs da de et eu fi fo hr hu is lb lv nb nn no pl se sk sl sr tr".split()  # noqa: SIM905
)
_ORDINAL = re.compile(r"(?:\d{1,3}[.-]{0,2})*\d|[IVX]+")
# German nouns have capitals, so only the word before a number shows that it is an ordinal.
_BEFORE_ORDINAL = regex.compile(
    r"(?ri)\b(?:[aiu]m|beim|vom|zu[mr]|[ai]ns|d(?:e[mnrs]|ie|as)|ab"
    r"|(?:[dkms]?ein|ihr|unser|jed|dies)(?:e[mnrs]?)?|\d\.\s(?:und|oder|bis))\s+"
)
# Without a space, a stop needs a plain word on each side, and no sign of an address or of code.
_BEFORE_GLUED = regex.compile(
    r"""(?r)(?:^|\s|\p{Ll}{2}[.?!](?=\p{Lu}))["'\p{Pi}\p{Ps}]?"""
    r"""(?!www)(?:\p{L}[\p{Ll}\p{M}'\u2019-]{1,30}|\d{1,9}%?)["'\p{Pf}\p{Pe}]?"""
)
_AFTER_GLUED = regex.compile(
    r"""["\p{Pi}¿¡]?(?!(?:Com|Net|Org|Js)\b)(?:\p{Lu}[\p{Ll}\p{M}]{1,30}+|[AI])"""
    r"(?:[\s,'\u2019!?]|[.:](?!\S)|-\p{Ll})"
)
_NO_VOWEL = re.compile("[b-df-hj-np-tv-xz]+")
_CJK = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Arabic}]")
# Thai also has spaces between clauses, and around numbers and names.
_THAI_SPACE = regex.compile(
    r"(?<=[\u0e01-\u0e2e\u0e30-\u0e4e])(?<!ว่า|คือ|ได้แก่|เช่น|และ|หรือ|ของ|โดย)\s++(?=[\u0e01-\u0e44])"
    r"(?!และ|หรือ|ซึ่ง|ที่|เพื่อ|โดย|ว่า|คือ|ได้แก่|เช่น|ของ|กับ|จึง|ก็|จะ|เพราะ|เป็น|ได้|ฯ)"
)
_THAI, _SHORTEST_THAI = re.compile("[\u0e01-\u0e4e]"), 20
# A mark that finds no partner within this many characters is a stray one.
_QUOTATION = re.compile(
    "|".join(
        rf"{opener}[^{opener}{closers}]{{1,400}}+[{closers}]"
        for opener, closers in ["“”", "„“", "「」", "『』", "\uff08\uff09", (r"\(", ")")]
    )
    + r'|"(?<![^\s(]")(?=\S)[^"]{1,400}+"(?!\w)|«(?<!\S«)[^«»]{1,400}+»|»(?=\w)[^«»]{1,400}+«'
)


def sentence_starts(text: str, language: str, inside_quotes: bool = True) -> list[int]:
    """The offset of the first visible character of each sentence but the first.

    Without `inside_quotes`, a short quotation or a remark in brackets stays whole.
    """
    if not text.isascii() and (hidden := [each.start() for each in _HIDDEN.finditer(text)]):
        places = [at - count for count, at in enumerate(hidden)]
        starts = sentence_starts(_HIDDEN.sub("", text), language, inside_quotes)
        return [start + bisect_right(places, start) for start in starts]
    starts = [0]
    for stop in _STOP.finditer(text):
        if _is_end(stop, starts[-1], language):
            starts.append(stop.end())
    if not text.isascii() and _THAI.search(text):
        starts = sorted([*starts, *_thai_starts(text, starts)])
    if inside_quotes or len(starts) == 1:
        return starts[1:]
    edges = [at for found in _QUOTATION.finditer(text) for at in (found.start() + 1, found.end())]
    return [start for start in starts[1:] if bisect_right(edges, start) % 2 == 0]


def _is_end(stop: regex.Match[str], start: int, language: str) -> bool:
    """Whether the sentence that begins at `start` ends with this stop."""
    mark, closers, space, following = stop.groups()
    text, at = stop.string, stop.start()
    if following in _GOES_ON or (closers and following.islower()) or not at:
        return False
    if mark[-1] not in ".!?…":
        return _is_end_in_script(stop)
    word = _matched(_LAST_WORD.match(text, start, at))
    if not space:
        return _is_glued_end(stop, start, word, language)
    after = _matched(_NEXT_WORD.match(text, stop.end()), 1)
    if mark[-1] == "…" or mark.endswith(".."):
        return after[:1].isupper() and bool(word)
    if mark == "." and (len(word) <= 4 or not word.isalpha()):
        if _ITEM_NUMBER.fullmatch(text, start, at) or _SHORT_FORM.fullmatch(word):
            return False
        if language in _ORDINALS_WITH_STOP and _ORDINAL.fullmatch(word):
            is_german = language == "de" and _BEFORE_ORDINAL.match(text, start, at - len(word))
            if is_german or language == "tr" or not after[:1].isupper():
                return False
        if word == "al" and not following.isupper():
            return False
        if word and after[:1].islower() and text[start].isupper() and language != "en":
            return False
    elif mark == "." and "\u0561" <= word[-1] <= "\u0587":
        return False  # The Armenian dot is a semicolon.
    return _sentencex_cuts(word + mark, after, language)


def _is_end_in_script(stop: regex.Match[str]) -> bool:
    """For marks that no abbreviation ends with."""
    mark, closers, space, following = stop.groups()
    text, at = stop.string, stop.start()
    if mark == "\u104f":  # Also the Burmese possessive, which is most common after these.
        return bool(space) and not text.endswith(("သူ", "တို့", "များ", "၎င်း", "ကျွန်ုပ်"), 0, at)
    if mark == "\uff0e":
        return not (text[at - 1].isdigit() and following.isdigit())
    if closers and following in "とっ":  # Japanese: "..." he said.
        return False
    return not (mark == ";" and following.islower())


def _is_glued_end(stop: regex.Match[str], start: int, word: str, language: str) -> bool:
    text, at, mark = stop.string, stop.start(), stop["mark"]
    if _CJK.match(text, at - 1) and _CJK.match(text, stop.end()):
        return mark[-1] in "!?"
    if not (_AFTER_GLUED.match(text, stop.end()) and _BEFORE_GLUED.match(text, 0, at)):
        return False
    word = word.rpartition(".")[2]
    if mark[-1] in "!?":
        return True
    if mark != "." or _NO_VOWEL.fullmatch(word) or _SHORT_FORM.fullmatch(word):
        return False
    if _ITEM_NUMBER.fullmatch(text, start, at):
        return False
    if language in _ORDINALS_WITH_STOP and _ORDINAL.fullmatch(word):
        return False
    return _sentencex_cuts(word + mark, "Word", language)


def _matched(match: regex.Match[str] | None, group: int = 0) -> str:
    return match[group] if match else ""


@lru_cache(maxsize=4096)
def _sentencex_cuts(before: str, after: str, language: str) -> bool:
    """sentencex sees two words only: it would keep all that follows a stray quote in one piece."""
    import sentencex

    # It cannot take the half characters that JSON can hold.
    text = f"so {before} {after} so".encode(errors="replace").decode()
    found = sentencex.get_sentence_boundaries(language, text)
    return any(each["start_index"] == len(before) + 4 for each in found)


def _thai_starts(text: str, starts: list[int]) -> Iterator[int]:
    """Thai has no full stop. A space ends a sentence if it has a long stretch on each side."""
    for start, stop in zip(starts, [*starts[1:], len(text)], strict=True):
        for space in _THAI_SPACE.finditer(text, start, stop):
            phrase = text[space.end() : space.end() + _SHORTEST_THAI // 2]
            if space.start() - start >= _SHORTEST_THAI and len(phrase.split()[0]) == 10:
                yield (start := space.end())
