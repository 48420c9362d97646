"""Sentences with tags, features, lemmas and trees, for a pipeline."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from partwise.annotating.draft import Draft, DraftWord
from partwise.annotating.tasks.conllu import LABELS, drafts_of, table_of
from partwise.annotating.tasks.task import AnnotationTask, bare, checked_label
from partwise.annotating.tasks.texts import document_text, raw_sentences, read_raw
from partwise.data.conllu import check_treebank, conllu_of
from partwise.data.corpus import as_corpus, as_table
from partwise.data.formats.format import ReadOptions
from partwise.data.formats.reading import read_all
from partwise.data.formats.text import table_of_strings
from partwise.data.running_text import Place, table_of_texts, tokens_of
from partwise.data.table import UNKNOWN, Column, Table
from partwise.estimators.access import pipeline_of
from partwise.estimators.pipeline import Pipeline
from partwise.runtime.errors import PartwiseError
from partwise.stages.parsing.stage import ParserStage
from partwise.stages.stage import Want
from partwise.tools.auditing.audit import audit
from partwise.tools.auditing.findings import Finding
from partwise.tools.suggesting.suggest import suggest

_ROOT = "root"
# Accepting an item confirms its guesses. So a stray lemma or feature must not start the model
# guessing a column that the annotator does not mean to check.
_OPTIONAL, _LABELS_TO_GUESS_FROM = ("lemma", "xpos", "feats"), 20
# Offered until a model knows better. They are those of Universal Dependencies.
_USUAL = {
    "upos": "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X",
    "deprel": "acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det "
    "discourse dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan "
    "parataxis punct reparandum root vocative xcomp",
}


class Trees(AnnotationTask):
    name, kind, columns = "trees", "pipeline", LABELS
    formats: ClassVar = {"conllu": ".conllu"}

    def annotated(self, file: str, options: ReadOptions) -> Iterator[Draft]:
        check_treebank(table := as_table(read_all([file], options)))
        return drafts_of(table, True)

    def raw(self, file: str, options: ReadOptions, base: Any) -> Iterator[str | Draft]:
        found = read_raw(file, options, segmenter := _segmenter(base))
        if isinstance(found, list):
            found = table_of_strings(list(map(document_text, found)), self.language, segmenter)
        return (
            drafts_of(found, False)
            if found.is_conllu and not found.origin
            else raw_sentences(found)
        )

    def cut(self, text: str, model: Any) -> Draft:
        table = table_of_texts(
            [(f"{text} ", Place("", ""))], "lines", self.language, _segmenter(model)
        )
        (draft,) = drafts_of(table, False)
        return replace(draft, notes={})

    def guess(self, draft: Draft, model: Any) -> None:
        for word in draft.words:
            word.guessed, word.probabilities = {}, {}
        if model is None:
            return
        pipeline, pins = pipeline_of(model), table_of([draft])
        # In a table, a word with a tag and no features may be taken to have none. So the confirmed
        # features are put in after the tagger has run.
        table = pins.blanked(["feats"])
        for number, stage in enumerate(pipeline.stages):
            found = pipeline.apply(number, table, Want(True, stage.has_probabilities))
            for name, column in found.columns.items():
                for word, label in zip(draft.words, column.strings(), strict=True):
                    word.guessed |= {name: label} if label != UNKNOWN or name == "feats" else {}
                labels = Column.of(word.shown(name) or UNKNOWN for word in draft.words)
                table = table.with_columns({name: labels})
            for name, probabilities in found.probabilities.items():
                for word, probability in zip(draft.words, probabilities.tolist(), strict=True):
                    word.probabilities[name] = round(probability, 3)

    def choices(self, model: Any) -> dict[str, list[str]]:
        found = {name: labels.split() for name, labels in _USUAL.items()}
        for stage in pipeline_of(model).stages if model else ():
            own: Any = stage
            if isinstance(stage, ParserStage):
                found["deprel"] += stage.labeller.relations
            elif stage.writes != {"lemma"}:
                names = own.joint_columns or stage.writes
                for name, cells in zip(names, own.cells_of(own.classes), strict=True):
                    found[name] = [*found.get(name, ()), *cells.values]
        return found

    def set(self, draft: Draft, first: int, last: int, column: str, label: str) -> None:
        word, label = draft.words[first], checked_label(label, column == "lemma")
        if label == UNKNOWN and column not in ("feats", "lemma"):
            raise PartwiseError('_ is no label; choose "Not sure" to leave this open')
        if column == "head":
            _attach(draft, first, label)
        elif column == "deprel":
            # A relation names an arc, so it confirms the head that is shown.
            if (head := "0" if label == _ROOT else word.shown("head")) is None:
                raise PartwiseError("give this word a head first, and then its relation")
            _attach(draft, first, head)
        if column == "feats":
            label = "|".join(sorted(label.split("|"), key=str.lower))  # As UD orders them.
        word.confirm(column, label)

    def accept(self, draft: Draft) -> None:
        has_features = any(word.shown("feats") not in (None, UNKNOWN) for word in draft.words)
        for word in draft.words:
            if has_features and word.shown("upos"):
                word.guessed.setdefault("feats", UNKNOWN)
            if "head" in word.unsure:
                word.guessed.pop("deprel", None)
        super().accept(draft)

    def divide(self, word: DraftWord, second: DraftWord) -> None:
        word.forget("lemma")

    def mend(self, draft: Draft) -> None:
        roots = [word for word in draft.words if word.confirmed.get("head") == "0"]
        for word in roots[1:]:
            word.forget("head", "deprel")
        _drop_enhanced_graph(draft)

    def train(
        self, drafts: Sequence[Draft], raw: Sequence[str], base: Any, n_jobs: int | None
    ) -> Any:
        if not (drafts := [each for each in drafts if each.labels()]):
            return None
        counts = Counter(k for each in drafts for k, label in each.labels() if label != UNKNOWN)
        rare = [name for name in _OPTIONAL if counts[name] < _LABELS_TO_GUESS_FROM]
        rare = [name for name in rare if not (base and name in pipeline_of(base).writes)]
        table = as_table(self._to_learn(drafts)).blanked(rare)
        if not any(map(table.has, LABELS)):
            return None
        model = Pipeline(language=self.language, base=base, n_jobs=n_jobs)
        return model.fit(as_corpus(table), unlabeled=["\n\n".join(raw)] if raw else None)

    def score(self, model: Any, drafts: Sequence[Draft]) -> dict[str, float]:
        gold, found = table_of(drafts), as_table(model.predict(self.gold(list(map(bare, drafts)))))
        scores = dict[str, float]()
        for name, columns in (
            ("tags", ["upos"]),
            ("heads", ["head"]),
            ("heads and relations", ["head", "deprel"]),
        ):
            known = np.all([gold.columns[each].known() for each in columns], axis=0)
            right = np.all(
                [gold.columns[each].equal(found.columns[each]) for each in columns], axis=0
            )
            scores |= {name: float(right[known].mean())} if known.any() else {}
        return scores

    def rank(
        self, model: Any, texts: Sequence[str], done: Sequence[Draft], count: int
    ) -> list[int]:
        tokens = tokens_of(texts, "lines", self.language, _segmenter(model))
        pool = conllu_of(tokens.forms(), tokens.word_offsets(), "the texts")
        pool = replace(pool, lines=pool.per_token(np.arange(len(pool), dtype=np.int32)))
        chosen = as_table(suggest(model, as_corpus(pool), count, annotated=self.gold(done)))
        return list(map(int, chosen.lines[chosen.offsets[:-1]]))

    def named(self, draft: Draft, name: str) -> Draft:
        """UD asks for an ID on every sentence."""
        if "# sent_id" not in (comments := draft.notes.get("comments", "")):
            name = re.sub(r"[\s/]", "-", name)
            draft.notes["comments"] = f"{comments}# sent_id = {name}\n"
        return draft

    def gold(self, drafts: Sequence[Draft], holds_unknown: bool = True) -> Any:
        return as_corpus(table_of(drafts))

    def audit(self, drafts: Sequence[Draft]) -> list[Finding]:
        return audit(self._to_learn(drafts), n_jobs=1)

    def _to_learn(self, drafts: Sequence[Draft]) -> Any:
        """CoNLL-U cannot say that one word's features are unknown, only that a sentence's are."""
        table: Table = table_of(drafts)
        is_whole = [all("feats" in word.confirmed for word in each.words) for each in drafts]
        blank = Column.constant(UNKNOWN, table.size)
        feats = table.columns["feats"].where(table.per_token(np.array(is_whole)), blank)
        return as_corpus(table.with_columns({"feats": feats}))


def _segmenter(model: Any) -> Any:
    return model and pipeline_of(model).segmenter


def _attach(draft: Draft, at: int, label: str) -> None:
    """Any confirmed arc that could not be in one tree with the new one is given up."""
    words, word = draft.words, draft.words[at]
    if not (label.isascii() and label.isdigit() and at + 1 != (head := int(label)) <= len(words)):
        raise PartwiseError("a word's head is another word of its sentence, or the root")
    if word.confirmed.get("head") != str(head):
        _drop_enhanced_graph(draft)
    if (word.confirmed.get("head") == "0") != (head == 0):
        word.forget("deprel")
    for other in words:
        if head == 0 and other is not word and other.confirmed.get("head") == "0":
            other.forget("head", "deprel")
    above = head
    while above > 0 and "head" in (other := words[above - 1]).confirmed:
        if (above := int(other.confirmed["head"])) == at + 1:
            other.forget("head", "deprel")
            break
    word.confirm("head", str(head))
    if head == 0 and not word.guessed.get("deprel"):  # There is no model to name it.
        word.confirmed.setdefault("deprel", _ROOT)


def _drop_enhanced_graph(draft: Draft) -> None:
    """It describes the tree that was, and the page cannot show it."""
    for word in draft.words:
        word.rest = {key: text for key, text in word.rest.items() if key not in ("deps", "after")}
