"""A network learns from the labels that it gives to raw text, together with the linear models."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from partwise.data.labels import TokenLabels
from partwise.data.table import UNKNOWN, Table
from partwise.runtime.arrays import Array, offsets_of
from partwise.stages.mixing import takes_scores
from partwise.stages.parsing.stage import ParserStage
from partwise.stages.stage import Want
from partwise.stages.tagging.inputs import Sequences
from partwise.training import thresholds
from partwise.training.held_out import temperature_for
from partwise.training.neural.fitting import LONGEST_TREE, NetworkData


def split_raw_text(raw: Table) -> tuple[Table, Table]:
    """A sample to learn from, and a small one on which to compare confidences afterwards."""
    order = np.random.default_rng(0).permutation(np.flatnonzero(raw.lengths <= LONGEST_TREE))
    starts, most = offsets_of(raw.lengths[order])[:-1], thresholds.RAW_WORDS_FOR_NETWORK[1]
    is_aside = starts < min(raw.size, most) // 20
    return raw.take(order[~is_aside & (starts < most)]), raw.take(order[is_aside])


def labelled_by(stages: Sequence[Any], table: Table, vectors: Sequence[Array]) -> NetworkData:
    """The sentences with the stages' labels. Only those that the network had a part in count."""
    data = NetworkData(table, vectors, {})
    for stage in stages:
        if takes_scores(stage):
            decoder = stage.decoder(Sequences.of_table(data.table), None, False, 1)
            path, names = decoder.best(), stage.label_columns
            columns = {n: c.take(path) for n, c in zip(names, stage.cells(decoder), strict=True)}
            labels = {
                name: TokenLabels(codes, [_choice(name, value) for value in values])
                for name, (codes, values) in columns.items()
            }
            data = replace(data, labels=labels, scheme=stage.scheme) if stage.mix else data
        else:
            columns = stage.predict(data.table, Want(checks_input=False), 1).columns
            data = replace(data, has_trees=_has_mixed_trees(stage))
        data = replace(data, table=data.table.with_columns(columns))
    return data


def calibrated_to_teacher(teacher: Any, stage: Any, table: Table) -> Any:
    """Self-training raises a model's confidence far more than its accuracy. So its temperature is
    set to give the mean confidence that the teacher has, on some other text.
    """
    if takes_scores(stage) and stage.mix:
        theirs, ours = (
            each.decoder(Sequences.of_table(table), None, False, 1) for each in (teacher, stage)
        )
        found = [
            temperature_for(
                partial(ours.confidences, ours.best(), groups=cells.codes),
                theirs.confidences(theirs.best(), temperature, cells.codes),
            )
            for cells, temperature in zip(stage.cells(ours), teacher.temperatures, strict=True)
        ]
        return replace(stage, temperatures=found)
    if not _has_mixed_trees(stage):
        return stage
    wanted = teacher.attacher.parse_with_confidences(table, teacher.roles, False, 1)[1]
    trees = [(each, each.best(True)) for each in stage.attacher.analyses(table, stage.roles, 1)]
    temperature = temperature_for(
        lambda trial: np.concatenate([each.confidences(heads, trial) for each, heads in trees]),
        wanted,
    )
    return replace(stage, attacher=replace(stage.attacher, temperature=temperature))


def _has_mixed_trees(stage: Any) -> bool:
    return isinstance(stage, ParserStage) and stage.labeller.mix is not None


def _choice(column: str, cell: str) -> frozenset[str]:
    """A borrowed tag has no XPOS."""
    return frozenset([] if (column, cell) == ("xpos", UNKNOWN) else [cell])
