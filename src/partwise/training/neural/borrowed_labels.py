"""Labels that a base model knows, and that a few sentences of the same scheme happen to lack."""

from dataclasses import replace
from typing import Any

import numpy as np

from partwise.data.table import UNKNOWN, Table
from partwise.features.label_factors import SEPARATOR
from partwise.metrics.attachment import main_relation
from partwise.neural.head import EncoderHead
from partwise.search.policy import Policy
from partwise.stages.mixing import takes_scores
from partwise.stages.parsing.inputs import share_among
from partwise.stages.parsing.stage import ParserStage
from partwise.stages.tagging.factored_model import FactoredModel
from partwise.stages.tagging.stage import TaggerStage
from partwise.training import thresholds
from partwise.training.options import DecisionLog
from partwise.training.parsing.constraints import kept_constraints


def with_borrowed_labels(stage: Any, base: EncoderHead | None, given: Table) -> Any:
    """The stage with the base's labels added, at linear weights of zero. With many sentences none
    are added, since those have all the labels that are wanted.
    """
    if base is None:
        return stage
    if takes_scores(stage) and stage.label_columns[0] == "upos":
        return _with_tags(stage, _wanted(base, "upos", given))
    if isinstance(stage, ParserStage):
        return _with_relations(stage, _wanted(base, "deprel", given), given)
    return stage


def _wanted(base: EncoderHead, name: str, given: Table) -> list[str]:
    known, cells = base.values_of(name), given.columns[name].map(main_relation)
    is_alike = not given.has(name) or share_among(cells, known) >= thresholds.UNIVERSAL_SHARE
    return known if is_alike and cells.known().sum() < thresholds.WORDS_TO_BORROW_LABELS else []


def _with_tags(stage: TaggerStage, tags: list[str]) -> TaggerStage:
    if not (new := sorted(set(tags).difference(stage.cells_of(stage.classes)[0].values))):
        return stage
    blanks = [UNKNOWN] * (len(stage.label_columns) - 1)
    classes = [*stage.classes, *(SEPARATOR.join([tag, *blanks]) for tag in new)]
    model: Any = stage.model
    if isinstance(model, FactoredModel):
        return replace(stage, model=model.extended([[f"0:{tag}"] for tag in new]), classes=classes)
    return replace(stage, model=model.relabelled(stage.classes, classes), classes=classes)


def _with_relations(stage: ParserStage, wanted: list[str], given: Table) -> ParserStage:
    old = stage.labeller
    if not (new := sorted(set(wanted).difference(old.relations, ["root"]))):
        return stage
    relations = [*old.relations, *new]
    labeller = replace(
        old,
        relations=relations,
        allowed=np.hstack([old.allowed, [[True] * len(new), [False] * len(new)]]),
        templates=old.templates or ["tag[d]"],
        policy=Policy.of([old.policy.latest[0].widened(range(len(old.relations)), len(relations))]),
        prior=None,
        constraints=kept_constraints(given, stage.reads, relations, DecisionLog()),
    )
    return replace(stage, labeller=labeller)
