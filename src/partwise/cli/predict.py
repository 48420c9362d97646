"""`partwise predict`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from partwise.cli.options import (
    AnnotatedFiles,
    Encoder,
    Encoding,
    Format,
    Jobs,
    LabelColumn,
    Language,
    Quiet,
    SavedModel,
    Scheduler,
    Tagger,
    TextColumn,
    output_option,
)
from partwise.cli.outputs import Force, check_new_folder, check_result_output, goes_to_brat
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError
from partwise.runtime.outputs import is_stream


def predict(
    model: SavedModel,
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE...", help="Files or folders of sentences, text or documents."),
    ],
    output: Annotated[
        str,
        output_option(
            "The file to write, or - for standard output. With several FILEs, or if it ends in /, "
            "a folder that gets one file for each input."
        ),
    ] = "-",
    keep: Annotated[
        bool, typer.Option("--keep", help="Keep the labels in FILE, and predict only the rest.")
    ] = False,
    annotated: AnnotatedFiles = None,
    k_best: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="Write the N best analyses of each sentence, best first."
        ),
    ] = None,
    confidence: Annotated[
        bool, typer.Option("--confidence", help="Add each label's probability.")
    ] = False,
    tagger: Tagger = None,
    file_format: Format = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    language: Language = None,
    encoder: Encoder = None,
    scheduler: Scheduler = None,
    jobs: Jobs = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    quiet: Quiet = False,
) -> None:
    """Label files with a trained or ready model.

    Only what the model predicts is changed; the rest of the input is copied. For a classifier,
    a text that also occurs in --annotated keeps the label that it has there. With --scheduler, the
    files are shared among the cluster's workers.
    """
    from partwise.cli.labelling import FileLabeller, Request
    from partwise.data.formats.writing import is_name_for_data
    from partwise.stages.stage import Want

    if k_best and confidence:
        raise PartwiseError("--k-best gives each alternative's probability; drop --confidence")
    reading = file_format, text_column, label_column, language, encoder, encoding
    want = Want(keep, confidence, k_best)
    request = Request(model, tagger, tuple(annotated or ()), want, *reading)
    is_brat, is_many = goes_to_brat(output, files), len(files) > 1 or scheduler is not None
    if is_many and (is_brat or is_stream(output)):
        raise PartwiseError(
            "brat's files are labelled as one folder, without --scheduler"
            if is_brat
            else "with several files or --scheduler, name a folder for the outputs with -o"
        )
    is_folder = output.endswith(os.sep) or Path(output).is_dir()
    if scheduler is not None and is_name_for_data(output) and not is_folder:
        raise PartwiseError(f"{output}: with --scheduler each input gets a file, so name a folder")
    with progress.shown(not quiet):
        if is_brat:
            check_new_folder(output, force)
        elif is_many or is_folder:
            from partwise.cli.many_files import label_files

            label_files(request, files, output, scheduler, jobs, force)
            return
        else:
            check_result_output(output, [model, *files, tagger, *request.annotated], force)
        FileLabeller(request, jobs).label(files[0], output, is_brat)
