"""Stages in a row. Every chain of a segmenter, a tagger and a parser runs through this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar

from partwise.data.conllu import as_conllu
from partwise.data.corpus import Sentence
from partwise.data.lookalikes import respelled
from partwise.data.model_file import require
from partwise.data.table import Table
from partwise.runtime.arrays import Array
from partwise.runtime.errors import PartwiseError, check_count
from partwise.stages.segmenter import Segmenter
from partwise.stages.stage import Prediction, Stage, State, Want, nested, within
from partwise.stages.tagging.stage import TaggerStage
from partwise.stages.writing import written


@dataclass(frozen=True)
class StageSequence:
    """A stage after the first sees only the words and what earlier stages wrote. In a test file
    the other columns are gold, and new text will not have them.

    Callers use the `segmenter` to read plain text for this pipeline. Stages that were trained as
    one model do not check each other's output, since a short text may rightly have no FEATS at all.
    """

    name: ClassVar[str] = "pipeline"

    stages: Sequence[Stage]
    segmenter: Segmenter | None = None
    n_jobs: int | None = 1
    is_one_model: bool = False

    def __post_init__(self) -> None:
        for number, (earlier, stage) in enumerate(pairwise(self.stages), 1):
            if (wanted := stage.reads - {"form"}) and wanted <= self._hidden(number):
                raise PartwiseError(
                    f"the {earlier.name} predicts {_listed(earlier.writes)}, and the {stage.name} "
                    f"reads {_listed(wanted)}; train the {stage.name} with this {earlier.name}"
                )

    @property
    def writes(self) -> frozenset[str]:
        return frozenset[str]().union(*(stage.writes for stage in self.stages))

    @property
    def language(self) -> str | None:
        """Only a `Pipeline` has one. To it, a file that is not CoNLL-U is running text."""
        return self.segmenter.language if self.segmenter else None

    @property
    def gives_columns_for_text(self) -> bool:
        """Plain text becomes CoNLL-U, unless a lone tagger's labels have no place there."""
        is_alone = len(self.stages) == 1 and not self.is_one_model
        return is_alone and getattr(self.stages[0], "prefers_columns", False)

    @property
    def has_network(self) -> bool:
        return any(getattr(getattr(s, "labeller", s), "mix", None) for s in self.stages)

    def prepared(self, table: Table, is_text: bool = False) -> Table:
        """Several stages need CoNLL-U, so of a column file they get only the words."""
        if len(self.stages) > 1 or self.is_one_model:
            return as_conllu(table)
        return table.words_alone() if is_text and self.gives_columns_for_text else table

    def predict(self, table: Table, want: Want) -> tuple[Table, Prediction]:
        """The table with every stage's labels, and the last stage's prediction.

        Alternatives are the last stage's. An earlier one, or any of one model, gives probabilities
        only if it has them.
        """
        table = self.prepared(table)
        for number, stage in enumerate(self.stages):
            lenient = Want(want.keep, want.probabilities and stage.has_probabilities)
            if stage is self.stages[-1]:
                lenient = (
                    lenient._replace(alternatives=want.alternatives) if self.is_one_model else want
                )
            prediction = self.apply(number, table, lenient)
            table = written(table, prediction, want.keep, stage.reads)
        return table, prediction

    def apply(self, number: int, table: Table, want: Want) -> Prediction:
        """One stage's prediction, for a table that has the earlier stages' labels."""
        hidden = self._hidden(number) & table.columns.keys()
        want = want._replace(checks_input=not self.is_one_model)
        stage, given = self.stages[number], table.blanked(hidden)
        words = table.columns["form"]
        usual = respelled(words, self.segmenter.lookalikes) if self.segmenter else words
        found = stage.predict(given.with_columns({"form": usual}), want, self.n_jobs)
        if usual is not words and (lemmas := found.columns.get("lemma")) and not found.alternatives:
            # A mark that is its own lemma stays the mark that was written.
            is_mark = lemmas.equal(usual) & (words.integers(len) == 1)
            is_mark &= ~(want.keep & table.columns["lemma"].known())
            found = found._replace(columns={"lemma": words.where(is_mark, lemmas)})
        return found

    def facts(self) -> dict[str, Any]:
        return {f"{role_of(s)}: {k}": v for s in self.stages for k, v in s.facts().items()}

    def state(self) -> State:
        return nested({f"{at}.{stage.name}": stage.state() for at, stage in enumerate(self.stages)})

    @staticmethod
    def restore(values: Mapping[str, Any], arrays: Mapping[str, Array]) -> "StageSequence":
        from partwise.stages.parsing.stage import ParserStage  # A lone tagger has no need of it.

        kinds: dict[str, Any] = {each.name: each for each in (TaggerStage, ParserStage)}
        require(values, "stages")
        stages = [
            kinds[k.partition(".")[2]].restore(values[k], within(k, arrays)) for k in sorted(values)
        ]
        return StageSequence(stages, is_one_model=True)

    def _hidden(self, number: int) -> frozenset[str]:
        filled = {"form"}.union(*(stage.writes for stage in self.stages[:number]))
        return self.stages[number].reads - filled if number else frozenset()


def role_of(stage: Stage) -> str:
    """Its name in a pipeline, where a tagger of lemmas is the lemmatizer."""
    return "lemmatizer" if stage.writes == {"lemma"} else stage.name


def _listed(columns: frozenset[str]) -> str:
    return " and ".join(map(str.upper, sorted(columns)))


def ranked_sentences(
    pipeline: StageSequence, table: Table, k: int, keep: bool
) -> list[list[tuple[Sentence, float]]]:
    """For each sentence, its `k` likeliest labellings with their probabilities."""
    check_count("k", k)
    copies, prediction = pipeline.predict(table, Want(keep, alternatives=int(k)))
    found: list[list[tuple[Sentence, float]]] = [[] for _ in range(len(table))]
    for copy, (sentence, probability) in enumerate(
        zip(*prediction.alternatives or (), strict=True)
    ):
        found[sentence].append((Sentence(copies, copy), probability))
    return found
