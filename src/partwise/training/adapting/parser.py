"""A pipeline's parser, warm-started from that of a base."""

from dataclasses import replace

import numpy as np

from partwise.data.table import Table
from partwise.learners.crf import OnlineCrf
from partwise.runtime import progress
from partwise.stages.parsing.constraints import constraints_on
from partwise.stages.parsing.labeller import Labeller
from partwise.stages.parsing.stage import ParserStage
from partwise.stages.record import Record, Trained
from partwise.training.options import DecisionLog, Options
from partwise.training.parsing.constraints import kept_constraints
from partwise.training.parsing.data import ParserData, are_usable_trees, choose_roles, roles_for
from partwise.training.parsing.graph import trained_further
from partwise.training.parsing.labeller import train_labeller, with_rules
from partwise.training.parsing.predicted_tags import interleaved
from partwise.training.parsing.strongest import strongest_of

_CRF = OnlineCrf(iterations=3, rate=0.015, cost=2.0)


def adapted_parser(
    options: Options, given: Table, own: Table, retagged: Table, base: Trained, is_probe: bool
) -> Trained:
    """The `base` itself if there are no heads. The three tables have the same trees: as they were
    given, with predictions in their empty cells, and with held-out predictions of all the tags.
    """
    has_heads = are_usable_trees(own)
    if not has_heads.any():
        return base
    given, own, retagged = (each.take(np.flatnonzero(has_heads)) for each in (given, own, retagged))
    progress.say(f"Adapting the base's parser to {len(own):,} sentences with heads.")
    earlier, nothing, decisions = base.stage, own.take(np.arange(0)), DecisionLog()
    roles = choose_roles(own) | dict(earlier.roles)
    data = ParserData(
        interleaved(own, retagged), nothing, roles, None, options.seed, options.n_jobs, 2
    )
    attacher, labeller = trained_further(earlier.attacher, data, _CRF), earlier.labeller
    if own.has("deprel"):
        labeller = _labeller(labeller, data)
    read = roles_for([*attacher.templates, *labeller.templates], roles)
    if own.has("deprel") and labeller.has_a_choice:
        kept = kept_constraints(given, read.values(), labeller.relations, decisions)
        broken = constraints_on(earlier.labeller.relations).keys() - earlier.labeller.constraints
        labeller = replace(labeller, constraints=[name for name in kept if name not in broken])
        decisions[-1] = decisions[-1]._replace(value=str(len(labeller.constraints) or "none"))
    tags = earlier.tags and sorted({*earlier.tags, *own.columns[roles["tag"]].compact().values})
    strongest = {} if is_probe else strongest_of(attacher, labeller, own, nothing, roles)
    stage = ParserStage(attacher, labeller, read, tags)
    return Trained(stage, Record(strongest=strongest, plan=decisions))


def _labeller(earlier: Labeller, data: ParserData) -> Labeller:
    """A prior goes on naming the relations of the tags that no tree has shown."""
    start = earlier if earlier.has_a_choice else None
    labeller = train_labeller(data.trees, data.roles, data.seed, data.n_jobs, start)
    if not earlier.prior:
        return labeller
    labeller = with_rules(labeller, earlier.prior, data.trees, data.roles)
    return replace(labeller, learned_tags=sorted({*labeller.learned_tags, *earlier.learned_tags}))
