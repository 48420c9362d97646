"""Names or other spans in texts, for a tagger. Each word has a label in IOB2."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import groupby, pairwise
from typing import Any, ClassVar

import numpy as np

from partwise.annotating.draft import Draft, DraftWord
from partwise.annotating.tasks.task import AnnotationTask, bare, checked_label
from partwise.annotating.tasks.texts import document_text, raw_sentences, read_raw
from partwise.data.annotated import AnnotatedText, annotated_texts
from partwise.data.chunks import chunks_of
from partwise.data.converting.entities import other_keys
from partwise.data.converting.losses import Losses
from partwise.data.corpus import as_corpus, as_table
from partwise.data.entities import Entities, Entity
from partwise.data.formats.format import ReadOptions
from partwise.data.formats.reading import read_all
from partwise.data.gold_texts import gold_texts
from partwise.data.label_checks import check_chunk_labels, check_has_outside
from partwise.data.labels import TokenLabels, label_column
from partwise.data.table import UNKNOWN, Column, Origin, Table
from partwise.data.text_words import TextWords, labelled_words
from partwise.estimators.access import finder_of
from partwise.estimators.tagger import Tagger
from partwise.runtime.arrays import first_items, offsets_of
from partwise.runtime.errors import PartwiseError, warn
from partwise.tools.auditing.audit import audit
from partwise.tools.auditing.findings import Finding
from partwise.tools.suggesting.suggest import suggest

_COLUMN, _OUTSIDE = "entity", "O"


class EntityTask(AnnotationTask):
    name, kind, columns = "entities", "tagger", (_COLUMN,)
    formats: ClassVar = {
        "jsonl": ".jsonl",
        "doccano": ".jsonl",
        "prodigy": ".jsonl",
        "label-studio": ".json",
        "columns": ".conll",
        "huggingface": ".jsonl",
    }

    def annotated(self, file: str, options: ReadOptions) -> Iterator[Draft]:
        if not isinstance(found := read_all([file], options), list):
            return _from_columns(as_table(found))
        texts = gold_texts(annotated_texts(found, file))
        texts = [each._replace(entities=None) if each.is_guessed else each for each in texts]
        return self._from_texts(texts, file)

    def raw(self, file: str, options: ReadOptions, base: Any) -> Iterator[str | Draft]:
        if not isinstance(found := read_raw(file, options, None), list):
            return raw_sentences(found)
        texts = [each._replace(entities=None) for each in annotated_texts(found, file)]
        return (
            self._from_texts(texts, file)
            if any(len(each) > 1 for each in found)
            else map(document_text, found)
        )

    def cut(self, text: str, model: Any) -> Draft:
        words = TextWords.of([text], self.language, model and finder_of(model).segmenter)
        _, starts, stops = words.located(*words.tokens.word_bounds().T)
        return _draft(text, np.unique(np.stack([starts, stops], axis=1), axis=0).tolist())

    def guess(self, draft: Draft, model: Any) -> None:
        for word in draft.words:
            word.guessed, word.probabilities = {_COLUMN: _OUTSIDE}, {}
        if model is None:
            return
        # The word after a confirmed entity may be anything but more of it.
        opening = {label for label in map(str, model.classes_) if not label.startswith("I-")}
        labels = [word.confirmed.get(_COLUMN) for word in draft.words]
        pins = [
            own or (opening if before not in (None, _OUTSIDE) else None)
            for before, own in pairwise([None, *labels])
        ]
        (found,) = model.predict(
            [[word.form for word in draft.words]], keep=[pins], confidence=True
        )
        for word, (label, probability) in zip(draft.words, found, strict=True):
            word.guessed[_COLUMN], word.probabilities[_COLUMN] = label, round(probability, 3)

    def choices(self, model: Any) -> dict[str, list[str]]:
        return {_COLUMN: list(map(str, model.classes_)) if model else []}

    def set(self, draft: Draft, first: int, last: int, column: str, label: str) -> None:
        """The label is an entity's type, or O."""
        label = checked_label(label, True)
        for at, word in enumerate(draft.words[first : last + 1]):
            word.confirm(_COLUMN, label if label == _OUTSIDE else f"{'I' if at else 'B'}-{label}")
        for word in draft.words[last + 1 : last + 2]:
            if (after := word.confirmed.get(_COLUMN, "")).startswith("I-"):
                word.confirmed[_COLUMN] = f"B{after[1:]}"

    def accept(self, draft: Draft) -> None:
        super().accept(draft)
        self.mend(draft)

    def divide(self, word: DraftWord, second: DraftWord) -> None:
        if label := word.confirmed.get(_COLUMN):
            second.confirmed[_COLUMN] = label if label == _OUTSIDE else f"I{label[1:]}"

    def mend(self, draft: Draft) -> None:
        before = _OUTSIDE
        for word in draft.words:
            label = word.confirmed.get(_COLUMN, _OUTSIDE)
            if label.startswith("I-") and before[2:] != label[2:]:
                word.confirmed[_COLUMN] = f"B{label[1:]}"
            before = label

    def check_base(self, base: Any) -> None:
        (finder := finder_of(base)).check()
        labels = set(map(str, base.classes_))
        is_iob2 = all(each == _OUTSIDE or each[:2] in ("B-", "I-") for each in labels)
        if not (is_iob2 and finder.stage.scheme == "IOB2" and finder.stage.has_probabilities):
            raise PartwiseError("a base for entities needs labels such as B-PER, and confidences")
        if finder.stage.mix:
            raise PartwiseError(
                "a tagger with an encoder cannot continue training; use a linear one"
            )

    def train(
        self, drafts: Sequence[Draft], raw: Sequence[str], base: Any, n_jobs: int | None
    ) -> Any:
        known = [_entities(part) for draft in drafts for part in _confirmed_parts(draft)]
        if not (any(known) or (base and known)):
            return None
        texts, spans = (
            [each.text for each in known],
            [[(*e[:2], e.label) for e in each] for each in known],
        )
        if base:
            return copy(base).set_params(warm_start=True, n_jobs=n_jobs).fit(texts, spans)
        model = Tagger(language=self.language, n_jobs=n_jobs)
        return model.fit(texts, spans, unlabeled=list(raw) or None)

    def score(self, model: Any, drafts: Sequence[Draft]) -> dict[str, float]:
        gold = [_entities(part) for draft in drafts for part in _confirmed_parts(draft)]
        counts = Counter[str]()
        for right, found in zip(
            gold, model.entities([each.text for each in gold]) if gold else (), strict=True
        ):
            same = {each[:4] for each in right} & {each[:4] for each in found}
            counts.update(right=2 * len(same), all=len(right) + len(found))
        return {"F1 of entities": counts["right"] / counts["all"]} if counts["all"] else {}

    def rank(
        self, model: Any, texts: Sequence[str], done: Sequence[Draft], count: int
    ) -> list[int]:
        pool = [{"text": text, "position": at} for at, text in enumerate(texts)]
        chosen = suggest(model, pool, count, annotated=self.gold(list(map(bare, done))))
        return [each["position"] for each in chosen]

    def gold(self, drafts: Sequence[Draft], holds_unknown: bool = True) -> Any:
        if holds_unknown:
            words = [word for draft in drafts for word in draft.words]
            labels = Column.of(word.confirmed.get(_COLUMN, UNKNOWN) for word in words)
            columns = {
                "form": Column.of(" ".join(w.form.split()) for w in words),
                "column2": labels,
            }
            offsets = offsets_of([len(draft.words) for draft in drafts])
            return as_corpus(Table.of(columns, offsets, "the project"))
        whole = [each for each in drafts if all(_COLUMN in word.confirmed for word in each.words)]
        if len(whole) < len(drafts):
            warn(
                f"{len(drafts) - len(whole):,} texts are left out, since they have words without a "
                "confirmed label, which offsets cannot show; the format columns has them all"
            )
        # With "answer", a text without entities is known to have been annotated.
        return [each.notes | _entities(each).as_document() | {"answer": "accept"} for each in whole]

    def audit(self, drafts: Sequence[Draft]) -> list[Finding]:
        return [each._replace(column=_COLUMN) for each in audit(self.gold(drafts), n_jobs=1)]

    def _from_texts(self, texts: Sequence[AnnotatedText], file: str) -> Iterator[Draft]:
        words = labelled_words(texts, self.language, file)
        spans, labels = (
            Origin.of(words.table).spans.tolist(),
            words.table.columns["column2"].strings(),
        )
        bounds = words.table.offsets[words.owners.searchsorted(np.arange(len(texts) + 1))]
        for each, (start, stop) in zip(texts, pairwise(bounds.tolist()), strict=True):
            draft = _draft(each.text, spans[start:stop])
            for word, label in zip(draft.words, labels[start:stop], strict=True):
                word.confirmed = {} if label == UNKNOWN else {_COLUMN: label}
            draft.notes = {k: v for k, v in other_keys(each, Losses()).items() if k != "answer"}
            yield draft


