"""What a line end means: a new list item or heading, a wrapped word, or just a space."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, chain, pairwise

import regex

# Zero-width spaces and marks of direction. The joiners U+200C and U+200D belong to words.
INVISIBLE = (
    "\u061c\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069\ufeff"
)
SENTENCE_END = regex.compile(r"\p{STerm}(?![\p{Latin}\d])")
_HIDDEN = re.compile(f"[{INVISIBLE}]")
# A dash or a number may also start a line of wrapped prose. A bullet does not.
_MARKER = regex.compile(
    r"\s*+(?:(?P<bullet>[•◦▪▫■□●○◆►▶‣\u2043➢➤✓✔☐☑・\uf0b7])|(?P<dash>[-*+·\u2013—])\s"
    r"|[(\[\uff08]?(?P<number>\d{1,3}(?:\.\d{1,2})*|\p{Ll}|[A-Z](?=\))|[ivx]{2,4}|[IVX]{1,4})"
    r"(?:[.)\]]\s|[、\uff09]))"
)
_MARKED_HEADING = re.compile(r"#{1,6} |\s*([-=*_~])\1{2,}$")
_CLOSED = regex.compile(r"""(?r)[\p{STerm}:;\uff1a]["'\p{Pi}\p{Pf}\p{Pe}]*""")
_UNFINISHED = regex.compile(
    r"(?r)[,;\u060c、\uff0c\xad\p{Pd}\p{Ps}]"
    r"|\b(?:an?|the|of|to|by|at|for|from|with|and|or|that|is|was|de|la|der|die|und)"
)
# A line that leaves this much of the width unused was ended on purpose.
_SLACK, _LONGEST_HEADING = 0.3, 80
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|[^\s\p{Han}\p{Hiragana}\p{Katakana}]+")
_SURE_STOP = regex.compile(
    r"(?:[\p{STerm}:](?<=\p{Armenian}.|[^\0-~]|[!?])|\.(?<!\b(?:\p{Lu}\p{Ll}{0,2}|\p{L}|\d\d?)\.))"
    r"(?![a-z\d])"
)
# Text of more words without a sentence end is taken for a list, and is cut at its line ends.
# The second limit applies if a full stop does follow.
_RUN_ON, _RUN_ON_WITH_STOP = 100, 300

_WRAP = regex.compile(
    r"[-\u2010\xad](?<=(?P<left>[\p{L}\p{M}\d]{1,40}).)(?P<gap>[^\S\n]*+\n[^\S\n]*+)"
    r"(?=(?P<right>[\p{L}\p{M}\d]++)(?P<after>[-\u2010]\w|\.?\s++(?:\w++-)?|))"
)
_COMPOUND = re.compile(r"\w++(?:[-\xad]\s*+\w++)*+")
_FIRST_PARTS = re.compile(
    "well|self|non|half|all|ill|quasi|pseudo|cross|high|low|long|short|full"
    "|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
)
_SECOND_PARTS = re.compile(
    "based|known|called|related|owned|sized|friendly|oriented|driven|specific|consuming|old|term"
    "|ils?|elles?|moi|mêmes?"
)
_ENDINGS = re.compile("e[dnrs]|ers|est|ing|ish|ly|ness|less|y|ow.*|eg.*|us.*|way.*|lights?|age")
_LINKS = re.compile("a|and|by|de|en|for|in|of|on|the|to|year")  # As in "state-of-the-art".
# These are words too, but seldom stand before a real hyphen.
_JOINING_PARTS = re.compile("some|every|with|over|under|there|where|what|when|them|your|through")
_PREFIXES = re.compile("pre|post|pro|anti|sub|inter|intra|over|under|micro|macro|short|long|in")
# The short conjunctions are also the last syllables of many words, so they need more evidence.
_CONJUNCTIONS = re.compile("and|und|oder|bzw|sowie|och|eller|og|sekä")
_SHORT_CONJUNCTIONS = re.compile("or|to|bis|en|of|ja|tai|et|ou|[eiouyи]")


def visible(text: str) -> str:
    """Without invisible characters and soft hyphens."""
    return text if text.isprintable() else _HIDDEN.sub("", text).replace("\xad", "")


def layout_starts(paragraph: str) -> list[int]:
    """The offsets of the lines that start a list item, a heading, or what follows those."""
    if "\n" not in paragraph:
        return [0]
    lines = paragraph.split("\n")
    offsets = [0, *accumulate(len(line) + 1 for line in lines)]
    if not paragraph.isascii():
        lines = _HIDDEN.sub("", paragraph).split("\n")
    lines = [line.rstrip() for line in lines]
    firsts = [0, *_marked_lines(lines), len(lines)]
    starts = {at for first, stop in pairwise(firsts) for at in _run_on_lines(lines, first, stop)}
    return [offsets[at] for at in sorted(starts.union(firsts[:-1]))]


