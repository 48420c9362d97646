"""Which way a parser is trained, given its options and the labels at hand."""

import numpy as np

from partwise.data.table import Table
from partwise.data.trees import NO_HEAD, heads_of
from partwise.estimators.parsing import graph_training, transitions
from partwise.estimators.parsing.request import Fitted, Request
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError, warn

LEARNERS = ("auto", "searn", *graph_training.LEARNERS)

# With more known heads than this, word features gain more than raw text does.
_MOST_HEADS_FOR_RAW_TEXT = 1500


def useful_raw_text(learner: str, trees: Table, raw: Table) -> Table:
    if learner in graph_training.LEARNERS and not len(trees):
        raise PartwiseError(
            f"{raw.name}: the learner {learner} needs some heads, and there are none; use auto"
        )
    if len(raw) and learner in graph_training.LEARNERS:
        progress.say(f"The learner {learner} does not use sentences without heads.")
    elif len(raw) and (heads_of(trees) != NO_HEAD).sum() > _MOST_HEADS_FOR_RAW_TEXT:
        progress.say("With this many trees raw text does not help, so it is left out.")
    else:
        return raw
    return raw.take(np.arange(0))


def train(request: Request) -> Fitted:
    greedy = request.options["learner"] == "searn" or len(request.raw)
    for option in request.chosen(
        *(("order", "projective", "C", "k") if greedy else ("beta", "samples"))
    ):
        warn(f"{option} has no effect on the {'greedy' if greedy else 'graph-based'} parser")
    return (transitions.train_by_searn if greedy else graph_training.train_by_search)(request)
