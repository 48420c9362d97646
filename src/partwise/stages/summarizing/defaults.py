"""The weights of a summarizer that has not been trained, from which training starts."""

WEIGHTS = {
    "sentence": 0.0,
    "words": 0.0,
    "new word": 0.05,
    "written share of the budget": -3.3,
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
    **{
        f"{medium} {size} {kind}, by {measure}": 0.0
        for medium in ("written", "spoken")
        for size in ("short", "long")
        for kind in ("word", "pair")
        for measure in ("share", "root share", "log count")
    },
} | {
    "written long word, by share": 1.0,
    "written short word, by share": 0.5,
    "written long pair, by share": 1.0,
    "written short pair, by share": 0.25,
    "spoken long word, by log count": 1.0,
    "spoken short word, by log count": 0.25,
    "spoken long pair, by log count": 1.0,
    "spoken short pair, by log count": 0.5,
}
