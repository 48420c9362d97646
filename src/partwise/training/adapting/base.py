"""Which stages of a base pipeline are used, given the labels of the new sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

from partwise.data.table import UNKNOWN, Table
from partwise.runtime.errors import PartwiseError
from partwise.stages.parsing.graph import GraphParser
from partwise.stages.parsing.inputs import TAG_COLUMNS, are_among
from partwise.stages.parsing.stage import ParserStage
from partwise.stages.record import Decision, Record, Trained
from partwise.stages.segmenter import Segmenter
from partwise.stages.sequence import role_of
from partwise.stages.tagging.stage import TaggerStage

STAGES = ("tagger", "lemmatizer", "parser")
_START, _INHERITED = "start", "words of the base"
# A few corrected words may all have a new tag, and still be of the base's tag set.
_TAGS_TO_JUDGE = 3


@dataclass(frozen=True)
class Base:
    """Each of the `stages` has its part of the base's record. Without a base there are none."""

    record: Record | None = None
    stages: Mapping[str, Trained] = field(default_factory=dict)
    segmenter: Segmenter | None = None

    @staticmethod
    def of(base: Trained | None) -> "Base":
        """The base's segmenter is left out if neither it nor any linear stage has learned."""
        if not base:
            return Base()
        named = {role_of(stage): stage for stage in base.stage.stages}
        stages = {k: Trained(_linear(s), _part(base.record, k)) for k, s in named.items()}
        segmenter = base.segmenter
        is_used = segmenter.has_learned or any(map(_has_learned, named.values()))
        return Base(base.record, stages, segmenter if is_used else None)

    @property
    def tags(self) -> list[str]:
        """The columns that its linear tagger learned from labels."""
        tagger = self.stages.get("tagger")
        return tagger.stage.label_columns if tagger and _has_learned(tagger.stage) else []

    @property
    def sizes(self) -> dict[str, int]:
        data = self.record.data if self.record else {}
        words = data.get("words", 0) + data.get(_INHERITED, 0)
        return {_INHERITED: words} if words else {}

    def for_labels(self, given: Table, tags: Sequence[str]) -> "Base":
        """Without the stages that are trained anew. `tags` names the columns of tags to learn."""
        stages, lost = dict(self.stages), frozenset[str]()
        if tags and "tagger" in stages:
            tagger = stages["tagger"].stage
            if not tagger.target.is_induced:
                _check_tag_sets(given, tags, tagger)
            if not _has_learned(tagger):
                lost = tagger.writes.difference(() if tagger.target.is_induced else tags)
                del stages["tagger"]
        for name, column in (("lemmatizer", "lemma"), ("parser", "head")):
            if name not in stages:
                continue
            stage, has_labels = stages[name].stage, given.has(column)
            if (missing := stage.reads & lost) and not (has_labels or _is_unsupervised(stage)):
                raise PartwiseError(
                    f"{given.name}: these tags replace the base's tagger, and its {name} needs "
                    f"that one's {min(missing).upper()}; fill {column.upper()} too, or set "
                    f"{' and '.join(tags).upper()} to _"
                )
            if missing or (has_labels and not _has_learned(stage)):
                del stages[name]
        return replace(self, stages=stages)

    def start_of(self, name: str, trained: Trained) -> list[Decision]:
        """Where a stage of the new pipeline came from, if there is a base."""
        return self._start(name in self.stages, trained is self.stages.get(name))

    def start_of_segmenter(self, given: Table) -> list[Decision]:
        return self._start(self.segmenter is not None, not len(given))

    def _start(self, is_used: bool, is_kept: bool) -> list[Decision]:
        if not self.record:
            return []
        if not is_used:
            return [Decision(_START, "trained anew", "the base has no weights to go on from")]
        if is_kept:
            return [Decision(_START, "kept", "the new sentences have no labels for it")]
        return [Decision(_START, "from the base", "it goes on from the base's weights")]


def _part(record: Record, stage: str) -> Record:
    """What a pipeline's record says of one stage."""
    prefix = f"{stage}: "
    strongest = {k[len(prefix) :]: v for k, v in record.strongest.items() if k.startswith(prefix)}
    plan = (
        d._replace(name=d.name[len(prefix) :]) for d in record.plan if d.name.startswith(prefix)
    )
    return Record(strongest=strongest, plan=[each for each in plan if each.name != _START])


def _is_network_alone(stage: Any) -> bool:
    """As in `universal`, whose linear weights are all zero."""
    if isinstance(stage, ParserStage):
        return stage.labeller.mix is not None and not cast(Any, stage.attacher).weights.any()
    return stage.mix is not None and not len(stage.model.features.keys)


def _is_unsupervised(stage: Any) -> bool:
    """Only trees train a pruner. A greedy parser has had too few to count."""
    if _is_network_alone(stage):
        return False
    if isinstance(stage, ParserStage):
        return not (isinstance(stage.attacher, GraphParser) and stage.attacher.pruner.any())
    return bool(stage.target.is_induced)


def _has_learned(stage: Any) -> bool:
    return not (_is_network_alone(stage) or _is_unsupervised(stage))


def _linear(stage: Any) -> Any:
    """Without a network's scores, unless it has no others."""
    if _is_network_alone(stage):
        return stage
    if isinstance(stage, TaggerStage):
        return replace(stage, mix=None)
    if isinstance(stage.attacher, GraphParser):
        stage = replace(stage, attacher=replace(stage.attacher, mix=None))
    return replace(stage, labeller=replace(stage.labeller, mix=None))


def _check_tag_sets(given: Table, tags: Sequence[str], tagger: TaggerStage) -> None:
    for name, cells in zip(tagger.label_columns, tagger.cells_of(tagger.classes), strict=True):
        if name in tags and name in TAG_COLUMNS:
            new = sorted(set(given.columns[name].compact().values) - {UNKNOWN, *cells.values})
            if len(new) >= _TAGS_TO_JUDGE and not are_among(given.columns[name], cells.values):
                raise PartwiseError(
                    f"{given.name}: the tags in {name.upper()}, such as {' '.join(new[:3])}, are "
                    "of another set than the base's; set that column to _, or use no base, or "
                    "--encoder in its place"
                )
