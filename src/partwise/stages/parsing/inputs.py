"""Which columns a parser reads, what it asks of its input, and what finds the heads."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from partwise.data.table import UNKNOWN, Column, Table
from partwise.runtime.arrays import Array, Ints
from partwise.runtime.errors import PartwiseError, warn

TAG_COLUMNS = ("upos", "xpos")
INPUT_COLUMNS = ("form", "lemma", "feats", *TAG_COLUMNS)

LEAST_SHARED = 0.25

Roles = Mapping[str, str]


def upos_of(table: Table, roles: Roles) -> Column | None:
    """The tags that a network may see. A column that the parser does not read may be gold."""
    return table.columns["upos"] if "upos" in roles.values() else None


def check_sentences(table: Table) -> None:
    if not table.is_conllu:
        raise PartwiseError(
            f"{table.name}: a parser reads CoNLL-U, with 10 tab-separated columns, and this is "
            f"{table.format}; for plain text, say --format text and name a --tagger"
        )


def check_columns(table: Table, roles: Roles) -> None:
    """Refuse a sentence that has none of the model's tags, and warn of other missing columns."""
    wanted = sorted(set(roles.values()))
    missing = [name for name in wanted if len(table) and not table.has(name)]
    tags = [name for name in wanted if name in TAG_COLUMNS]
    if tags and set(tags) <= set(missing):
        raise PartwiseError(
            f"{table.name}: this model needs part-of-speech tags in {_listed(tags, 'or')}, "
            "and the input has none there; tag it first, or name a tagger with --tagger"
        )
    if tags:
        tagged = table.per_sentence(np.any([table.columns[name].known() for name in tags], axis=0))
        table.refuse(
            table.per_token(tagged == 0),
            lambda _: (
                f"this model needs part-of-speech tags in {_listed(tags, 'or')}, and this sentence "
                "has none there; tag it first, or name a tagger with --tagger"
            ),
        )
    if missing:
        warn(
            f"{table.name}: the model was trained with {_listed(missing, 'and')}, which the input "
            "lacks; the trees may be less accurate"
        )


def check_tags(table: Table, roles: Roles, known: Sequence[str]) -> None:
    """Warn of tags from another set than the model's."""
    tags = table.columns[column := roles["tag"]]
    if known and table.has(column) and not are_among(tags, known):
        unseen = sorted(set(tags.compact().values) - {UNKNOWN, *known})[:3]
        warn(
            f"{table.name}: the model has not seen most of the tags in {column.upper()}, such as "
            f"{' '.join(unseen)}; tag the input as the training data was"
        )


def are_among(tags: Column, known: Sequence[str]) -> bool:
    """Whether the tags are of the same set as the known ones."""
    return share_among(tags, known) >= LEAST_SHARED


def share_among(tags: Column, known: Sequence[str]) -> float:
    """The share of the tagged words whose tag is among the known ones."""
    tagged = tags.known()
    return float((tagged & (tags.indices_in(known) >= 0)).sum() / max(tagged.sum(), 1))


def _listed(columns: Sequence[str], conjunction: str) -> str:
    return f" {conjunction} ".join(name.upper() for name in columns)


class Attacher(Protocol):
    """A model that gives each word a head."""

    @property
    def templates(self) -> list[str]: ...

    def parse(self, table: Table, roles: Roles, keep: bool, n_jobs: int | None) -> Ints: ...

    def export(self) -> tuple[dict[str, Any], dict[str, Array]]: ...