def _marked_lines(lines: list[str]) -> Iterator[int]:
    markers = [*map(_MARKER.match, lines), None]
    in_list, first = bool(markers[0]), 0
    for at, (above, line) in enumerate(pairwise(lines), 1):
        if marker := markers[at]:
            below = markers[at + 1]
            is_new = bool(
                in_list
                or marker["bullet"]
                or (below and below.lastgroup == marker.lastgroup and _may_count(marker))
                or _CLOSED.match(above)
                or _MARKED_HEADING.match(above)
                or _is_short(lines, at)
                or (at == 1 and marker["number"] == "1" and any(markers[2:]))
            )
            in_list = is_new
        elif _MARKED_HEADING.match(above) or line.startswith(("# ", "## ", "### ")):
            is_new, in_list = True, False
        elif line.lstrip()[:1].islower():
            continue
        elif in_list:
            is_new = not line[:1].isspace() and _is_short(lines, at, first)
            in_list = not is_new
        else:
            is_new = (
                len(above) <= _LONGEST_HEADING
                and _is_short(lines, at)
                and (above.endswith(":") or not _CLOSED.match(above))
                and bool(first == at - 1 or _CLOSED.match(lines[at - 2]))
            )
        if is_new:
            first = at
            yield at


def _may_count(marker: regex.Match[str]) -> bool:
    """Whether a list could begin with this marker."""
    return marker["number"] in (None, "1", "a", "A", "i", "I")


def _is_short(lines: list[str], at: int, item: int | None = None) -> bool:
    """Whether the line before `at` ends although the next word would have fitted on it.

    `item` is the first line of the current list item, if there is one.
    """
    above, word = lines[at - 1], _WORD.search(lines[at])
    width = max(map(len, lines[max(0, at - 2) : at + 2]))
    if item == at - 1:
        width = max(width, _LONGEST_HEADING * 3 // 5)  # Lists are seldom wrapped more narrowly.
    is_short = len(above) + len(word[0] if word else "") < (1 - _SLACK) * width
    return is_short and not _UNFINISHED.match(above)


def _run_on_lines(lines: list[str], first: int, stop: int) -> Iterator[int]:
    text = "\n".join(lines[first:stop])
    if stop - first < 2 or (text.isascii() and len(text.split()) <= _RUN_ON):
        return
    ends = [found.end() for found in _SURE_STOP.finditer(text)]
    for number, (start, end) in enumerate(pairwise([0, *ends, len(text)])):
        most = _RUN_ON_WITH_STOP if number < len(ends) else _RUN_ON
        count = text.count("\n", start, end)
        if count and end - start > most and _word_count(text[start:end]) > most:
            yield from range(first + 1, first + count + 1)
        first += count


def _word_count(text: str) -> int:
    return len(text.split() if text.isascii() else _WORD.findall(text))


def wrapped_hyphens(text: str, knows: Callable[[str], bool] | None = None) -> list[tuple[int, int]]:
    """The spans to delete so that words wrapped at a hyphen are whole. A real hyphen stays.

    `knows` tells words of the language, as evidence beside that of the text itself.
    """
    wraps = list(_WRAP.finditer(text))
    # Compounds count whole, so the halves of a wrapped word are no evidence for themselves.
    seen = Counter(_COMPOUND.findall(text.lower().replace("\u2010", "-")) if wraps else ())
    spans = []
    for wrap in wraps:
        left, right = wrap["left"].lower(), wrap["right"].lower()
        joined, hyphenated = seen[left + right], seen[f"{left}-{right}"]
        if knows and not (joined or hyphenated):
            joined, hyphenated = knows(left + right), knows(f"{left}-{right}")
        if wrap[0][0] == "\xad" or joined > hyphenated:
            spans.append(wrap.span())
        elif hyphenated or not _is_suspended(left, wrap["right"], wrap["after"]):
            spans.append(wrap.span("gap" if hyphenated or _is_real(wrap, seen, knows) else 0))
    return spans


def masked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """Overwrite the spans with byte-order marks, which marks them as deleted and keeps offsets."""
    edges = [0, *chain.from_iterable(spans), len(text)]
    return "".join(
        "\ufeff" * (stop - start) if number % 2 else text[start:stop]
        for number, (start, stop) in enumerate(pairwise(edges))
    )


def _is_suspended(left: str, right: str, after: str) -> bool:
    """Whether this is a suspended hyphen, as in "pre- and post-war"."""
    if not after[-1:].isspace() and not after.endswith("-"):
        return False
    if _SHORT_CONJUNCTIONS.fullmatch(right):
        return left + right != "into" and bool(after.endswith("-") or _PREFIXES.fullmatch(left))
    return bool(_CONJUNCTIONS.fullmatch(right))


def _is_real(
    wrap: regex.Match[str], seen: Counter[str], knows: Callable[[str], bool] | None
) -> bool:
    """Whether a hyphen at a line end belongs to the word, as in "well-known"."""
    left, right, start = wrap["left"], wrap["right"], wrap.start("left")
    # Digits, a change of case, and scripts without case, in which words are seldom divided.
    if not ((left[-1].islower() and right[0].islower()) or (left + right).isupper()):
        return True
    left, right = left.lower(), right.lower()
    if len(left) == 1 or left[-1].isdigit() or right[0].isdigit():
        return True
    if _ENDINGS.fullmatch(right) or _JOINING_PARTS.fullmatch(left):
        return False
    return bool(
        _FIRST_PARTS.fullmatch(left)
        or _SECOND_PARTS.fullmatch(right)
        or (wrap.string[start - 1 : start] == "-" and _LINKS.fullmatch(left))
        or (wrap["after"].startswith("-") and _LINKS.fullmatch(right))
        or (min(len(left), len(right)) > 3 and seen[left] and seen[right])
        or (knows and len(left) > 2 and knows(left) and knows(right))
    )
