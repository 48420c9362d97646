"""A fast linear model that imitates a slow one."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from partwise.data.conllu import COLUMNS, as_conllu, check_treebank
from partwise.data.corpus import Sentence, as_corpus, as_table
from partwise.data.duplicates import are_new, texts_of
from partwise.data.lookalikes import respelled_table
from partwise.data.prose import language_code
from partwise.data.running_text import cut_again
from partwise.data.table import Table, column_name
from partwise.estimators.access import adopt_segmenter, check_options, kind_of, pipeline_of
from partwise.estimators.loading import load
from partwise.estimators.pipeline import Pipeline
from partwise.estimators.raw_text import raw_table
from partwise.estimators.tagger import Tagger
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError, warn
from partwise.stages.stage import Want
from partwise.stages.tagging.labels import by_sentence

_FEW_WORDS = 5000


def distill(
    teacher: Any,
    texts: Any,
    *,
    annotated: Iterable[Sentence] | None = None,
    language: str | None = None,
    random_state: int | None = 0,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Any:
    """Train a fast linear `Pipeline` or `Tagger` on raw text that the `teacher` labels.

    The teacher is a trained model, its path, or the name of a ready model: "english" or
    "universal". `texts` is a corpus, a list of strings, or the path of a file or folder. The new
    model also learns from any `annotated` sentences, and needs no PyTorch. It splits text as the
    teacher does, or by the rules of `language` if that is given.
    """
    teacher = load(teacher) if isinstance(teacher, str | os.PathLike) else teacher
    if (kind := kind_of(teacher)) not in ("pipeline", "tagger"):
        raise PartwiseError(f"the teacher must be a Pipeline or a Tagger; got {teacher!r:.60}")
    stages = pipeline_of(teacher)
    language = language_code(language or stages.language or "en")
    raw = cut_again(raw_table(texts, language, stages.segmenter), stages.segmenter)
    given = [] if annotated is None else [as_table(annotated)]
    for each in given:  # The teacher's guesses must not contradict the annotation.
        raw = raw.take(np.flatnonzero(are_new(texts_of(as_conllu(raw)), texts_of(as_conllu(each)))))
    if not raw.size:
        raise PartwiseError(f"{raw.name}: there is no raw text for the teacher to label")
    if raw.size < _FEW_WORDS:
        warn(f"{raw.size:,} words teach little; give at least {_FEW_WORDS:,}, and better 100,000")
    student: Any
    if kind == "pipeline":
        student, raw = Pipeline(language=language), as_conllu(raw).blanked(COLUMNS[2:9])
        for each in given:
            check_treebank(each)
    else:
        student, (tagger,) = Tagger(), stages.stages
        raw, given = _for_tagger(student, tagger, raw, given)
    check_options(student.set_params(random_state=random_state, n_jobs=n_jobs))
    with progress.shown(verbose):
        progress.say(f"The teacher labels {raw.size:,} words.")
        labelled = replace(stages, n_jobs=n_jobs).predict(raw, Want())[0]
        both = Table.concatenate([*given, labelled])
        if stages.segmenter:
            both = respelled_table(both, stages.segmenter.lookalikes)
        # A table holds only text, so labels that were numbers go as lists.
        if kind == "tagger" and not isinstance(teacher.classes_[0], str):
            labels = both.columns[column_name(2)].integers(int).tolist()
            words = both.columns["form"].strings()
            student.fit(*(by_sentence(each, both.offsets) for each in (words, labels)))
        else:
            student.fit(as_corpus(both))
    # The student takes the teacher's segmenter only if that was trained, and is not just rules.
    segmenter = stages.segmenter
    if segmenter and segmenter.has_learned and segmenter.language in (None, language):
        adopt_segmenter(student, segmenter)
    return student


def _for_tagger(
    student: Tagger, teacher: Any, raw: Table, given: list[Table]
) -> tuple[Table, list[Table]]:
    """`raw` and `given` in one layout: CoNLL-U if the teacher used that, or words and labels."""
    if teacher.column in COLUMNS:
        student.set_params(column=teacher.column)
        return as_conllu(raw).blanked([teacher.column]), given
    found = []
    for table in given:
        if (name := teacher.target.checked(table)) not in table.columns:
            raise PartwiseError(f"{table.name}: the annotated sentences have no labels")
        found.append(table.words_alone().with_columns({column_name(2): table.columns[name]}))
    return raw.words_alone(), found
