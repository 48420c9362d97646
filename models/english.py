"""Trains the ready model `english`, whose card is src/partwise/ready/english.md.

    python models/english.py en_ewt-ud-train.conllu src/partwise/ready/english.pw

It is an ordinary pipeline with the default options, and takes about two minutes.
"""

import sys

import partwise as pw
from partwise.runtime import progress

if __name__ == "__main__":
    with progress.shown():
        pw.Pipeline(language="en").fit(pw.read(sys.argv[1])).save(sys.argv[2])
