"""Reading documents for the commands."""

from collections.abc import Sequence
from typing import Any

import partwise as pw
from partwise.runtime.errors import PartwiseError


def labelled_file(file: str, encoding: str, text: str | None, label: str | None) -> Any:
    """Any file to score or show. In JSON Lines too, the labels are those under `label`."""
    from partwise.data.label_columns import labelled_by

    found = pw.read(file, encoding=encoding, text_column=text, label_column=label)
    return labelled_by(found, label)


def raw_documents(files: Sequence[str], encoding: str, text: str | None) -> list[Any]:
    """A text file in a folder is one document. One that is named itself has a document on each
    line.
    """
    from partwise.data.formats.format import ReadOptions, Titles
    from partwise.data.formats.reading import read_all
    from partwise.runtime.files import files_in

    found = []
    for file in files:
        plain = "lines" if files_in([file]) == [file] else "text"
        found += read_all([file], ReadOptions(encoding, None, Titles(text), plain))
    return found


def check_label_column(model: Any, label: str | None) -> None:
    if label and (columns := model.get_params().get("label_columns")):
        names = " and ".join(map(repr, columns))
        raise PartwiseError(f"this model always fills {names}; drop --label-column")
