"""How a parser will be trained, given its options and the labels at hand."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from partwise.data.table import Table
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError, warn
from partwise.stages.parsing.baselines import BASELINES, Baseline
from partwise.stages.parsing.inputs import Attacher
from partwise.stages.parsing.prior import Prior
from partwise.stages.record import Decision
from partwise.training import thresholds
from partwise.training.options import DecisionLog, warn_of_unread
from partwise.training.parsing.data import (
    Method,
    ParserData,
    check_raw_text,
    choose_roles,
    known_heads,
)
from partwise.training.parsing.graph import GraphMethod
from partwise.training.parsing.options import GRAPH_LEARNERS, ParserOptions
from partwise.training.parsing.prior_choice import choose_prior
from partwise.training.parsing.restarted import Restarted
from partwise.training.parsing.transitions import SearnMethod
from partwise.training.parsing.valence import ValenceMethod
from partwise.training.sampling import short_sample

_GRAPH_OPTIONS = ("iterations", "order", "projective", "C", "k", "shards")
_SEARN_OPTIONS = ("iterations", "beta", "samples")
_VALENCE_OPTIONS = {"em": ("viterbi",), "contrastive": ("neighborhood",)}
_OPTIONS = (*_GRAPH_OPTIONS, "beta", "samples", "init", "viterbi", "neighborhood", "restarts")
# How many starts a parser without trees has by default.
_STARTS = {"searn": 8, "contrastive": 3, "em": 1}


@dataclass(frozen=True)
class ParserPlan:
    """`data` has the roles of the columns, and the sample of raw text that may be used."""

    data: ParserData
    prior_name: str
    prior: Prior | None
    method: Method
    decisions: Sequence[Decision]


@dataclass(frozen=True)
class BaselineMethod(Method):
    def train(self, data: ParserData) -> tuple[Attacher, int]:
        return Baseline(self.learner, data.seed % 2**62), 0


def plan_parser(
    options: ParserOptions,
    trees: Table,
    raw: Table,
    dev: Table | None,
    decisions: DecisionLog,
    copies: int,
) -> ParserPlan:
    name, heads, given = options.learner, known_heads(trees) // copies, raw.size

    def without_raw_text(reason: str) -> Table:
        decisions.take("raw words", 0, reason)
        progress.say(f"The raw text is left out: {reason}.")
        return raw.take(np.arange(0))

    if name in GRAPH_LEARNERS and not len(trees):
        raise PartwiseError(
            f"{raw.name}: the learner {name} needs some heads, and there are none; use auto"
        )
    if len(raw) and name in GRAPH_LEARNERS:
        raw = without_raw_text(f"the learner {name} does not use sentences without heads")
    elif len(raw) and heads > thresholds.HEADS_FOR_RAW_TEXT and name in ("auto", "searn"):
        raw = without_raw_text(f"it does not help beyond {thresholds.HEADS_FOR_RAW_TEXT:,} heads")
    roles = choose_roles(trees if len(trees) else raw)
    decisions.take("tags", roles["tag"], "that column is filled best")
    if len(raw):
        check_raw_text(raw, trees, roles)
    data = ParserData(trees, raw, roles, dev, options.seed, options.n_jobs, copies)
    prior_name, prior = choose_prior(options, data, decisions)
    if len(raw) and name == "auto" and not prior and heads > thresholds.HEADS_FOR_PREDICT_SELF:
        most = thresholds.HEADS_FOR_PREDICT_SELF
        raw = without_raw_text(f"without a prior it does not help beyond {most:,} heads")
    data = data._replace(raw=short_sample(raw, thresholds.RAW_WORDS_FOR_PARSER))
    method = plan_method(options, data, prior, decisions)
    if len(raw):
        decisions.take(
            "raw words", f"{method.raw.size:,}", f"they are short sentences among {given:,} words"
        )
    return ParserPlan(data, prior_name, prior, method, decisions)


def plan_method(
    options: ParserOptions, data: ParserData, prior: Prior | None, decisions: DecisionLog
) -> Method:
    """Each option that the chosen method does not read gets a warning."""
    name = options.learner
    method: Method
    read: Sequence[str] = ()
    if name in BASELINES:
        method = BaselineMethod(name, "none", data.raw.take(np.arange(0)))
    elif name in _VALENCE_OPTIONS:
        method = ValenceMethod.plan(options, data, prior, decisions)
        read = ("iterations", "init", *_VALENCE_OPTIONS[name])
    elif name == "searn" or (len(data.raw) and not prior):
        method, read = _plan_searn(options, data, prior, decisions), _SEARN_OPTIONS
    else:
        method = GraphMethod.plan(options, data, prior, decisions)
        read = _GRAPH_OPTIONS if method.learner not in ("ssvm", "m3n") else _GRAPH_OPTIONS[:-1]
    if (name in _VALENCE_OPTIONS or _predicts_self(method)) and not len(data.trees):
        method, read = Restarted.of(_starts(method, options), data, decisions), (*read, "restarts")
    unread = [option for option in options.given(*_OPTIONS) if option not in read]
    unread += ["features"] * (options.features not in ("auto", method.features))
    warn_of_unread(unread + ["dev"] * (data.dev is not None and name in BASELINES), method.learner)
    return method


def _predicts_self(method: Method) -> bool:
    return isinstance(method, SearnMethod) and not method.teacher


def _starts(method: Method, options: ParserOptions) -> list[Method]:
    """After its first start, the model with valence starts at random."""
    count = options.restarts or (1 if options.init else _STARTS[method.learner])
    later = replace(method, start="random") if isinstance(method, ValenceMethod) else method
    return [method, *[later] * (count - 1)]


def _plan_searn(
    options: ParserOptions, data: ParserData, prior: Prior | None, decisions: DecisionLog
) -> Method:
    decisions.choose("learner", options.learner, "searn", "there is raw text, and no prior")
    teacher = None
    if prior and len(data.raw):
        teacher = GraphMethod.plan(
            ParserOptions(features=options.features), data, prior, DecisionLog()
        )
    elif prior:
        warn("the prior has no effect on the learner searn without raw text")
    predicts_self = len(data.raw) and not teacher
    default, reason = (
        ("paper", "predict-self learns from tags")
        if predicts_self
        else ("rich", "they are the default")
    )
    features = decisions.choose("features", options.features, default, reason)
    return SearnMethod("searn", features, data.raw, options.given(*_SEARN_OPTIONS), teacher)
