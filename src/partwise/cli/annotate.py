"""`partwise annotate`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from partwise.cli.options import (
    AnnotatedFiles,
    Base,
    Encoding,
    Format,
    Jobs,
    LabelColumn,
    Language,
    Quiet,
    TextColumn,
)
from partwise.cli.outputs import Force, check_model_output, check_new_folder, check_new_output
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError


def annotate(
    project: Annotated[
        str,
        typer.Argument(metavar="PROJECT", help="The project's folder, which is made if it is new."),
    ],
    texts: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="A file or folder of text to annotate. May be repeated."),
    ] = None,
    annotated: AnnotatedFiles = None,
    task: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="trees, entities or documents (default: from --annotated or --base, else trees).",
        ),
    ] = None,
    base: Base = None,
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=65535, help="The page's port (default: a free one)."),
    ] = None,
    export: Annotated[
        str | None,
        typer.Option(
            metavar="OUT",
            help="Write the accepted items to this file and exit. A .pw file gets the model.",
        ),
    ] = None,
    to: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The format to export, as for convert (default: from OUT's ending).",
        ),
    ] = None,
    file_format: Format = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    language: Language = None,
    jobs: Jobs = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Correct a model's guesses in a browser.

    The model is retrained on your corrections as you work.
    """
    from partwise.annotating.importing import Sources
    from partwise.annotating.server import serve
    from partwise.data.formats.format import ReadOptions, Titles

    with progress.shown(not quiet):
        if export is not None:
            if texts or annotated or task or base:
                raise PartwiseError(
                    "--export only writes what the project has; add files in a command of their own"
                )
            _export(Path(project), export, to, jobs, encoding, force)
        elif to:
            raise PartwiseError("--to names the format of an export; give --export too")
        else:
            reading = ReadOptions(encoding, file_format, Titles(text_column, label_column))
            sources = Sources(texts or [], annotated or [], task, base, language, reading)
            serve(Path(project), sources, port, _announce)


def _announce(address: str) -> None:
    progress.say("Open this address in a browser. Every edit is saved at once; stop with Ctrl-C.")
    print(address, flush=True)


def _export(
    folder: Path, output: str, to: str | None, jobs: int | None, encoding: str, force: bool
) -> None:
    from partwise.annotating.export import export_data, export_model
    from partwise.annotating.server import open_project

    if Path(output).resolve().is_relative_to(folder.resolve()):
        raise PartwiseError(f"{output}: this lies within the project; name a place outside it")
    with closing(open_project(folder)) as project:
        if output.endswith(".pw") and not to:
            check_model_output(output, [], force)
            export_model(project, output, jobs)
            progress.say(f"Wrote the model to {output}.")
            return
        if to == "brat":
            check_new_folder(output, force)
        else:
            check_new_output(output, [], force)
        count = export_data(project, output, to, encoding, force)
        progress.say(f"Wrote {count:,} items to {output}.")
