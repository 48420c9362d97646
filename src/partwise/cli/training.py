"""What the `partwise train` commands share."""

import hashlib
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from partwise.cli.outputs import check_model_output
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError
from partwise.runtime.outputs import is_stream
from partwise.runtime.stamp import source_stamp

if TYPE_CHECKING:
    from partwise.estimators.base import Estimator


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
    """A context in which to train `model`, which is saved to `output` at its end.

    Unless `resume` is None, checkpoints are kept. They are valid only for the same parameters,
    `inputs` and `reading` options.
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
