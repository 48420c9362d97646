"""Stages in a model file."""

import os
from collections.abc import Mapping
from typing import Any

from partwise.data.model_file import write_model
from partwise.runtime.arrays import Array
from partwise.stages.migration import migrated
from partwise.stages.record import Record, Trained
from partwise.stages.stage import nested, within


def save_model(
    path: str | os.PathLike[str], estimator: str, parameters: Mapping[str, Any], trained: Trained
) -> None:
    parts = (trained.stage, trained.segmenter, trained.mixing)
    stages, arrays = nested({each.name: each.state() for each in parts if each})
    description = {"estimator": estimator, "parameters": parameters}
    write_model(path, description | {"record": trained.record._asdict(), "stages": stages}, arrays)


def restored(kind: Any, description: Mapping[str, Any], arrays: Mapping[str, Array]) -> Trained:
    """From what `read_model` gives, in any format. `kind` is the class of the main stage."""
    if "stages" not in description:
        description, arrays = migrated(kind.name, description, arrays)

    def stage(kind: Any) -> Any:
        return kind.restore(description["stages"][kind.name], within(kind.name, arrays))

    main, segmenter, mixing = stage(kind), None, None
    if "segmenter" in description["stages"]:
        from partwise.stages.segmenter import Segmenter

        segmenter = stage(Segmenter)
    if "network" in description["stages"]:
        from partwise.stages.mixing import Mixing

        main = (mixing := stage(Mixing)).applied(main)
    return Trained(main, Record.restore(description["record"]), segmenter, mixing)
