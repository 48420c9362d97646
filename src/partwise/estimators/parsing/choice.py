"""Which way a parser is trained, given its options and the labels at hand."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from partwise.data.table import Table
from partwise.data.trees import head_column
from partwise.estimators.parsing import graph_training, inputs
from partwise.estimators.parsing.baselines import BASELINES, train_baseline
from partwise.estimators.parsing.graph_training import train_by_search
from partwise.estimators.parsing.request import Fitted, Request
from partwise.estimators.parsing.transitions import train_by_searn
from partwise.estimators.parsing.valence_training import train_valence
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError, warn

LEARNERS = ("auto", "searn", *graph_training.LEARNERS, "em", "contrastive", *BASELINES)

# With more known heads than this, raw text gains nothing.
_MOST_HEADS_FOR_RAW_TEXT = 1500
# Without a prior, Searn and raw text beat a CRF on the trees alone up to about this many heads.
_MOST_HEADS_FOR_PREDICT_SELF = 150
_LEFT_OUT = "With this many trees raw text does not help, so it is left out."

_GRAPH_OPTIONS = ("iterations", "order", "projective", "C", "k")
_SEARN_OPTIONS = ("iterations", "beta", "samples")
_VALENCE_OPTIONS = {"em": ("viterbi",), "contrastive": ("neighborhood",)}
_OPTIONS = (*_GRAPH_OPTIONS, "beta", "samples", "init", "viterbi", "neighborhood")


def useful_raw_text(learner: str, trees: Table, raw: Table) -> Table:
    if learner in graph_training.LEARNERS and not len(trees):
        raise PartwiseError(
            f"{raw.name}: the learner {learner} needs some heads, and there are none; use auto"
        )
    plenty = inputs.known_heads(trees) > _MOST_HEADS_FOR_RAW_TEXT
    if len(raw) and learner in graph_training.LEARNERS:
        progress.say(f"The learner {learner} does not use sentences without heads.")
    elif len(raw) and plenty and learner in ("auto", "searn"):
        progress.say(_LEFT_OUT)
    else:
        return raw
    return raw.take(np.arange(0))


def narrowed(request: Request) -> Request:
    """Without raw text that would only do harm."""
    unguided = request.options["learner"] == "auto" and len(request.raw) and not request.prior
    if unguided and inputs.known_heads(request.trees) > _MOST_HEADS_FOR_PREDICT_SELF:
        progress.say(_LEFT_OUT)
        return replace(request, raw=request.raw.take(np.arange(0)))
    return request


def train(request: Request) -> Fitted:
    trainer, own = _trainer(request)
    fitted = trainer(request)
    unread = [option for option in request.chosen(*_OPTIONS) if option not in own]
    unread += ["features"] * (request.options["features"] not in ("auto", fitted.features))
    unread += ["dev"] * (request.dev is not None and trainer is train_baseline)
    for option in unread:
        warn(f"{option} has no effect on the learner {fitted.learner}")
    return fitted


def _trainer(request: Request) -> tuple[Callable[[Request], Fitted], tuple[str, ...]]:
    """A way to train, and the options that it reads."""
    name = request.options["learner"]
    if name in BASELINES:
        return train_baseline, ()
    if name in _VALENCE_OPTIONS:
        return train_valence, ("iterations", "init", *_VALENCE_OPTIONS[name])
    if name == "searn":
        return _imitate_prior if request.prior else train_by_searn, _SEARN_OPTIONS
    if len(request.raw) and not request.prior:
        return train_by_searn, _SEARN_OPTIONS
    return train_by_search, _GRAPH_OPTIONS


def _imitate_prior(request: Request) -> Fitted:
    """A greedy parser has no arc scores to add to. It learns the trees that the prior gives."""
    if not len(raw := request.raw):
        warn("the prior has no effect on the learner searn without raw text")
        return train_by_searn(request)
    options = {**request.options, **dict.fromkeys(_GRAPH_OPTIONS), "learner": "auto"}
    teacher = train_by_search(replace(request, options=options, dev=None)).attacher
    heads = head_column(teacher.parse(raw, request.roles, False, request.n_jobs))
    trees = Table.concatenate([request.trees, raw.with_columns({"head": heads})])
    return train_by_searn(replace(request, trees=trees, raw=raw.take(np.arange(0))))
