"""Training a parser by its plan."""

from partwise.data.conllu import as_conllu
from partwise.data.table import Table
from partwise.stages.parsing.inputs import TAG_COLUMNS
from partwise.stages.parsing.stage import ParserStage
from partwise.stages.record import Record, Trained
from partwise.stages.sequence import StageSequence
from partwise.training.options import DecisionLog
from partwise.training.parsing.data import dev_trees, known_heads, roles_for, split_by_labels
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
    sizes = {"sentences with heads": len(trees), "known heads": known_heads(trees)}
    dev, decisions = None if dev is None else dev_trees(dev, trees), DecisionLog()
    if options.jackknife or tagging:
        trees, raw, dev = as_tagged(options, (trees, raw, dev), tagging, decisions)
    plan = plan_parser(options, trees, raw, dev, decisions)
    (trees, raw, roles), prior, method = plan.data[:3], plan.prior, plan.method
    attacher, iterations = method.train(plan.data)
    labeller = train_labeller(trees, roles, options.seed, options.n_jobs)
    labeller = with_rules(labeller, prior, trees, roles) if prior else labeller
    tags = []
    if roles["tag"] in TAG_COLUMNS:
        seen = (table.columns[roles["tag"]].compact().values for table in (trees, raw))
        tags = sorted(set(prior.tags if prior else ()).union(*seen))
    read = roles_for([*attacher.templates, *labeller.templates], roles)
    fitted = {
        "learner": method.learner,
        "supervision": plan.data.supervision,
        "prior": plan.prior_name,
    }
    record = Record(
        fitted | {"features": method.features, "n_iter": iterations},
        sizes | {"words of raw text": method.raw.size},
        strongest_of(attacher, labeller, trees, raw, roles),
        plan.decisions,
    )
    return Trained(ParserStage(attacher, labeller, read, tags), record)
