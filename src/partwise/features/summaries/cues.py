"""Words which show that a sentence depends on another, is small talk, or reports a decision.

English has all the cues, six more languages have the main ones, and the rest only numbers.
"""

import re
from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from partwise.runtime.arrays import Array


class CueWords(NamedTuple):
    """Patterns of whole words, in lower case. The first two count only where a sentence starts."""

    pronouns: str = ""
    connectives: str = ""
    small_talk: str = ""
    decisions: str = ""
    first_person: str = ""
    settled: str = ""
    plans: str = ""
    vague: str = ""
    hedges: str = ""
    procedure: str = ""
    pointing: str = ""


_CUES = {
    "en": CueWords(
        connectives=r"'?cause|because|but|and|or|nor|which|whereas|also|then(?! (?:we|let's)\b)"
        r"|plus|otherwise|though|however|instead|therefore|thus|besides|still|yet|again|either"
        r"|neither|like|so that|yes|yeah|nope|(?:the )?same|the (?:other|latter|former)|another"
        r"|such|both|not"
        r"|for (?:example|instance)|in (?:fact|addition|other words|that case)|even so|as well|too"
        r"|secondly|thirdly|although|except|especially|particularly|at least|along with|right"
        r"|no(?! one)|so",
        small_talk=r"thanks?(?! to)|hello|hi(?!-)|hey|bye|goodbye|^welcome|you're welcome"
        r"|good (?:morning|afternoon|evening|luck)"
        r"|sorry|excuse me|cheers|hope (?:this|that|you)|how are you|how was your"
        r"|(?:nice|good|great|lovely|your) (?:weekend|holiday|vacation)|see you|never mind"
        r"|(?:hear|see) (?:me|my screen)|on mute|you're muted|(?:next|previous|this|my) slide"
        r"|(?:one|a|just a) (?:sec|second|moment)(?=[.,!])|hang on|hold on|go ahead"
        r"|any(?:thing)? (?:other )?(?:questions|else)|(?:this|my|other) reviews?|the reviews"
        r"|let me (?:see|just|start|say|tell)|get started|that's (?:all|it)|just kidding",
        decisions=r"decid(?:e|ed|ing)|decisions?|agreed|we (?:all )?agree|conclu(?:ded?|sions?)"
        r"|(?:go|going|went|stick|sticking) (?:with|for)|(?:settled?|opt|opted) (?:on|for)|chosen?"
        r"|approved?|rejected|voted|resolved|postponed?|cancell?ed|deadline|action items?"
        r"|next steps?|our (?:goal|aim|target|priority)|(?:by|until|before) (?:next \w+|tomorrow"
        r"|(?:mon|tues|wednes|thurs|fri)day|the end of)",
        first_person=r"i|my|me",
        settled=r"(?<!not )(?<!n't )(?:decided|agreed|approved|resolved|voted) (?:not )?\w+ \w+"
        r"|we(?: all| hereby)? agree (?:to|on|that)|^then (?:we'll|we will|let's)(?! have)"
        r"|we(?:'ll|'re|'ve| will| are| have)? (?:go|going|gone|went|stick|settled?) (?:with|for)",
        plans=r"we(?:'ll| will| won't| shall| should| must| need| have to| want)"
        r"|we(?:'re| are) go(?:nna|ing to)|(?:i|you)(?:'ll| will)|let's|ha(?:s|ve) to be|needs? to"
        r"|should|must",
        vague=r"things?|stuff|something|whatever|somehow|here|(?:over|in|on|up|down) there"
        r"|like (?:this|that)|(?:this|that|other|which|the \w+) ones?|(?:kind|sort) of|et cetera"
        r"|blah|you know|i mean",
        hedges=r"maybe|perhaps|might|probably|i guess|i suppose|i don't know|dunno|not sure",
        procedure=r"slides?|presentations?|powerpoint|whiteboard|folder|agenda|the minutes"
        r"|(?:move|moving|go|going) on to|move on|(?:next|last|first) (?:point|question|item|one)"
        r"|(?:i|we)(?:'ll| will|(?:'m| am|'re| are) (?:gonna|going to)) (?:\w+ ){0,2}(?:talk"
        r"|present|show|tell|explain|start|go (?:through|over)|look(?:ing)? at)"
        r"|(?:you can|as you) see|i(?:'ll| will|(?:'m| am) (?:gonna|going to))"
        r"|(?:next|of the) meeting|minutes (?:left|to go)|(?:have|got) (?:\w+ ){1,3}minutes"
        r"|introduce (?:\w+sel(?:f|ves)|you)|my name|(?:my|your|their|his|her|our) favou?rite"
        r"|we (?:can|will|'ll) talk|let's (?:talk|begin|start)",
        pointing=r"(?:this|these|those|(?:in|on|of|for|with|to|at|about|from|like) that)"
        r"(?! (?:meeting|project|morning|afternoon|week|month|quarter|year|time|days|who)\b)"
        r"|he|she|him|his|her|it|them|the (?:other|same|rest)|as well|also|either|instead"
        r"|too(?=\W*$)",
    ),
    "de": CueWords(
        r"er|sie|es(?! gibt)|ihn|ihm|ihre?[mnrs]?|seine?[mnrs]?|dies|das (?:ist|war|hat|kann|wäre"
        r"|wird|sind|geht|klingt|macht|stimmt)|da(?:mit|für|von|zu|bei|rauf|ran|durch|nach)",
        r"aber|und|oder|denn|weil|auch|außerdem|deshalb|daher|trotzdem|dennoch|dann|sonst|ja|nein",
        r"danke|vielen dank|hallo|tschüss|guten (?:morgen|tag|abend)|entschuldigung|willkommen"
        r"|schönes wochenende|ich hoffe|wie geht|wie war|hört ihr mich|bis (?:dann|später|bald)",
        r"beschl[ou]ss\w*|beschließen|entschied\w*|entscheid\w+|vereinbar\w+|geeinigt|frist",
        r"ich|mein\w*|mir|mich",
    ),
    "es": CueWords(
        r"él|ella|ell[oa]s|es[ot]o?|sus?",
        r"pero|y|o|porque|también|además|entonces|sin embargo|por eso|sí",
        r"gracias|hola|adiós|buen[oa]s (?:días|tardes|noches)|perdón|bienvenid\w+|espero que",
        r"decid\w+|decisión|acord(?:amos|ado|ó|aron)|aprob\w+|plazo",
        r"yo|mis?|me",
    ),
    "fr": CueWords(
        r"il(?! y a| faut)|ils|elles?|ça|cela|ceci|c'(?:est|était)|son|sa|ses|leurs?",
        r"mais|et|ou|car|parce|aussi|puis|donc|cependant|pourtant|sinon|oui|non",
        r"merci|bonjour|bonsoir|salut|au revoir|désolée?|pardon|bienvenue|j'espère",
        r"décid\w+|décision|convenu|approuv\w+|voté|échéance|date limite",
        r"je|j|mon|ma|mes|moi",
    ),
    "it": CueWords(
        r"lui|lei|loro|ess[oaie]|ciò|quest[oa] è",
        r"ma|e|o|perché|anche|inoltre|poi|quindi|però|tuttavia|sì",
        r"grazie|ciao|buongiorno|buonasera|arrivederci|scusa\w*|benvenut\w|spero",
        r"decis\w+|decid\w+|concordat\w|approvat\w|scadenza",
        r"io|mi[oae]?|miei",
    ),
    "nl": CueWords(
        r"hij|zij|ze|hun|haar|(?:het|dat|dit|die) (?:is|was|zijn|heeft|kan)|daar\w+",
        r"maar|en|of|want|omdat|ook|dan|dus|toch|bovendien|ja|nee",
        r"bedankt|dank (?:je|u)|hallo|hoi|doei|goedemorgen|goedemiddag|sorry|welkom|ik hoop",
        r"beslo+t\w*|besluit\w*|beslis\w+|afgesproken|goedgekeurd|deadline",
        r"ik|mijn|mij|me",
    ),
    "pt": CueWords(
        r"el[ea]s?|is[st]o|seus?|suas?",
        r"mas|e|ou|porque|também|além disso|então|porém|no entanto|por isso|sim",
        r"obrigad[oa]|olá|oi|tchau|bom dia|boa (?:tarde|noite)|desculp\w+|espero que",
        r"decid\w+|decisão|combinado|aprov(?:ou|ad[oa]|amos)|prazo",
        r"eu|meus?|minhas?|me",
    ),
}
# "This" and "that" are pronouns unless a noun or a clause follows, and "it" unless it is a dummy.
_ENGLISH_PRONOUN = re.compile(
    r"\b(?:they|them|their|he|she|him|his|her|these|those"
    r"|its?(?!(?:'s| is| was| would be| seems?| takes?) (?:\w+ ){0,2}(?:to|that)\b)"
    r"|th(?:is|at)(?='|[.,?!]|$| (?:\w+ly|also|just|is|was|will|would|could|can|should|might|has"
    r"|does|did|means"
    r"|makes|sounds|seems|gives|one|way|in|on|to|for|with|as|out|up|because)(?:n't)?\b))\b"
)
# The start of a noun phrase, or a name, to which a later pronoun can refer.
_ENGLISH_NOUN = re.compile(
    r"\b(?i:the|an?|my|our|your|this|some) (?!lot|bit|little|thing|way|one|same|is\b|was\b)\w\w"
    r"|\w [A-Z]\w|^(?!Always|Sometimes|Perhaps|Unless|Besides|Thanks)[A-Z]\w{3,}s\b"
)
_NUMBER = (
    r"\d[\d.,]{0,20}|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fifty|twenty|forty"
    r"|(?:thir|four|fif|six|seven|eigh|nine)t(?:een|y)|hundred|thousand|million|billion"
)
_DIGITS, _ENGLISH_NUMBER = re.compile(r"\d"), re.compile(rf"\b(?:{_NUMBER})\b")
_AMOUNT = re.compile(
    r"[$€£¥₹] ?\d|\d ?[%$€£¥₹元円]"
    rf"|\b(?:{_NUMBER}) (?:euros?|dollars?|pounds|cents?|per ?cent|prozent|million|billion|thousand"
    r"|hours|days|weeks|months|years)\b"
)
_OPENING_WORDS = 2


