"""Signs that a sentence stands alone and says something, or that it does not."""

import numpy as np

from partwise.features.summaries.clauses import clause_features
from partwise.features.summaries.content import Content
from partwise.features.summaries.cues import cue_features
from partwise.features.summaries.source import SourceText
from partwise.features.summaries.terms import Terms
from partwise.runtime.arrays import Array, Bools, Ints


def quality_features(
    passage: SourceText, lengths: Ints, is_question: Bools, terms: Terms, content: Content
) -> dict[str, Array]:
    # A sentence beyond the budget cannot be chosen, and may be long enough to slow the patterns.
    texts = [
        text.replace("\u2019", "'").lstrip("\"'“„«»([*-• ") if length <= passage.budget else ""
        for text, length in zip(passage.texts, lengths.tolist(), strict=True)
    ]
    is_word = ~terms.is_pair
    information = terms.sentence_sums(is_word * content.information[terms.first])
    features = cue_features(texts, passage.language) | {
        "sentence": np.ones(len(texts)),
        "words": lengths / 10,
        "few words": np.clip(1 - lengths / 8, 0, 1),
        "content words": np.minimum(information, 6),
        "says little": np.clip(1 - information / 2.5, 0, 1),
        "keywords": np.minimum(terms.sentence_sums(is_word * content.keyness[terms.first]), 3),
        "question": is_question,
        "starts midway": passage.starts_midway,
        "unfinished": passage.is_unfinished,
        "breaks off": np.array([text.count("... ") for text in texts]),
        "hesitant": passage.dropped / np.maximum(lengths + passage.dropped, 1),
    }
    # In speech, mentions of slides and agendas are procedural. In writing they may be the topic.
    features["procedure"] = features["procedure"] * (passage.speakers >= 0)
    if passage.language == "en":
        halves = terms.sentence_sums(is_word * content.is_stray[terms.first])
        features["halves of words"] = halves * (passage.speakers >= 0)
        features |= clause_features([text.lower() for text in texts], is_question)
    return features
