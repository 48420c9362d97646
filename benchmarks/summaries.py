"""Summaries beside sumy's LexRank, scored by rouge-score: python benchmarks/summaries.py"""

import re
import time
import warnings
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
from harness import PARTWISE, data, measure, print_table, scratch
from rouge_score.rouge_scorer import RougeScorer
from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
from sumy.nlp.stemmers import Stemmer
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.utils import get_stop_words

import partwise as pw
from partwise.stages.record import Record, Trained
from partwise.stages.summarizing.stage import SummarizerStage, for_meetings

SCORER = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)
# The corpora are split into sentences already, so sumy needs none of NLTK's data.
TOKENIZER = SimpleNamespace(to_words=re.compile(r"[^\W\d_]+").findall)


def within(ranked, words):
    chosen = []
    for text in ranked:
        if len(text.split()) <= words:
            chosen.append(text)
            words -= len(text.split())
    return " ".join(chosen)


def first_sentences(words, document):
    return within([child["text"] for child in document["children"]], words)


def lexrank(words, document):
    summarizer, ranked = LexRankSummarizer(Stemmer("english")), []
    summarizer.stop_words = get_stop_words("english")
    sentences = [Sentence(child["text"], TOKENIZER) for child in document["children"]]
    summarizer(ObjectDocumentModel([Paragraph(sentences)]), lambda by: ranked.extend(by) or [])
    return within([str(each.sentence) for each in ranked], words)


def by(summarizer):
    return lambda document: summarizer.predict([document])[0]["summary"]


def using(stage):
    summarizer = pw.Summarizer(words=120)
    summarizer._trained = Trained(stage, Record())
    return by(summarizer)


def row(system, documents):
    system(documents[0] | {"children": documents[0]["children"][:50]})
    started = time.process_time()
    summaries = list(map(system, documents))
    seconds, pairs = time.process_time() - started, zip(documents, summaries, strict=True)
    each = [[SCORER.score(r, summary) for r in own["references"]] for own, summary in pairs]
    return {
        name: 100 * np.mean([np.mean([score[name].fmeasure for score in own]) for own in each])
        for name in SCORER.rouge_types
    } | {"words": np.mean([len(summary.split()) for summary in summaries]), "seconds": seconds}


def defaults(documents, words):
    systems = {"first sentences": partial(first_sentences, words), "sumy": partial(lexrank, words)}
    for method in ("greedy", "knapsack", "exact"):
        systems[method] = by(pw.Summarizer(words=words, inference=method, time_limit=2))
    return {name: row(system, documents) for name, system in systems.items()}


def main():
    warnings.simplefilter("ignore", pw.PartwiseWarning)  # Exact inference often runs out of time.
    opinosis = pw.read(data("summaries/opinosis.jsonl"))
    unseen = [topic for at, topic in enumerate(opinosis) if at % 3]
    held_out = row(by(pw.Summarizer(words=25)), unseen)
    print_table(defaults(opinosis, 25) | {"greedy, topics not used for the defaults": held_out})
    train, test = (pw.read(data(f"summaries/meetings-{part}.jsonl")) for part in ("train", "test"))
    rows = defaults(test, 120)
    by_hand, bundled = replace(SummarizerStage.untrained(), is_trained=True), for_meetings()
    blind = bundled.quality._replace(spoken=0, decision=0, amount=0)
    rows["without the weights for meetings"] = row(using(by_hand), test)
    rows["without the score for standing alone"] = row(using(replace(bundled, quality=blind)), test)
    for seed in range(3):
        trained = pw.Summarizer(words=120, random_state=seed).fit(train)
        rows[f"trained, seed {seed}"] = row(by(trained), test)
    print_table(rows)
    reviews = pw.read(data("sentiment/movies.jsonl"))
    many = [child for review in reviews for child in review["children"]][:10_000]
    pw.write([{"children": many}], file := scratch("10000-sentences.jsonl"))
    cost = measure(*PARTWISE, "summarize", file, "--words", 250)
    print_table({"10,000 sentences, the whole command": cost._asdict()})


if __name__ == "__main__":
    main()
