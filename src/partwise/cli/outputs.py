"""Which existing files a command's `-o` may replace."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from partwise.runtime.errors import PartwiseError
from partwise.runtime.outputs import check_output, is_stream

Force = Annotated[
    bool,
    typer.Option(
        "--force",
        help="Skip the checks against overwriting files and losing or misreading labels.",
    ),
]

_REMEDY = "choose another name, or say --force to replace it"


def check_no_wildcard_output(arguments: Sequence[str]) -> None:
    """A shell turns `-o *.csv` into `-o a.csv b.csv`, which would put b's results over a."""
    for flag, *names in zip(arguments, arguments[1:], arguments[2:], strict=False):
        if flag in ("-o", "--output") and "--force" not in arguments:
            first, second = map(Path, names)
            are_alike = (first.parent, first.suffix) == (second.parent, second.suffix)
            if are_alike and first.suffix and first < second and all(map(os.path.isfile, names)):
                raise PartwiseError(
                    f"{first}: this exists, and may come from a wildcard after -o; {_REMEDY}"
                )


def check_model_output(path: str, inputs: Iterable[str | None], force: bool) -> None:
    """A model may replace only a model, since a wildcard after `-o` could name a treebank."""
    from partwise.data.formats.writing import is_name_for_data
    from partwise.data.model_file import is_model

    if _would_replace(path, inputs, force) and not is_model(path):
        raise PartwiseError(f"{path}: this file exists, and is not a model; {_REMEDY}")
    if is_name_for_data(path) and not (force or path.endswith(".json")):
        raise PartwiseError(f"{path}: this is a name for data, and the output is a model; use .pw")


def check_result_output(path: str, inputs: Iterable[str | None], force: bool) -> None:
    from partwise.data.model_file import is_model

    if _would_replace(path, inputs, force) and is_model(path):
        raise PartwiseError(f"{path}: this file is a model; {_REMEDY}")


def goes_to_brat(output: str, files: Sequence[str]) -> bool:
    """Whether the output is in brat's format. Its files are checked when they are written."""
    from partwise.data.formats.reading import origin_of
    from partwise.data.formats.writing import is_for_brat

    return is_for_brat(output, origin_of(files))


def check_new_folder(path: str, force: bool) -> None:
    """Refuse to replace brat files, which annotators correct in place."""
    if not force and (Path(path).is_file() or any(Path(path).rglob("*.ann"))):
        raise PartwiseError(f"{path}: this exists, and may hold corrections; {_REMEDY}")


def check_new_output(path: str, inputs: Iterable[str | None], force: bool) -> None:
    """Refuse to replace any file, for output that the user will correct in place."""
    if _would_replace(path, inputs, force):
        raise PartwiseError(f"{path}: this file exists, and may hold corrections; {_REMEDY}")


def _would_replace(path: str, inputs: Iterable[str | None], force: bool) -> bool:
    """Whether there is something to lose. An empty file, as from `mktemp`, holds nothing."""
    check_output(path, inputs)
    return not (force or is_stream(path)) and Path(path).exists() and Path(path).stat().st_size > 0
