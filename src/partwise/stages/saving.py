"""Stages in a model file. Each has its values under its name, and its arrays under `name/`."""

import os
from collections.abc import Mapping
from typing import Any

from partwise.data.model_file import write_model
from partwise.runtime.arrays import Array
from partwise.stages.migration import migrated
from partwise.stages.record import Record, Trained


def save_model(
    path: str | os.PathLike[str], estimator: str, parameters: Mapping[str, Any], trained: Trained
) -> None:
    states = {each.name: each.state() for each in (trained.stage, trained.segmenter) if each}
    arrays = {
        f"{name}/{key}": array for name, (_, each) in states.items() for key, array in each.items()
    }
    description = {
        "estimator": estimator,
        "parameters": parameters,
        "record": trained.record._asdict(),
    }
    write_model(
        path, description | {"stages": {name: state[0] for name, state in states.items()}}, arrays
    )


def restored(kind: Any, description: Mapping[str, Any], arrays: Mapping[str, Array]) -> Trained:
    """From what `read_model` gives, in any format. `kind` is the class of the main stage."""
    if "stages" not in description:
        description, arrays = migrated(kind.name, description, arrays)

    def stage(kind: Any) -> Any:
        parts = (key.partition("/") for key in arrays)
        mine = {key: arrays[f"{name}/{key}"] for name, _, key in parts if name == kind.name}
        return kind.restore(description["stages"][kind.name], mine)

    segmenter = None
    if "segmenter" in description["stages"]:
        from partwise.stages.segmenter import Segmenter

        segmenter = stage(Segmenter)
    return Trained(stage(kind), Record.restore(description["record"]), segmenter)
