"""The weights of a summarizer that has not been trained, from which training starts."""

from partwise.stages.summarizing.quality import QualityModel

WEIGHTS = {
    "sentence": 0.0,
    "words": 0.0,
    "new word": 0.05,
    "written share of the budget": -4.0,
    "spoken words": -0.8,
    "early in its text": 0.2,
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
    "written content word": -0.15,
    "written content word, by share": 1.0,
    "written content word, by log count": 0.3,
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

# These are rounded from a logistic regression on 684 model-labelled sentences that summaries of the
# AMI training meetings held. Signs that were rare among them have weights set by judgement.
QUALITY = QualityModel(
    {
        "sentence": -2.4,
        "words": -0.2,
        "few words": -1.5,
        "content words": 0.4,
        "says little": -0.8,
        "keywords": 0.5,
        "decision": 0.8,
        "plan": 0.7,
        "amount": 0.4,
        "figure": 0.1,
        "opens with a dangling pronoun": -2.6,
        "has a dangling pronoun": -0.6,
        "opens with a connective": -1.8,
        "points outside": -0.7,
        "small talk": -5.0,
        "procedure": -1.6,
        "vague words": -1.1,
        "hedges": -0.2,
        "question": -1.6,
        "conditional": -0.2,
        "second person": -0.8,
        "conversational words": -0.2,
        "articles and prepositions": 0.1,
        "opens with its subject": 0.5,
        "opens with a determiner or we": 0.8,
        "topic first": -0.4,
        "one of a list": -1.2,
        "verb comes late": -1.4,
        "commas": -0.1,
        "no verb": -2.6,
        "no subject": -2.0,
        "no main clause": -2.5,
        "starts midway": -2.5,
        "unfinished": -3.0,
        "breaks off": -2.2,
        "garbled": -1.1,
        "repeats itself": -0.4,
        "starts a word again": -0.5,
        "halves of words": -0.4,
        "hesitant": -0.7,
    },
    spoken=3.0,
    written=1.2,
    decision=2.0,
    amount=1.0,
)
