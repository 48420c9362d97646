"""One label for each document, for a classifier."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

import numpy as np

from partwise.annotating.draft import Draft, DraftWord
from partwise.annotating.tasks.task import AnnotationTask, checked_label
from partwise.annotating.tasks.texts import document_text
from partwise.data.documents import Document, has_label
from partwise.data.formats.format import ReadOptions
from partwise.data.formats.reading import read_all
from partwise.data.label_columns import filled_columns, labelled_by
from partwise.data.values import as_label
from partwise.estimators.document_classifier import DocumentClassifier
from partwise.runtime.errors import PartwiseError
from partwise.tools.auditing.audit import audit
from partwise.tools.auditing.findings import Finding
from partwise.tools.suggesting.suggest import suggest

_COLUMN = "label"
# A classifier cannot go on from another's weights, so a base serves up to so many labels.
_TO_REPLACE_BASE = 50


class DocumentTask(AnnotationTask):
    name, kind, columns, has_words = "documents", "classifier", (_COLUMN,), False
    formats: ClassVar = {"sheet": ".csv", "jsonl": ".jsonl", "json": ".json"}

    def annotated(self, file: str, options: ReadOptions) -> Iterator[Draft]:
        documents = read_all([file], options._replace(plain="text"))
        documents = labelled_by(documents, options.titles.label)
        if documents and not any(map(has_label, documents)):
            raise PartwiseError(
                f"{file}: no document has a label{filled_columns(documents)}; name the labels with "
                "--label-column, or give the file as --texts"
            )
        for document in documents:
            draft = _draft(document, options.titles.label)
            if has_label(document):
                if (label := as_label(document[_COLUMN])) is None:
                    raise PartwiseError(
                        f"{document.place}: the page takes one label for a document"
                    )
                draft.words[0].confirmed[_COLUMN] = checked_label(str(label), True)
            yield draft

    def raw(self, file: str, options: ReadOptions, base: Any) -> Iterator[str | Draft]:
        """A text file is one document among several files, and alone has one on each line."""
        plain = "text" if options.has_several_files else "lines"
        documents = read_all([file], options._replace(plain=plain))
        title = options.titles.label
        return (_draft(each, title) for each in documents)

    def cut(self, text: str, model: Any) -> Draft:
        return Draft([DraftWord(text, "")])

    def guess(self, draft: Draft, model: Any) -> None:
        """Every label gets its probability, so that the page can show them all."""
        (word,) = draft.words
        word.guessed, word.probabilities = {}, {}
        if model is not None:
            (found,), labels = model.predict_proba([word.form]), list(map(str, model.classes_))
            word.guessed[_COLUMN], word.probabilities[_COLUMN] = (
                labels[found.argmax()],
                round(float(found.max()), 3),
            )
            word.probabilities |= {
                f"={k}": round(float(p), 3) for k, p in zip(labels, found, strict=True)
            }

    def choices(self, model: Any) -> dict[str, list[str]]:
        return {_COLUMN: list(map(str, model.classes_)) if model else []}

    def set(self, draft: Draft, first: int, last: int, column: str, label: str) -> None:
        draft.words[0].confirm(_COLUMN, checked_label(label, True))

    def check_base(self, base: Any) -> None:
        if base.multi_label or base.label_columns:
            raise PartwiseError("the page takes one label for a document, and this base gives more")

    def train(
        self, drafts: Sequence[Draft], raw: Sequence[str], base: Any, n_jobs: int | None
    ) -> Any:
        texts, labels = _labelled(drafts)
        if len(set(labels)) < 2 or (base and len(labels) < _TO_REPLACE_BASE):
            return None
        model = DocumentClassifier(
            language=self.language, encoder=base and base.encoder, n_jobs=n_jobs
        )
        return model.fit(texts, labels, unlabeled=list(raw) or None)

    def score(self, model: Any, drafts: Sequence[Draft]) -> dict[str, float]:
        texts, labels = _labelled(drafts)
        return (
            {"accuracy": float(np.mean(model.predict(texts).astype(str) == labels))}
            if texts
            else {}
        )

    def rank(
        self, model: Any, texts: Sequence[str], done: Sequence[Draft], count: int
    ) -> list[int]:
        pool = [{"text": text, "position": at} for at, text in enumerate(texts)]
        chosen = suggest(model, pool, count, annotated=[{"text": each.text} for each in done])
        return [each["position"] for each in chosen]

    def gold(self, drafts: Sequence[Draft], holds_unknown: bool = True) -> Any:
        labels = (each.words[0].confirmed.get(_COLUMN) for each in drafts)
        return [
            {"text": d.text, _COLUMN: label} | d.notes
            for d, label in zip(drafts, labels, strict=True)
        ]

    def audit(self, drafts: Sequence[Draft]) -> list[Finding]:
        return audit(self.gold(drafts), language=self.language, n_jobs=1)


def _draft(document: Document, title: str | None) -> Draft:
    """The page labels whole documents, so any sentences of one are not kept."""
    others = {k: v for k, v in document.items() if k not in ("text", _COLUMN, title, "children")}
    return Draft([DraftWord(document_text(document), "")], notes=others)


def _labelled(drafts: Sequence[Draft]) -> tuple[list[str], list[str]]:
    words = [each.words[0] for each in drafts if each.labels()]
    return [word.form for word in words], [word.confirmed[_COLUMN] for word in words]
