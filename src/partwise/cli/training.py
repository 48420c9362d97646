"""What the `partwise train` commands share."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from partwise.runtime import progress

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


@contextmanager
def saving(
    model: "Estimator", output: str, inputs: Iterable[str | None], quiet: bool
) -> Iterator[None]:
    from partwise.runtime.files import check_output

    started = time.perf_counter()
    check_output(output, inputs)
    with progress.shown(not quiet):
        yield
        model.save(output)
        progress.say(f"Wrote {output} after {time.perf_counter() - started:.1f} s.")
