"""Texts and their entities as a tagger's sentences, with a segmenter that cuts words as they do."""

from typing import Any

from partwise.data.annotated import (
    annotated_texts,
    are_spans,
    are_strings,
    are_texts,
    as_documents,
    as_list,
    collection_of,
)
from partwise.data.corpus import as_corpus
from partwise.data.gold_texts import gold_texts
from partwise.data.text_words import LabelledWords, TextWords, labelled_words
from partwise.data.tokens import Conventions
from partwise.runtime.errors import PartwiseError


def labelled_texts(X: Any, y: Any, language: str, name: str) -> LabelledWords | None:
    """From documents, or from strings with a list of entities each. None for other input."""
    if are_strings(X := as_list(X)) and are_spans(y := as_list(y)):
        X = as_documents(X, y)
    elif not are_texts(X):
        return None
    elif y is not None:
        raise PartwiseError(
            "documents hold their own entities; to give others, pass the texts as X"
        )
    texts = gold_texts(annotated_texts(X, name))
    files = dict.fromkeys(collection_of(each.document) for each in texts)
    return labelled_words(texts, language, ", ".join(files))


def as_sentences(X: Any, language: str) -> Any:
    """Documents as a corpus with their labels. Other input stays as it is."""
    return as_corpus(texts.table) if (texts := labelled_texts(X, None, language, "X")) else X


def raw_sentences(given: Any, language: str, conventions: Conventions | None) -> Any:
    """Strings and documents as a corpus. Other input stays as it is."""
    if are_texts(given):
        given = [each.text for each in annotated_texts(given, "unlabeled")]
    if not are_strings(given := as_list(given)):
        return given
    return as_corpus(TextWords.of(given, language, conventions).table("unlabeled"))
