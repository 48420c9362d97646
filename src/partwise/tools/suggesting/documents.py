"""The documents to label next: uncertain ones whose labels would tell most about the others."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import linalg

from partwise.data.corpus import listed
from partwise.data.documents import Document, file_of, is_label
from partwise.data.duplicates import first_alike, texts_of
from partwise.data.label_columns import OWN, key_of, label_in, title_of_label
from partwise.data.nodes import Nodes
from partwise.data.results import replace_value
from partwise.estimators.access import classifying, document_input_of
from partwise.estimators.document_classifier import DocumentClassifier
from partwise.runtime import progress
from partwise.runtime.arrays import Doubles, Ints, evenly_spaced
from partwise.runtime.errors import PartwiseError
from partwise.runtime.threads import serial_blas
from partwise.stages.classifying.head import ColumnHead
from partwise.stages.classifying.node_features import PARENT_SCALE, encoded_by
from partwise.stages.classifying.sets import SetHead
from partwise.stages.classifying.stage import as_cell

# The candidates are this share of the documents, the most uncertain ones.
_UNCERTAIN_SHARE = 0.3
# The most candidates and labelled documents that are compared, and the most that are chosen by
# comparing. Any further ones are simply the most uncertain.
_MOST_COMPARED, _MOST_CHOSEN = 1000, 300
# The variance of a label's noise, and that of the bias, relative to a document's word features.
_NOISE, _BIAS = 1.0, 0.1


def suggest_documents(model: DocumentClassifier, X: Any, n: int, annotated: Any) -> list[Document]:
    (stage, read, encoder), X = classifying(model), listed(X)
    nodes = Nodes.joined([done := read(annotated, "annotated"), read(X, "X")])
    first, texts = len(done.documents), first_alike(texts_of(nodes.documents))
    has = [[is_label(label_in(each, name)) for each in nodes.documents] for name in stage.heads]
    is_done = np.all(has, axis=0) | (np.arange(len(texts)) < first)
    is_open = (texts == np.arange(len(texts))) & ~np.isin(texts, texts[is_done])
    is_open[list(nodes.empty)] = False
    if not len(pool := np.flatnonzero(is_open)):
        source = file_of(nodes.documents[first]) if len(X) else "X"
        raise PartwiseError(f"{source}: there is no text without a label left to suggest")
    progress.say(f"Ranking {len(pool):,} documents without labels.")
    decoded = stage.decode(some := nodes.take(pool), {}, encoder, model.n_jobs)
    by_column = [
        _uncertainty(stage.heads[name], each.probabilities) for name, each in decoded.items()
    ]
    order = np.argsort(-(uncertainty := np.mean(by_column, axis=0)), kind="stable")
    candidates = _sample(order[: max(int(_UNCERTAIN_SHARE * len(order)), 3 * n)])
    compared = nodes.take(np.append(pool[candidates], _sample(np.flatnonzero(is_done))))
    rows = stage.features.matrix(compared, encoded_by(encoder, compared, model.n_jobs), roots=True)
    # Latent features count for half, and they alone are dense enough for BLAS.
    latent = rows[:, (columns := stage.features.latent_columns)].toarray().astype(np.float64)
    rest = rows[:, np.r_[: columns.start, columns.stop : rows.shape[1]]]
    with serial_blas():
        kernel = ((rest @ rest.T).toarray() + 0.5 * latent @ latent.T) / PARENT_SCALE**2 + _BIAS
        best = candidates[most_telling(kernel, uncertainty[candidates], min(n, _MOST_CHOSEN))]
    chosen = np.append(best, order[~np.isin(order, best)])[:n].tolist()
    found = [_as_given(X, int(pool[at]) - first, some.documents[at]) for at in chosen]
    for column, head in stage.heads.items():
        labels = decoded[column].of_documents(some).labels
        for document, at in zip(found, chosen, strict=True):
            guess = as_cell(labels[at], head) if document.sheet else labels[at]
            _add_guess(document, column, guess, document_input_of(model)[1])
    return found


def most_telling(kernel: Doubles, uncertainty: Doubles, count: int) -> Ints:
    """Greedily choose the candidates whose labels would most reduce the variance of the other
    candidates' scores, above all of the uncertain ones (Cohn, Ghahramani and Jordan 1996).

    `kernel` has the dot products of the features: first the candidates', then those with labels.
    """
    size, chosen = len(uncertainty), list[int]()
    known = kernel[size:, size:] + _NOISE * np.eye(len(kernel) - size)
    across = kernel[size:, :size]
    covariance = kernel[:size, :size] - across.T @ linalg.solve(known, across, assume_a="pos")
    for _ in range(min(count, size)):
        variances, weights = np.diag(covariance), uncertainty**2
        gains = (weights @ covariance**2 - weights * variances**2) / (variances + _NOISE)
        gains *= uncertainty
        gains[chosen] = -np.inf
        # Rounding keeps the order of summation from deciding ties.
        chosen.append(best := int(gains.astype(np.float32).argmax()))
        shared = covariance[best]
        covariance = covariance - np.outer(shared, shared / (variances[best] + _NOISE))
    return np.array(chosen, np.int64)


def _uncertainty(head: ColumnHead, probabilities: Doubles) -> Doubles:
    """1 minus the margin between the top two labels. For sets, the smallest margin counts."""
    if isinstance(head, SetHead):
        return np.asarray(1 - np.abs(2 * probabilities - 1).min(axis=1))
    ordered = np.sort(np.pad(probabilities, ((0, 0), (1, 0))), axis=1)
    return np.asarray(1 - (ordered[:, -1] - ordered[:, -2]))


def _sample(numbers: Ints) -> Ints:
    return numbers[evenly_spaced(len(numbers), _MOST_COMPARED)]


def _as_given(X: Any, number: int, read: Document) -> Document:
    """The document as the user gave it, without the sentences into which it was split."""
    given = X[number] if isinstance(X, list | tuple) else None
    if isinstance(given, Mapping):
        return Document.copy_of(given, read.place)
    return Document.at(read.place, {"text": read["text"]} if "text" in read else read)


def _add_guess(document: Document, column: str, guess: Any, trained: Mapping[str, str]) -> None:
    """The label stays empty, so that a guess which nobody has looked at is never trained on."""
    key, title = key_of(document, column), title_of_label(document, column)
    if (sheet := document.sheet) and key not in sheet.titles:
        title = trained.get("label", title) if column == OWN else title
        document.sheet = sheet._replace(titles={**sheet.titles, key: title})
    document.setdefault(key, None)
    replace_value(document, f"suggested_{title}", guess)