def match_at_start(texts: Sequence[str], pattern: re.Pattern[str]) -> Array:
    return np.array([bool(pattern.match(text)) for text in texts])


def match_counts(texts: Sequence[str], pattern: re.Pattern[str]) -> Array:
    return np.array([len(pattern.findall(text)) for text in texts])


def cue_features(texts: Sequence[str], language: str) -> dict[str, Array]:
    lowered, cues = [text.lower() for text in texts], _patterns(language)
    opens_with, count = partial(match_at_start, lowered), partial(match_counts, lowered)

    def has(pattern: re.Pattern[str]) -> Array:
        return np.array([bool(pattern.search(text)) for text in lowered])

    if language == "en":
        before = np.array(list(map(_words_before_dangling_pronoun, texts)))
        opening, later = (before >= 0) & (before <= _OPENING_WORDS), before > _OPENING_WORDS
    else:
        opening, later = opens_with(cues["pronouns"]), np.zeros(len(texts), np.bool_)
    return {
        "opens with a dangling pronoun": opening,
        "has a dangling pronoun": later,
        "opens with a connective": opens_with(cues["connectives"]),
        "small talk": has(cues["small_talk"]),
        "decision": has(cues["decisions"]),
        "settles something": has(cues["settled"] if language == "en" else cues["decisions"]),
        "plan": has(cues["plans"]),
        "first person": has(cues["first_person"]),
        "vague words": count(cues["vague"]),
        "hedges": count(cues["hedges"]),
        "procedure": has(cues["procedure"]),
        "points outside": count(cues["pointing"]),
        "figure": has(_ENGLISH_NUMBER if language == "en" else _DIGITS),
        "amount": has(_AMOUNT),
    }


@cache
def _patterns(language: str) -> dict[str, re.Pattern[str]]:
    cues = _CUES.get(language, CueWords())._asdict()
    return {name: re.compile(rf"\b(?:{words or '(?!)'})\b") for name, words in cues.items()}


def _words_before_dangling_pronoun(text: str) -> int:
    """−1 if the sentence has no pronoun, or something before it to which it can refer."""
    pronoun = _ENGLISH_PRONOUN.search(text.lower())
    if not pronoun or _ENGLISH_NOUN.search(text, 0, pronoun.start()):
        return -1
    return text.count(" ", 0, pronoun.start())
