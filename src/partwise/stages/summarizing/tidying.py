"""A sentence as a person would write it down: without notes, fillers, stutters and stray spaces.

Dropping a real word is worse than keeping a filler, so each rule wants evidence, and most are for
English alone: "er" and "um" are words in German, and "nous nous" is no stutter in French.
"""

import re
from itertools import pairwise

from partwise.data.prose import words_of
from partwise.features.frequencies import RAREST, frequencies

BREAK = "..."

# A transcriber's mark for a speaker who breaks off, or for words that could not be made out.
_BREAK_MARK = re.compile(
    r"\{(?:disfmarker|gap)\}|[\[(<](?:inaudible|unintelligible|indistinct|crosstalk|unk"
    r"|unverständlich)\b[\d :.]*[\])>]",
    re.IGNORECASE,
)
# Other brackets hold an editor's words, or the speaker's own.
_NOTE = re.compile(
    r"\{[a-z_]{1,30}\}|♪|^>>|[\[(<*](?:\w+ )?(?:laugh\w*|chuckl\w+|giggl\w+|cough\w*|sigh(?:s|ing)?"
    r"|throat|applause|cheer(?:s|ing)|music(?: playing)?|noise|silence|pause|blank_audio|lacht"
    r"|lachen|gelächter|musik|beifall|applaus|rires?|musique|risas?|risos|música|aplausos|смех"
    r"|музыка|笑)[\])>*]",
    re.IGNORECASE,
)
_ANY_FILLER = r"u+h+m*|h+m+|m+-?hm+|mmm+|uh-huh|ä+h+m*|öhm?|euh+|ehm+|э+м|ээ+|嗯|呃"
_FILLER = re.compile(_ANY_FILLER)
_ENGLISH_FILLER = re.compile(rf"{_ANY_FILLER}|u+m+|erm?|mm|mm-mm|ah+|eh|huh|ooh")
_UNSPACED_FILLER = re.compile(r"(?:^|(?<=[\uff0c。]))[嗯呃]+[\uff0c、]")
_SUBJECT = r"(?:i|we|you|they|he|she|it|that|this|there|the|an?|our|my|if|let's|what|how|for|in)\b"
# These only tie a remark to the one before. "No", "or" and "then" say more than that, and stay.
_OPENER = re.compile(
    r"(?:(?:okay|ok|'kay|alright|yeah?|yep|oh|anyway)\b(?: ?,)? (?!then\b)"
    r"|(?:(?:all )?right|well|so|and|but|now|like|i mean|you know|basically), "
    rf"|(?:well|i mean|all right|right(?= (?:so|we|i|and)\b)) (?={_SUBJECT}"
    r"|(?:so|and|well|yeah|okay|now|then|maybe|basically|first)\b)"
    r"|so (?!that (?:the|we|you|it|they|i|people)\b|(?:far|much|many|few|little|long|as|to|do|does"
    r"|did|is|are|am|was|were|have|has|can|will|would|should)\b|\w+\W*$)|and |but (?!for\b))(?=\S)",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r", (?:you know|i mean),(?= )|, like,(?= )|(?:(?<=\band)|(?<=\bbut)|(?<=\bso)) (?:you know"
    r"|i mean),"
    r"|, (?:you know|yeah|yep|so|okay|alright|right)(?=\.*$)",
    re.IGNORECASE,
)
_REPEAT = re.compile(r"(?<![\w'-])((?:[\w']+ ){0,4}?[\w']+)(?:(?:\.\.\.)? \1(?![\w-]))+", re.I)
# Across a comma most words can repeat with good reason: "if you like it, it stays".
_RESTART = re.compile(
    r"(?<![\w'-])((?:i|we|they|he|she|the|and|but|if|our|my)(?:'\w+)?|it's|that's|(?-i:a|an))"
    r"(?:, \1(?![\w-]))+",
    re.IGNORECASE,
)
_CUT_WORD = re.compile(r"(?<![\w'-])([^\W\d]{1,6})(?:-\1)*-( ?)(?=(\1[\w']*))", re.IGNORECASE)
_NUMBER = re.compile(
    r".*\d.*|oh|zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty",
    re.IGNORECASE,
)
_NUMBER_TAKER = re.compile(r"(?:cost|need|take|last|pay|spend|save)s?|took|paid|spent|around")
_MEANT_TWICE = re.compile(
    rf"had|that|very|really|much|many|far|long|no|so|bye|{_NUMBER.pattern}", re.IGNORECASE
)
# The speaker changed the article, or the subject's verb: "the a case", "it's it has".
_REPLACED = re.compile(
    r"(?<![\w'-])(?:(?:the|an|(?-i:a)) (?=(?-i:the|an?|our|my|your|their) )"
    r"|(i|we|they|it)'\w+ (?=\1\b))",
    re.IGNORECASE,
)
_TWO_LETTERS = frozenset(
    """
    ad am an as at be by cm do go he hi if in is it kg km me mm my no of oh ok on or so to tv
    up us we
    """.split()  # noqa: SIM905
)
_SPELLED = re.compile(r"\b(?:[A-Z]_)+(?=s?\b)")
_FALSE_START = re.compile(r"((?:[\w']+,? ){0,3}[\w']+)\.\.\. (?=\w)")
_NEGATION = re.compile(r"\b(?:no|not|never|if|unless)\b|n't", re.IGNORECASE)
_TOKENIZED = re.compile(r" [.?!]+$")
# On the Zipf scale: function words, and words too common to be the start of another one.
_FUNCTION_WORD, _COMMON_WORD = 6.0, 4.7


