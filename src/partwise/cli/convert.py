"""`partwise convert`."""

from typing import Annotated

import typer

from partwise.cli.options import Encoding, Format, LabelColumn, Language, Output, TextColumn
from partwise.cli.outputs import Force, check_new_folder, check_result_output


def convert(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A file of any format, or a folder.")],
    output: Output = "-",
    to: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The output format: conllu, columns, tagged, huggingface, jsonl, json, sheet, "
            "fasttext, doccano, prodigy, label-studio or brat (default: from OUT's extension).",
        ),
    ] = None,
    file_format: Format = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    language: Language = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
) -> None:
    """Convert a file to another format.

    It stops if the new format cannot hold something in the file. --force converts without it.
    """
    from partwise.data.converting.convert import (
        check_target,
        converted,
        target_for,
        write_converted,
    )
    from partwise.data.formats.batches import read_batches
    from partwise.data.formats.format import ReadOptions, Titles
    from partwise.data.formats.reading import read_all

    check_target(to, output)
    for_texts, code = target_for(to, output, []), language or "en"
    if for_texts.name == "brat":
        check_new_folder(output, force)
    else:
        check_result_output(output, [file], force)
    titles = Titles(text_column, label_column)
    reading = ReadOptions(encoding, file_format, titles, language=code, refuses_prose=True)
    if file_format in ("text", "lines") and for_texts.holds_texts:
        batches = read_batches(file, reading._replace(plain=file_format), output)
        items = [each for batch in batches for documents in batch(None) for each in documents]
    else:
        items = read_all([file], reading)
    found, format = converted(items, target_for(to, output, items), file, code, force)
    write_converted(found, format, output, encoding)
