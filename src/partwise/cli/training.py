"""What the `partwise train` commands share."""

import hashlib
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from partwise.cli.outputs import check_model_output
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError
from partwise.runtime.outputs import is_stream
from partwise.runtime.stamp import source_stamp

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
Regularization = Annotated[
    float | None,
    typer.Option("-C", metavar="X", help="Regularization: a larger C fits the data more closely."),
]
Beta = Annotated[
    float | None,
    typer.Option(metavar="X", help="The share of Searn's policy for each new classifier."),
]
Competitors = Annotated[
    int | None,
    typer.Option("-k", metavar="N", min=1, help="Competitors that mira corrects at once."),
]
Resume = Annotated[
    bool, typer.Option("--resume", help="Refuse to start anew if the checkpoint does not fit.")
]
Shards = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, help="Train an online learner on N parts, and mix them."),
]


@contextmanager
def saving(
    model: "Estimator[Any]",
    output: str,
    inputs: Sequence[str | None],
    quiet: bool,
    force: bool,
    resume: bool | None = None,
    reading: object = None,
) -> Iterator[None]:
    """Train inside this. Unless `resume` is None it keeps checkpoints, which are tied to the
    model's parameters, the `inputs`, and the options of `reading` them.
    """
    from partwise.estimators.access import check_options
    from partwise.runtime.checkpoints import kept_in
    from partwise.runtime.files import files_in

    started, inputs = time.perf_counter(), files_in(inputs)
    check_model_output(output, inputs, force)
    check_options(model)
    with progress.shown(not quiet), ExitStack() as stack:
        # A missing input is reported by its reader, and must not cost an earlier checkpoint.
        if not is_stream(output) and all(
            name != "-" and Path(name).is_file() for name in inputs if name
        ):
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


def _fingerprint(model: "Estimator[Any]", inputs: Sequence[str | None], reading: object) -> str:
    from partwise.runtime.files import digest_of

    options = {k: v for k, v in model.get_params().items() if k not in ("n_jobs", "verbose")}
    options["scheduler"] = options.get("scheduler") is not None
    contents = [name and digest_of(name) for name in inputs]
    described = (source_stamp(), type(model).__name__, options, contents, reading)
    return hashlib.sha256(repr(described).encode()).hexdigest()
