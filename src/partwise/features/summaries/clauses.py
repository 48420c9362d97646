"""Whether an English sentence is complete, judged from its function words alone.

A parser would judge better, but a summary must need no model and take a fraction of a second.
"""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np

from partwise.features.summaries.cues import match_at_start, match_counts
from partwise.runtime.arrays import Array

_AUXILIARY = (
    r"(?:am|is|are|was|were|has|have|had|does|do|did|will|would|can|could|shall|should|may|might"
    r"|must)(?:n't)?|won't|can't|cannot"
)
_SUBJECT, _ARTICLE = r"i|we|you|they|he|she", r"the|an?|our|my|your|their"
_PREPOSITION = r"of|for|with|without|from|in|on|at|by|to|into|about|as|between|than"
_VERB = (
    r"\w{2,}ed|(?:need|want|think|say|like|love|hate|prefer|find|use|look|feel|seem|make|take|get"
    r"|give|come|keep|mean|work|cost|last|run|show|fit|help|stay|start|open|agree|include)s?|go"
    r"|goes|said|thought|found|felt|made|took|got|gave|came|went|kept|meant|ran|told|chose|fell"
    r"|rose|grew|won|lost|left|broke|bought|sold|paid|spent|saw|sent|began|became|brought"
)
# What only a clause has: an auxiliary, a subject with its verb, or a verb that is not infinitive.
_FINITE = re.compile(
    rf"\b(?:(?:{_SUBJECT}|it)(?:'\w+| \w+)(?: (?:{_AUXILIARY}))?|\w+'(?:s|re|ll)"
    rf"|(?<!\bto )(?:{_AUXILIARY})"
    rf"|(?<!\bto )(?<!\bthe )(?<!\ba )(?<!\bbe )(?<=\w )(?!like)(?:{_VERB})"
    rf"|(?<=\w )\w{{2,}}[^s\W]s(?= (?:{_ARTICLE}|me|us|\d+|\w+ly|well|very|too|on|in|at"
    r"|after)\b))\b"
)
_RELATIVE = re.compile(r"(?<=\w),? (?:which|who|where|because|'cause)\b")
_ADVERBS = r"(?:(?:\w+ly|maybe|perhaps|just|now|so|well|even|then|at least|of course),? )*"
_SUBORDINATE = re.compile(
    rf"{_ADVERBS}(?:if|when|whether|although|unless|since|while|whilst|until|once|except|what|how"
    r"|where|why|as (?:long|far|soon) as)\b"
)
_NO_SUBJECT = re.compile(
    rf"{_ADVERBS}(?:{_AUXILIARY}|be|been|gonna|got|to|of|than"
    rf"|(?!speed|red)\w\w+ed (?:{_PREPOSITION}|around|{_ARTICLE})|make|put|get|take|go|look|see"
    r"|say|try|think|keep|give|use|looks|sounds|seems|depends|means)\b(?!,)"
)
_PLAIN_START = re.compile(
    rf"(?:i think |maybe )?(?!(?:{_PREPOSITION}|{_AUXILIARY}|i|you|he|she|they|it|that|this|these"
    r"|those|there|here|then|now|if|when|what|how|why|let|just|maybe|like|first|second|next|after"
    r"|before|also|or|because|no|not|well|\w+ing|\w+ly)\b)(?![\w' -]{1,20},)"
)
_DETERMINED_START = re.compile(
    r"(?:i think |maybe )?(?:the|our|an?|we|people|\w+ \w* ?per ?cent)\b"
)
# "The case, we've gone for rubber": a topic is named, and the sentence starts after it.
_TOPIC_FIRST = re.compile(
    rf"(?!(?:{_PREPOSITION}|i|we|if|when|after|before|according|today|then|now|first|last|next"
    r"|maybe|perhaps|\w+ly)\b)(?:[\w-]+,? ){1,4}(?:i|we|it|they|that's|let's)\b"
)
_ONE_OF_A_LIST = re.compile(
    r"(?:for )?(?:the )?(?:first|second|third|fourth|last|next)(?:'s|,| (?:one|is|thing|point"
    r"|part)\b)|one is\b|after that\b"
)
_PRONOUN = re.compile(rf"\b(?:{_SUBJECT}|it)\b")
_LATEST_VERB = 7
_SECOND_PERSON = re.compile(r"\byou")
# A speaker who starts again leaves words side by side that no grammar allows.
_GARBLED = re.compile(
    rf"\b(?:(?:{_ARTICLE}),? (?:{_ARTICLE}|{_SUBJECT}|it|{_PREPOSITION}|and|but|so|or|that|this|is"
    r"|are|was|like|what|there|if|well|yeah)"
    rf"|(?:i|we|they|he|she)(?:'\w+)?,? (?:{_SUBJECT}|it|there|and|but|so|if|what)"
    rf"|(?:i|we|they|he|she),? (?:{_ARTICLE}|{_PREPOSITION}|this|that)"
    rf"|(?:it|that|there)'s,? (?:{_SUBJECT}|it|there|that's|is|was)"
    r"|(?:of|for|with|from|at|into),? (?:of|for|with|from|at|i|we|they|is|are)"
    r"|(?:is|are|was|'ve|be) (?:is|are|was|will|can)|(?:and|but|or) (?:and|but|or)"
    r"|(?:have|has|is|are) (?:should|would|will|must)|you know|i mean|, (?:well|like|so)"
    r"|(?:were|has) (?:was|is)|is has|a [aeio]\w+(?<! one)|yeah|okay|oh|nah)\b(?!-)"
    rf"|\b(?:{_ARTICLE}|and|but|or|because|if|i|we|they)\W*$"
)
_REPEATED = re.compile(r"\b([\w']+),? \1\b|\b(\w+ \w+)\b,?(?: [\w']+,?){0,2} \2")
_WORD_AGAIN = re.compile(r"\b(\w{4})\w*,?(?: [\w']+,?){0,2} \1")
# The first pattern is typical of speech, and the second of written minutes.
_PERSONAL = re.compile(r"\b(?:i|you|your|my|me|it|that's|just|so|think|really|like|there)\b")
_NOMINAL = re.compile(r"\b(?:the|of|and|an?|on|with|for)\b")


