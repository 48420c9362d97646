"""`partwise compile`."""

import os
import tempfile
import warnings
from pathlib import Path
from typing import Annotated, Any

import typer

import partwise as pw
from partwise.cli.options import Quiet
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError

_TEXT = "Ana Ruiz didn't see the old fox (or the dogs), Mr. Reed says. It was 3.5 km away!\n" * 3


def compile(
    models: Annotated[
        list[str] | None,
        typer.Argument(metavar="[MODEL]...", help="Compile only what predicting with these needs."),
    ] = None,
    quiet: Quiet = False,
) -> None:
    """Compile the numeric code now, instead of at first use.

    This is useful when building a container image.
    """
    from partwise.runtime import jit

    if not jit.can_keep():
        raise PartwiseError(
            "compiled code cannot be kept, since no folder for it is writable; set NUMBA_CACHE_DIR"
        )
    with (
        progress.shown(not quiet),
        tempfile.TemporaryDirectory() as folder,
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("ignore", pw.PartwiseWarning)  # They would be about the toy data.
        for model in models or _trained(Path(folder)):
            progress.say(f"Compiling to predict with {Path(model).stem}.")
            with progress.hidden():
                _predict(model, Path(folder))
        place = os.environ.get("NUMBA_CACHE_DIR")
        progress.say(f"Done. The compiled code is kept{f' in {place}' * bool(place)}.")


def _trained(folder: Path) -> list[str]:
    """A model of each common kind, from toy data and with default options."""
    from partwise.experiments.toy_grammar import toy_treebank

    pw.write(toy_treebank(400, 0), folder / "trees.conllu")
    trees = pw.read(folder / "trees.conllu")
    texts = [" ".join(each.words) for each in trees]
    spans = [[(0, len(each.words[0]), "FIRST")] for each in trees]
    topics = [str(len(each) % 2) for each in trees]
    fits: dict[str, tuple[Any, ...]] = {
        "a pipeline": (pw.Pipeline(), (trees,), {}),
        "a pipeline from few sentences": (pw.Pipeline(), (trees[:10],), {"unlabeled": texts}),
        "a parser of crossing arcs": (pw.Parser(projective=False), (trees[:60],), {}),
        "a tagger of entities": (pw.Tagger(), (texts, spans), {}),
        "a classifier": (pw.DocumentClassifier(), (texts[:60], topics[:60]), {"unlabeled": texts}),
    }
    for name, (model, data, more) in fits.items():
        progress.say(f"Compiling to train {name}.")
        with progress.hidden():
            model.fit(*data, **more).save(folder / f"{name}.pw")
    return [str(folder / f"{name}.pw") for name in fits]


def _predict(model: str, folder: Path) -> None:
    """Run the code of `partwise predict` on each kind of input that the model takes."""
    from partwise.cli.labelling import FileLabeller, Request
    from partwise.experiments.toy_grammar import toy_treebank
    from partwise.stages.stage import Want

    (folder / "in.txt").write_text(_TEXT, "utf-8")
    pw.write([{"text": _TEXT}], folder / "in.jsonl")
    pw.write(toy_treebank(20, 1), folder / "in.conllu")
    refusals, inputs = [], {"in.txt": "text", "in.jsonl": None, "in.conllu": None}
    for name, format in inputs.items():
        try:
            for want in (Want(False, False, None), Want(False, True, None)):
                request = Request(model, None, (), want, format, None, None, None, None, "utf-8")
                labeller = FileLabeller(request, 1)
                labeller.label(
                    str(folder / name), str(folder / f"out-{labeller.name_for(Path(name))}")
                )
        except PartwiseError as error:
            refusals += [error] * (not want.probabilities)
    if len(refusals) == len(inputs):
        raise PartwiseError(f"{refusals[-1]}; to compile for it, predict a file of yours once")
