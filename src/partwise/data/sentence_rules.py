"""Rules for where sentences start. sentencex supplies each language's abbreviations."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache

import regex

from partwise.data.line_ends import INVISIBLE

_HIDDEN = re.compile(f"[{INVISIBLE}\xad]")
# Unicode's terminals, less the Burmese comma and the Armenian semicolon, with some that it lacks.
_TERMINAL = r"[[\p{STerm}…\u037e\u0f0d\u0f0e\u104f\u17d4\u17d5\u0e5a\u0e5b]--[\u104a\u2024]]"
# Marks that end a sentence only in one script, mostly typed since the right mark has no key.
_LOOKALIKE = (
    r"(?<=\p{Greek}{2}[\p{Pf}\p{Pe}]?;)|(?<=\p{Armenian}[^\p{L}]{0,8}:)(?!\d)"
    r"|(?=\s\p{Lu})(?s:(?=.\p{Greek})(?<=\p{Greek}{2}.{0,30};)"
    r"|(?=.\p{Armenian})(?<=\p{Armenian}.{0,30}:))"
    r"|(?<=[\p{Devanagari}\p{Bengali}\p{Gurmukhi}]\s?\|)|(?<=\p{Ethiopic}\s?[:\u1361])[:\u1361]"
)
_CITATION = r"\[(?:\d[\d\s,\u2013-]{0,12}|[a-z]|[a-z]{1,20}\s(?:needed|\d+))\]|[¹²³⁰⁴-⁹]++(?=\s)"
_EMOJI = r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\ufe0f\u200d]"
_STOP = regex.compile(
    rf"(?P<mark>[{_TERMINAL};:|\u1361](?:(?<={_TERMINAL})|{_LOOKALIKE}){_TERMINAL}*+)"
    r"""(?P<closers>(?:[”\u2019\p{Pe}]|["'\p{Pi}\p{Pf}]++(?!\w)|[*_]++(?!\S)"""
    r"|\s(?:[»\u203a]|'')(?!\w))*+)"
    rf"(?:{_CITATION}|\s?(?:{_EMOJI}++|[:;]-?[()DP](?!\w)))*+(?P<space>\s*+)(?=(?P<next>\S?))",
    regex.VERSION1,
)
# `re` finds the marks several times as fast. The group is for the usual case, as in "word. The".
_MARK = re.compile(
    r"[!.:;?|\u037e\u0589\u061d-\u061f\u06d4\u0700-\u0702\u07f9-\u083e\u0964\u0965\u0e5a\u0e5b"
    r"\u0f0d\u0f0e\u104b\u104f\u1361-\u1368\u166e-\u1cff\u2026\u203c-\u2049\u2cf9-\u2e7f\u3002"
    r"\ua4ff-\uabff\ufe12-\uff61\U00010a56-\U0001da88](?:(?<=\w\.)( )(?=[A-Z]))?"
)
_LAST_WORD = regex.compile(r"(?r)[\w.:'\u2019-]{0,30}")
_NEXT_WORD = regex.compile(r"[^\w.]{0,6}+(\w{1,12}\.?)")
_CONTINUATIONS = frozenset([*".,;:)]}、。\uff0c\u060c", ""])
_ITEM_NUMBER = re.compile(r"[\s#*(-]{0,12}(?:\d{1,3}(?:\.\d{1,2})*|[a-zA-Z]|[ivx]{2,4}|[IVX]{2,4})")
# Abbreviations in any language. After an Armenian word, a dot is a semicolon.
_SHORT_FORM = regex.compile(
    r"(?:.*\.)?[\p{Arabic}\p{Greek}]|(?:\p{Thai}{1,4}\.)*\p{Thai}{1,4}|.*\p{Armenian}"
    r"|Figs?|Eqs?|cf|vs|Mrs?|Dr|Prof|St|डॉ|प्रो"
)
_ORDINALS_WITH_STOP = frozenset(
    "bs cs da de et eu fi fo hr hu is lb lv nb nn no pl se sk sl sr tr".split()  # noqa: SIM905
)
_ORDINAL = re.compile(r"(?:\d{1,3}[.-]{0,2})*\d|[IVX]+")
# German nouns have capitals, so only the word before a number shows that it is an ordinal.
_BEFORE_ORDINAL = regex.compile(
    r"(?ri)\b(?:[aiu]m|beim|vom|zu[mr]|[ai]ns|d(?:e[mnrs]|ie|as)|ab"
    r"|(?:[dkms]?ein|ihr|unser|jed|dies)(?:e[mnrs]?)?|\d\d?\.\s(?:und|oder|bis))\s+"
)
# A stop with no space after it ends a sentence only between plain words, not in a URL or code.
_BEFORE_GLUED = regex.compile(
    r"""(?r)(?:^|\s|\p{Ll}{2}[.?!](?=\p{Lu}))["'\p{Pi}\p{Ps}]?"""
    r"""(?!www)(?:\p{L}[\p{Ll}\p{M}'\u2019-]{1,30}|\d{1,9}%?)["'\p{Pf}\p{Pe}]?"""
)
_AFTER_GLUED = regex.compile(
    r"""["\p{Pi}¿¡]?(?!(?:Com|Net|Org|Js)\b)(?:\p{Lu}[\p{Ll}\p{M}]{1,30}+|[AI])"""
    r"(?:[\s,'\u2019!?]|[.:](?!\S)|-\p{Ll})"
)
_NO_VOWEL = re.compile("[b-df-hj-np-tv-xz]+")
_CASELESS = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Arabic}]")
# Thai also has spaces between clauses, and around numbers and names.
_THAI_SPACE = regex.compile(
    r"(?<=[\u0e01-\u0e2e\u0e30-\u0e4e])(?<!ว่า|คือ|ได้แก่|เช่น|และ|หรือ|ของ|โดย)\s++"
    r"(?=[\u0e01-\u0e44][\u0e01-\u0e4e]{9})"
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
    starts, at = [0], 0
    while mark := _MARK.search(text, at):
        at = mark.end()
        if mark[1] and _is_plain(text[max(0, at - 32) : at - 2].rpartition(" ")[2], language):
            starts.append(at)
        elif stop := _STOP.match(text, mark.start()):
            at = stop.end()
            if _is_end(stop, starts[-1], language):
                starts.append(at)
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
    if following in _CONTINUATIONS or (closers and following.islower()) or at == start:
        return False
    if mark[-1] not in ".!?…":
        return _is_end_in_script(stop)
    word = _matched(_LAST_WORD.match(text, start, at))
    if not space:
        return _is_glued_end(stop, start, word, language)
    if mark == "." and _is_plain(word, language) and not following.islower():
        return True
    after = _matched(_NEXT_WORD.match(text, stop.end()), 1)
    if mark.endswith(("…", "..")):
        is_etc = word == "\u0648"  # In Persian, "and..." closes a series.
        return after[:1].isalpha() and not (after[0].islower() or after == "I" or is_etc)
    if mark != ".":
        return not following.islower() or _sentencex_cuts(word + mark, "word", language)
    if _is_short_form(text, start, at, word, after, language):
        return False
    # sentencex takes a letter for an initial only after a capitalized word.
    is_initial = len(word) == 1 and word.isupper() and word != "I"
    return _sentencex_cuts(f"{'Ann ' * is_initial}{word}.", after or "Word", language)


@lru_cache(maxsize=1 << 15)
def _is_plain(word: str, language: str) -> bool:
    """Whether it is surely no abbreviation or number, which settles most full stops at once."""
    return (
        len(word) > 2
        and word.isalpha()
        and not (_SHORT_FORM.fullmatch(word) or _ITEM_NUMBER.fullmatch(word))
        and _sentencex_cuts(f"{word}.", "Word", language)
    )


def _is_short_form(text: str, start: int, at: int, word: str, after: str, language: str) -> bool:
    """Whether the dot at `at` belongs to `word`: an item's number, ordinal or abbreviation."""
    if _ITEM_NUMBER.fullmatch(text, start, at) or _SHORT_FORM.fullmatch(word):
        return True
    if language in _ORDINALS_WITH_STOP and _ORDINAL.fullmatch(word):
        if language == "de" and _BEFORE_ORDINAL.match(text, start, at - len(word)):
            return True
        if language == "tr" or not after[:1].isupper():
            return True
    if word == "al":
        return not after[:1].isupper()
    # Only English has a good list of abbreviations. In other languages, a short word is one if
    # lower case follows, provided that the writer does capitalize the starts of sentences.
    is_lower = text[at + 1 : at + 3].lstrip().islower()
    return language != "en" and 0 < len(word) <= 4 and is_lower and text[start].isupper()


def _is_end_in_script(stop: regex.Match[str]) -> bool:
    """Whether a mark other than `.!?…` ends the sentence. No abbreviation ends with these."""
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
    if _CASELESS.match(text, at - 1) and _CASELESS.match(text, stop.end()):
        return mark[-1] in "!?"
    if not (_AFTER_GLUED.match(text, stop.end()) and _BEFORE_GLUED.match(text, 0, at)):
        return False
    word = word.rpartition(".")[2]
    if mark[-1] in "!?":
        return True
    if (
        mark != "."
        or _NO_VOWEL.fullmatch(word)
        or _is_short_form(text, start, at, word, "", language)
    ):
        return False
    return _sentencex_cuts(f"{word}.", "Word", language)


def _matched(match: regex.Match[str] | None, group: int = 0) -> str:
    return match[group] if match else ""


def _sentencex_cuts(before: str, after: str, language: str) -> bool:
    """Whether sentencex puts a boundary between two words. It gets no more context, since it would
    keep all that follows an unmatched quote in one sentence.
    """
    import sentencex

    # It cannot take the half characters that JSON can hold.
    text = f"so {before} {after} so".encode(errors="replace").decode()
    found = sentencex.get_sentence_boundaries(language, text)
    return any(each["start_index"] == len(before) + 4 for each in found)


def _thai_starts(text: str, starts: list[int]) -> Iterator[int]:
    """Thai has no full stop. A space ends a sentence if it has a long stretch on each side."""
    for start, stop in zip(starts, [*starts[1:], len(text)], strict=True):
        for space in _THAI_SPACE.finditer(text, start, stop):
            if space.start() - start >= _SHORTEST_THAI:
                yield (start := space.end())
