"""Training a parser by its plan."""

from dataclasses import replace
from functools import partial

import numpy as np

from partwise.data.conllu import as_conllu
from partwise.data.table import Table
from partwise.stages.parsing.baselines import BASELINES
from partwise.stages.parsing.graph import GraphParser
from partwise.stages.parsing.inputs import TAG_COLUMNS
from partwise.stages.parsing.stage import ParserStage
from partwise.stages.record import Record, Trained
from partwise.stages.sequence import StageSequence
from partwise.training.held_out import meanwhile_aside
from partwise.training.options import DecisionLog
from partwise.training.parsing.calibration import held_out_temperature
from partwise.training.parsing.constraints import kept_constraints
from partwise.training.parsing.data import dev_trees, known_heads, roles_for, split_by_labels
from partwise.training.parsing.graph import GraphMethod
from partwise.training.parsing.labeller import train_labeller, with_rules
from partwise.training.parsing.options import ParserOptions
from partwise.training.parsing.plan import plan_parser
from partwise.training.parsing.predicted_tags import as_tagged
from partwise.training.parsing.strongest import strongest_of


def train_parser(
    options: ParserOptions,
    given: Table,
    text: Table,
    dev: Table | None,
    tagging: StageSequence | None,
) -> Trained:
    """`tagging` is what will tag the parser's input."""
    trees, raw = split_by_labels(given, as_conllu(text) if tagging else text)
    dev, decisions, copies = None if dev is None else dev_trees(dev, trees), DecisionLog(), 1
    if options.jackknife or tagging:
        count = len(trees)
        trees, raw, dev = as_tagged(options, (trees, raw, dev), tagging, decisions)
        copies = 1 + (len(trees) > count)
    return parser_for(options, trees, raw, dev, decisions, copies)


def parser_for(
    options: ParserOptions,
    trees: Table,
    raw: Table,
    dev: Table | None,
    decisions: DecisionLog,
    copies: int,
    is_probe: bool = False,
) -> Trained:
    """The `trees` are so many `copies` of each tree: the user's, then one with predicted tags.

    A probe is only tested on held-out sentences, so it is neither calibrated nor described.
    """
    own = trees.take(np.arange(0, len(trees), copies))
    sizes = {"sentences with heads": len(own), "known heads": known_heads(own)}
    plan = plan_parser(options, trees, raw, dev, decisions, copies)
    (trees, raw, roles), prior, method = plan.data[:3], plan.prior, plan.method
    labelling = meanwhile_aside(
        partial(train_labeller, trees, roles, options.seed, 1), options.n_jobs
    )
    attacher, iterations = method.train(plan.data)
    if (
        isinstance(method, GraphMethod)
        and isinstance(attacher, GraphParser)
        and attacher.design.has_marginals
        and not is_probe
    ):
        used = replace(method, trainer=replace(method.trainer, iterations=iterations))
        attacher = replace(attacher, temperature=held_out_temperature(used, plan.data, decisions))
    labeller = labelling()
    labeller = with_rules(labeller, prior, trees, roles) if prior else labeller
    tags = []
    if roles["tag"] in TAG_COLUMNS:
        seen = (table.columns[roles["tag"]].compact().values for table in (trees, raw))
        tags = sorted(set(prior.tags if prior else ()).union(*seen))
    read = roles_for([*attacher.templates, *labeller.templates], roles)
    if labeller.has_a_choice and method.learner not in BASELINES:
        kept = kept_constraints(own, read.values(), labeller.relations, decisions)
        labeller = replace(labeller, constraints=kept)
    fitted = {
        "learner": method.learner,
        "supervision": plan.data.supervision,
        "prior": plan.prior_name,
    }
    record = Record(
        fitted | {"features": method.features, "n_iter": iterations},
        sizes | {"words of raw text": method.raw.size},
        {} if is_probe else strongest_of(attacher, labeller, own, raw, roles),
        plan.decisions,
    )
    return Trained(ParserStage(attacher, labeller, read, tags), record)