def respaced(text: str, language: str) -> str:
    """Without the spaces that a tokenizer puts around punctuation."""
    text = " ".join(text.split())
    marks = ".," if language == "fr" else ".,;:?!"
    if _TOKENIZED.search(text):
        text = re.sub(rf" (?=[{marks}]+(?: |$)|\)|n't\b|'s\b)|(?<=\() ", "", text)
    text = re.sub(r" (?=,(?: |$))", "", text)
    return re.sub(r",+(?=,|[.?!]$)|^(?:, ?)+", "", text)


def fluent(text: str, language: str, is_verbatim: bool) -> str:
    """The text without disfluencies. `BREAK` marks where the speaker broke off.

    A transcript that `is_verbatim` has the halves of words too, with nothing to mark them.
    """
    text = _UNSPACED_FILLER.sub("", _NOTE.sub(" ", _BREAK_MARK.sub(f" {BREAK} ", text)))
    text = _SPELLED.sub(lambda letters: letters[0].replace("_", ""), text)
    text = respaced(re.sub(r"\s+(?=\.+(?:\s|$))", "", text), language)
    is_english = language == "en" and _is_english(text)
    words = _without_fillers(text.split(), _ENGLISH_FILLER if is_english else _FILLER)
    text = " ".join(_without_half_words(words) if is_english and is_verbatim else words)
    text = re.sub(r"^(?:[,\s]|\.{2,}|\.(?!\w))+|,(?=\.)", "", re.sub(r"\.{3}[.,]+", BREAK, text))
    if is_english:
        text = _without_stutters(_ASIDE.sub("", _CUT_WORD.sub(_whole_word, text)))
        while found := _OPENER.match(text) or _false_start(text):
            text = text[found.end() :]
    return text


def _is_english(text: str) -> bool:
    """An English meeting may have a sentence in another language."""
    words = [word for word in words_of(text) if not _ENGLISH_FILLER.fullmatch(word)]
    common = sum(_zipf(word) >= _COMMON_WORD for word in words)
    return 3 * common >= len(words) or len(words) == 1


def _without_fillers(words: list[str], filler: re.Pattern[str]) -> list[str]:
    kept: list[str] = []
    for word, after in pairwise([*words, ""]):
        bare = word.rstrip(".,?!…")
        is_unit = bare in ("mm", "Ah") and bool(kept) and bool(_NUMBER.fullmatch(kept[-1]))
        # In capitals it is an abbreviation, such as ER.
        if is_unit or not filler.fullmatch(bare[:1].lower() + bare[1:]):
            kept.append(word)
        elif kept and (marks := word[len(bare) :]):
            last = kept[-1].rstrip(",")
            if marks != ",":
                kept[-1] = last if last.endswith((".", "?", "!")) else last + marks
            elif _is_filler_comma(last, after, filler is _ENGLISH_FILLER):
                kept[-1] = last
    return kept


def _is_filler_comma(word: str, after: str, is_english: bool) -> bool:
    """Whether a comma between these words can only be that of a filler."""
    if not is_english:
        return after[:1].isdigit() and word.isalpha() and word.islower()
    if _NUMBER.fullmatch(after.rstrip(".,?!")) and _NUMBER_TAKER.fullmatch(word):
        return True
    return _zipf(word) >= _FUNCTION_WORD and word.lower() not in ("no", "it", "that", "this", "you")


def _without_half_words(words: list[str]) -> list[str]:
    def is_half(word: str, before: str, later: list[str]) -> bool:
        if not word.isalpha() or word in ("a", "A", "I") or before[-1:].isdigit():
            return False
        if len(word) == 1:
            return word.islower() or not before
        if word.islower() and len(word) == 2:
            return word not in _TWO_LETTERS
        if _zipf(word) >= _COMMON_WORD:
            return False
        wholes = [each.lower().rstrip(".,?!") for each in later[: 2 if len(word) < 7 else 1]]
        return any(each.startswith(word.lower()) and each != word.lower() for each in wholes)

    return [
        word
        for at, word in enumerate(words)
        if not is_half(word, words[at - 1] if at else "", words[at + 1 : at + 3])
    ]


def _whole_word(cut: re.Match[str]) -> str:
    """ "w-we" and "bud- budget" are stutters, and "re-read" and "t-test" are not."""
    return "" if cut[2] or _zipf(cut[3].partition("'")[0]) >= _FUNCTION_WORD + 0.3 else cut[0]


def _without_stutters(text: str) -> str:
    def once(repeat: re.Match[str]) -> str:
        is_name = repeat[0].istitle() and _zipf(repeat[1]) < _FUNCTION_WORD
        is_meant = all(map(_MEANT_TWICE.fullmatch, repeat[1].split()))
        is_meant &= not re.fullmatch(r"\w+ty \w+", repeat[1])
        is_meant |= bool(re.fullmatch(r"(?!and)\w+ and|and (?:on|over|more|so on)", repeat[1]))
        return repeat[0] if is_name or is_meant else repeat[1]

    text = _REPLACED.sub("", _RESTART.sub(r"\1", text))
    # Removing one stutter can bring the halves of another together: "we we can we can".
    return _REPEAT.sub(once, _REPEAT.sub(once, text))


def _false_start(text: str) -> re.Match[str] | None:
    """A few function words that were broken off, before the sentence starts again."""
    found = _FALSE_START.match(text)
    if not found or _NEGATION.search(found[1]):
        return None
    restarts = re.match(_SUBJECT, text[found.end() :], re.IGNORECASE)
    return (
        found
        if restarts and min(map(_zipf, words_of(found[1])), default=0) >= _FUNCTION_WORD
        else None
    )


def _zipf(word: str) -> float:
    return frequencies("en").get(word.casefold(), RAREST)