def clause_features(texts: Sequence[str], is_question: Array) -> dict[str, Array]:
    """The sentences must be in lower case."""
    count = partial(match_counts, texts)

    def opens_with(pattern: re.Pattern[str]) -> Array:
        return np.asarray(match_at_start(texts, pattern) & ~is_question)

    main = np.array([bool(_FINITE.search(_RELATIVE.split(text, 1)[0])) for text in texts])
    return {
        "no verb": ~main,
        "no subject": opens_with(_NO_SUBJECT),
        "no main clause": opens_with(_SUBORDINATE) & (count(_FINITE) < 2),
        "opens with its subject": opens_with(_PLAIN_START),
        "opens with a determiner or we": opens_with(_DETERMINED_START),
        "topic first": opens_with(_TOPIC_FIRST) & np.array(list(map(_has_no_verb_first, texts))),
        "one of a list": opens_with(_ONE_OF_A_LIST),
        "starts a word again": count(_WORD_AGAIN),
        "verb comes late": np.array(list(map(_words_before_verb, texts))) > _LATEST_VERB,
        "commas": np.array([text.count(", ") for text in texts]),
        "second person": count(_SECOND_PERSON),
        "conditional": opens_with(_SUBORDINATE),
        "garbled": count(_GARBLED),
        "repeats itself": count(_REPEATED),
        "conversational words": count(_PERSONAL),
        "articles and prepositions": count(_NOMINAL),
    }


def _has_no_verb_first(text: str) -> bool:
    subject = _PRONOUN.search(text)
    return not subject or not _FINITE.search(text, 0, subject.start())


def _words_before_verb(text: str) -> int:
    verb = _FINITE.search(text)
    return text.count(" ", 0, verb.start() if verb else len(text))
