"""Model files of formats 1 to 3, rearranged as format 4. No other code knows of those formats."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np

from partwise.runtime.arrays import Array
from partwise.stages.multiword import MultiwordTokens

_ATTRIBUTES = [
    "learner",
    "objective",
    "duality_gap",
    "supervision",
    "prior",
    "inference",
    "converged",
    "top_words",
    "titles",
]


def migrated(
    name: str, description: Mapping[str, Any], arrays: Mapping[str, Array]
) -> tuple[dict[str, Any], dict[str, Array]]:
    """Old files keep the stage's values, fitted attributes and any segmenter in one dict."""
    old, notes = description["fitted"], description.get("notes", {})
    fitted = {key: old[key] for key in _ATTRIBUTES if key in old} | {"n_iter": old["iterations"]}
    stages = {name: dict(old)}
    if name == "tagger":
        stages[name]["temperatures"] = [1.0]
    if name == "parser":
        fitted["features"] = old["features"]
        stages[name]["labeller"] = old["labeller"] | {"constraints": []}
        if "graph" in old:
            stages[name]["graph"] = old["graph"] | {"temperature": 1.0}
    elif name == "classifier":
        from partwise.features.latent import Latent  # SciPy is slow to import.

        stages[name] |= {"reads_speakers": False, "reads_html": False, "encoder": None}
        stages[name] |= {"unknown_scale": 0.0, "counts_repeats": False}
        head = {key: old[key] for key in ("classes", "pairs", "by_marginals")}
        head["temperatures"] = {}
        stages[name] |= {"columns": [""], "kinds": ["joint"], "heads": {"0": head}}
        arrays = {f"0/{k}" if k.startswith("nodes.") else k: array for k, array in arrays.items()}
        arrays |= Latent.none().to_arrays()
        if checksum := old["encoder_checksum"]:
            usage = {"pooling": "mean", "prefix": "", "window": 256}
            values = {"name": "", "revision": "", "checksum": checksum, "usage": usage}
            stages[name]["encoder"] = values | {"is_whole": False}
    elif name == "clusterer":
        stages[name] |= {"clusters": len(old["top_words"]), "correlation": 0.0, "reads_html": False}
    elif name == "graphs":
        stages[name]["by_marginals"] = old["learner"] == "crf"
    elif segmenter := old.get("segmenter"):
        splits = segmenter["splits"]
        tokens = MultiwordTokens.of(splits, set(chain(*splits.values())))
        stages["segmenter"] = {"tokens": tokens.recipes, "language": None, "lookalikes": {}}
        if "gaps.links" in arrays:
            stages["segmenter"]["words"] = {"templates": segmenter["templates"]}
    record = {"fitted": fitted, "data": {}, "strongest": {}, "plan": [], **notes}
    renamed = {
        f"segmenter/words/{key[5:]}" if key.startswith("gaps.") else f"{name}/{key}": array
        for key, array in arrays.items()
    }
    empty = {f"segmenter/{key}": np.zeros(0, np.uint64) for key in ("lower", "vocabulary")}
    return {"stages": stages, "record": record}, renamed | empty
