"""The weights of a summarizer that has not been trained, from which training starts."""

from partwise.stages.summarizing.quality import QualityModel

WEIGHTS = {
    "sentence": 0.0,
    "words": 0.0,
    "new word": 0.05,
    "written share of the budget": -3.6,
    "spoken words": -0.8,
    "early in its text": 0.3,
    "early in the talk": 0.0,
    "late in the talk": 0.0,
    "fillers and notes": -0.5,
    "aside": -1.0,
    "scrap": -1.0,
    "new long word, by room": 0.6,
    "question": -0.3,
    "answer": 0.05,
    "question with its answer": 0.3,
    "opens a turn": 0.0,
    "speaker's share": 0.0,
    "same speaker again": -0.3,
    "matches the query": 4.0,
    "term near the query": 1.0,
    "term of asides": -1.5,
    "written in the first person": -0.25,
    "conversational words": 0.0,
    "articles and prepositions": 0.0,
    **{
        f"{medium} {size} {kind}, by {measure}": 0.0
        for medium in ("written", "spoken")
        for size in ("short", "long")
        for kind in ("word", "pair")
        for measure in ("share", "root share", "log count")
    },
    **{
        f"{medium} {kind}{measure}": 0.0
        for medium in ("written", "spoken")
        for kind in ("content word", "content pair", "phrase")
        for measure in ("", ", by share", ", by log count")
    },
} | {
    "written content word": -0.05,
    "written content word, by share": 1.0,
    "written content pair, by share": -0.25,
    "written phrase, by share": 0.25,
    "written long word, by share": 0.25,
    "written short word, by share": 0.5,
    "written long pair, by share": 1.0,
    "written short pair, by share": 0.25,
    "spoken long word, by log count": 1.0,
    "spoken short word, by log count": 0.25,
    "spoken long pair, by log count": 1.0,
    "spoken short pair, by log count": 0.5,
}

# These are rounded from a logistic regression on 695 model-labelled sentences of the AMI training
# and development meetings. Signs that were rare among them have weights set by judgement.
QUALITY = QualityModel(
    {
        "sentence": -3.0,
        "words": -0.6,
        "few words": -1.6,
        "content words": 0.58,
        "says little": -0.7,
        "keywords": 0.65,
        "decision": 1.2,
        "plan": 0.8,
        "amount": 0.7,
        "figure": 0.1,
        "opens with a dangling pronoun": -2.6,
        "has a dangling pronoun": -0.5,
        "opens with a connective": -2.0,
        "points outside": -0.6,
        "small talk": -2.5,
        "procedure": -2.1,
        "vague words": -0.9,
        "hedges": -0.15,
        "question": -1.3,
        "conditional": -0.5,
        "second person": -1.0,
        "conversational words": -0.1,
        "articles and prepositions": 0.13,
        "opens with its subject": 0.7,
        "verb comes late": -1.2,
        "commas": -0.15,
        "no verb": -2.5,
        "no subject": -2.0,
        "no main clause": -2.5,
        "starts midway": -2.5,
        "unfinished": -3.0,
        "breaks off": -2.0,
        "garbled": -1.1,
        "repeats itself": -0.5,
        "halves of words": -0.6,
        "hesitant": -0.5,
    },
    spoken=3.0,
    written=0.8,
)