def _draft(text: str, spans: Sequence[Sequence[int]]) -> Draft:
    starts = [*(start for start, _ in spans), len(text)]
    words = [DraftWord(text[a:b], text[b:c]) for (a, b), c in zip(spans, starts[1:], strict=True)]
    return Draft(words, text[: starts[0]])


def _from_columns(table: Table) -> Iterator[Draft]:
    """Labels of any scheme become IOB2."""
    labels = TokenLabels.of_table(table, column := label_column(table, None))
    check_chunk_labels(labels, table.place)
    check_has_outside(labels, table)
    classes = [*dict.fromkeys([_OUTSIDE, *labels.classes()])]
    if table.is_conllu or not (chunks := chunks_of(tuple(classes))).are_chunks:
        raise PartwiseError(f"{table.name}: {table.title_of(column)} has no labels such as B-PER")
    codes = labels.single(classes)
    words = [
        DraftWord(form, confirmed={_COLUMN: _OUTSIDE} if code >= 0 else {})
        for form, code in zip(table.columns["form"].strings(), codes.tolist(), strict=True)
    ]
    for first, last, kind in zip(
        *chunks.spans(codes.clip(0), first_items(table.offsets)), strict=True
    ):
        for at in range(first, last + 1):
            words[at].confirmed[_COLUMN] = (
                f"{'I' if at > first else 'B'}-{chunks.kinds[kind] or 'span'}"
            )
    for start, stop in table.bounds():
        words[stop - 1].space = ""
        yield Draft(words[start:stop])


def _confirmed_parts(draft: Draft) -> Iterator[Draft]:
    """The stretches between the words whose labels are not confirmed."""
    runs = groupby(draft.words, lambda word: _COLUMN in word.confirmed)
    return (Draft(list(words)) for is_confirmed, words in runs if is_confirmed)


def _entities(draft: Draft) -> Entities:
    found, start = Entities(text := draft.text), len(draft.lead)
    for word in draft.words:
        label, stop = word.confirmed[_COLUMN], start + len(word.form)
        if label != _OUTSIDE:
            first = found.pop().start if label.startswith("I-") and found else start
            found.append(Entity(first, stop, text[first:stop], label[2:]))
        start = stop + len(word.space)
    return found
