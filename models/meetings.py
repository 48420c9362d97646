"""Trains the summarizer of English transcripts, whose card is src/partwise/ready/meetings.md.

    python models/meetings.py meetings-train.jsonl src/partwise/ready/meetings.pw

The file has the AMI training meetings of QMSum, one a line, with "speaker"s and "references".
"""

import sys
from collections import Counter
from itertools import product

import numpy as np

import partwise as pw
from partwise.data.prose import words_of
from partwise.features.frequencies import frequencies
from partwise.features.summaries.terms import terms_of
from partwise.features.words import Words
from partwise.stages.saving import save_model
from partwise.stages.summarizing.stage import Search
from partwise.training.summarizer import SummarizerOptions, train_summarizer

BUDGET, ITERATIONS = 120, 30
# On the Zipf scale: function words, and the next few hundred words of English.
FUNCTION_WORD, COMMON_WORD = 6.0, 5.5
# A common word belongs to AMI's subject if it is this many times as frequent there.
PECULIAR = 1.5
OF_ANY_MEETING = """
    agenda agree budget conclusion cost decide decision discuss evaluate final goal group introduce
    meeting plan present price project propose requirement result suggest target team
""".split()  # noqa: SIM905


def general_words(meetings):
    """Every AMI meeting designs a remote control, so its frequent words help nowhere else."""
    counts = Counter(
        word for each in meetings for turn in each["children"] for word in words_of(turn["text"])
    )
    total = counts.total()
    return OF_ANY_MEETING + [
        word
        for word, zipf in frequencies("en").items()
        if zipf >= FUNCTION_WORD
        or (zipf >= COMMON_WORD and counts[word] / total < PECULIAR * 10 ** (zipf - 9))
    ]


def trained(meetings):
    pairs = Words.of(map(list, product(general_words(meetings), repeat=2)))
    options, search = (
        SummarizerOptions(words=BUDGET, iterations=ITERATIONS),
        Search("greedy", 1, BUDGET),
    )
    with options.running():
        return train_summarizer(
            options, search, meetings, None, None, np.unique(terms_of(pairs)[0])
        )


if __name__ == "__main__":
    save_model(sys.argv[2], "Summarizer", {}, trained(pw.read(sys.argv[1])))
