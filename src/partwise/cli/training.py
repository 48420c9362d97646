"""What the `partwise train` commands share."""

import hashlib
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import partwise
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError

if TYPE_CHECKING:
    from partwise.estimators.base import Estimator

Model = Annotated[str, typer.Option("--output", "-o", metavar="MODEL", help="The file to write.")]
Dev = Annotated[
    str | None, typer.Option(metavar="FILE", help="Labelled data that decides when to stop.")
]
Iterations = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, help="Passes over the data (default: by the data)."),
]
Slack = Annotated[
    float | None, typer.Option("-C", metavar="X", help="The price of slack for mira, ssvm and m3n.")
]
Beta = Annotated[
    float | None,
    typer.Option(metavar="X", help="The share of Searn's policy for each new classifier."),
]
Rivals = Annotated[
    int | None, typer.Option("-k", metavar="N", min=1, help="Rivals that mira corrects at once.")
]
Resume = Annotated[
    bool, typer.Option("--resume", help="Go on from the checkpoint of this command's stopped run.")
]
Shards = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, help="Train an online learner on N parts, and mix them."),
]


@contextmanager
def saving(
    model: "Estimator",
    output: str,
    inputs: Sequence[str | None],
    quiet: bool,
    resume: bool | None = None,
    reading: object = None,
) -> Iterator[None]:
    """Train inside this. Unless `resume` is None it keeps checkpoints, which are tied to the
    model's parameters, the `inputs`, and the options of `reading` them.
    """
    from partwise.runtime.checkpoints import kept_in
    from partwise.runtime.files import check_output, files_in

    started, inputs = time.perf_counter(), files_in(inputs)
    check_output(output, inputs)
    with progress.shown(not quiet), ExitStack() as stack:
        is_file = output != "-" and (Path(output).is_file() or not Path(output).exists())
        # A missing input is reported by its reader, and must not cost an earlier checkpoint.
        if is_file and all(name != "-" and Path(name).is_file() for name in inputs if name):
            if resume is not None:
                fingerprint = _fingerprint(model, inputs, reading)
                stack.enter_context(kept_in(Path(f"{output}.checkpoint"), fingerprint, resume))
        elif resume:
            raise PartwiseError(
                "--resume needs every input to exist as a file, and a file as output"
            )
        yield
        model.save(output)
        progress.say(f"Wrote {output} after {time.perf_counter() - started:.1f} s.")


def _fingerprint(model: "Estimator", inputs: Sequence[str | None], reading: object) -> str:
    from partwise.runtime.files import digest_of

    options = {k: v for k, v in model.get_params().items() if k not in ("n_jobs", "verbose")}
    options["scheduler"] = options.get("scheduler") is not None
    contents = [name and digest_of(name) for name in inputs]
    described = (partwise.__version__, type(model).__name__, options, contents, reading)
    return hashlib.sha256(repr(described).encode()).hexdigest()
