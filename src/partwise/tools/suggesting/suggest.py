"""`suggest`: the sentences or documents to annotate next."""

from collections.abc import Iterable
from typing import Any

from partwise.data.annotated import are_texts
from partwise.data.corpus import listed
from partwise.estimators.access import kind_of
from partwise.estimators.document_classifier import DocumentClassifier
from partwise.estimators.parser import Parser
from partwise.estimators.pipeline import Pipeline
from partwise.estimators.tagger import Tagger
from partwise.runtime.errors import PartwiseError, check_count
from partwise.tools.suggesting.documents import suggest_documents
from partwise.tools.suggesting.sentences import suggest_sentences
from partwise.tools.suggesting.texts import suggest_texts


def suggest(
    model: Pipeline | Parser | Tagger | DocumentClassifier,
    X: Iterable[Any],
    n: int = 20,
    *,
    tagger: Tagger | None = None,
    annotated: Iterable[Any] | None = None,
) -> Any:
    """The `n` sentences or documents of `X` from which a model would learn most, best first.

    Sentences are returned as a corpus with the model's labels, of which the uncertain ones are
    marked. Their labels in `X` are ignored. A `tagger` tags `X` for a parser, and its uncertainty
    counts too.

    For a classifier, the result is documents that have no label yet, with the model's guess as
    "suggested_label". For an entity tagger, it is documents with the predicted entities, in the
    layout that they came in.

    Items that are in `annotated` are left out, and items that resemble them rank lower.
    """
    check_count("n", n)
    check_can_suggest(model)
    if tagger is not None and kind_of(model) in ("tagger", "classifier"):
        raise PartwiseError("suggest takes a second tagger only with a parser")
    done = [] if annotated is None else annotated
    if isinstance(model, DocumentClassifier):
        return suggest_documents(model, X, n, done)
    if isinstance(model, Tagger) and are_texts(X := listed(X)):
        return suggest_texts(model, X, n, listed(done))
    return suggest_sentences(model, X, n, tagger, done)


def check_can_suggest(model: Any, place: str = "") -> None:
    if kind_of(model) not in ("pipeline", "parser", "tagger", "classifier"):
        raise PartwiseError(
            f"{place}suggest takes a pipeline, a parser, a tagger or a classifier, not a "
            f"{type(model).__name__}"
        )
