"""Reading documents for the commands."""

from collections.abc import Mapping, Sequence
from typing import Any

import partwise as pw
from partwise.runtime.errors import PartwiseError, warn


def labelled_file(file: str, encoding: str, text: str | None, label: str | None) -> Any:
    """Read a file to score or show. `label` names the labels' column, or their JSON key."""
    from partwise.data.label_columns import labelled_by

    found = pw.read(file, encoding=encoding, text_column=text, label_column=label)
    return labelled_by(found, label)


def raw_documents(files: Sequence[str], encoding: str, text: str | None) -> list[Any]:
    """Read unlabelled documents. A text file inside a given folder is one document, and a text
    file that is given directly has one document on each line.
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


def labels_by_text(model: Any, annotated: Sequence[Any]) -> dict[str, dict[str, Any]]:
    """For each of a classifier's label columns, a map from the annotated texts to their labels."""
    from partwise.data.documents import is_label
    from partwise.data.duplicates import texts_of
    from partwise.data.label_columns import OWN, filled_columns, label_in

    if not isinstance(model, pw.DocumentClassifier):
        raise PartwiseError(f"a {type(model).__name__} does not take --annotated")
    rows = list(zip(texts_of(annotated), annotated, strict=True))
    found = {
        column: {text: x for text, row in rows if text and is_label(x := label_in(row, column))}
        for column in model.label_columns or [OWN]
    }
    if not any(found.values()):
        raise PartwiseError(f"--annotated has no labels for this model{filled_columns(annotated)}")
    return found


def with_labels(documents: list[Any], labels: Mapping[str, Mapping[str, Any]]) -> list[Any]:
    """Give documents that were just read the labels from `labels_by_text`.

    Those are the later work, so they win over a document's own label.
    """
    from partwise.data.documents import is_label
    from partwise.data.duplicates import texts_of
    from partwise.data.label_columns import key_of, label_in
    from partwise.data.values import as_label

    for column, known in labels.items():
        for text, document in zip(texts_of(documents), documents, strict=True):
            if text in known:
                own = label_in(document, column)
                if is_label(own) and as_label(own) != as_label(known[text]):
                    warn(f"{document.place}: --annotated changes {own!r} to {known[text]!r}")
                document[key_of(document, column)] = known[text]
    return documents
