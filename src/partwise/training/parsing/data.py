"""What a parser is trained on: its trees, raw text and dev data, and the columns that it reads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from partwise.data.duplicates import texts_of, usable_as_dev
from partwise.data.table import Table
from partwise.data.trees import NO_HEAD, heads_of
from partwise.features.arcs import PAIR_NAMES
from partwise.features.forest import BUILT_IN
from partwise.features.properties import definition
from partwise.features.templates import atoms_of
from partwise.runtime.arrays import Bools
from partwise.runtime.errors import PartwiseError
from partwise.stages.parsing.inputs import (
    INPUT_COLUMNS,
    LEAST_SHARED,
    TAG_COLUMNS,
    Attacher,
    Roles,
    check_columns,
    check_sentences,
    share_among,
)
from partwise.stages.parsing.long_sentences import MAX_WORDS, within_limit


class ParserData(NamedTuple):
    """`trees` have some heads, and `raw` has none. Each tree has so many `copies` in a row."""

    trees: Table
    raw: Table
    roles: Roles
    dev: Table | None = None
    seed: int = 0
    n_jobs: int | None = 1
    copies: int = 1

    @property
    def heads(self) -> int:
        """The number of known heads, without the copies."""
        return known_heads(self.trees) // self.copies

    @property
    def supervision(self) -> str:
        if not len(self.raw):
            return "supervised"
        return "semi-supervised" if len(self.trees) else "unsupervised"

    def dev_score(self, templates: list[str]) -> Callable[[Attacher], float] | None:
        """UAS on the dev data, if there is any, for a parser with these templates."""
        if (dev := self.dev) is None:
            return None
        check_columns(dev, roles_for(templates, self.roles))
        return lambda attacher: heads_right(attacher, dev, self.roles, self.n_jobs)


@dataclass(frozen=True)
class Method:
    """A way to train the model that finds the heads, with its settings and the `raw` text that it
    uses.
    """

    learner: str
    features: str
    raw: Table

    def train(self, data: ParserData) -> tuple[Attacher, int]:
        """The model, and its number of iterations."""
        raise NotImplementedError


def heads_right(attacher: Attacher, gold: Table, roles: Roles, n_jobs: int | None) -> float:
    heads = heads_of(gold)
    return float((attacher.parse(gold, roles, False, n_jobs) == heads)[heads != NO_HEAD].mean())


def split_by_labels(given: Table, unlabeled: Table) -> tuple[Table, Table]:
    """The sentences that have any head, and all the others, with no heads."""
    check_sentences(given)
    check_sentences(unlabeled)
    given, unlabeled = within_limit(given), within_limit(unlabeled)
    if not len(given) + len(unlabeled):
        raise PartwiseError(f"{given.name}: there are no sentences to train on")
    labelled = given.per_sentence(heads_of(given) != NO_HEAD) > 0
    raw = Table.concatenate([given.take(np.flatnonzero(~labelled)), unlabeled])
    return given.take(np.flatnonzero(labelled)), raw.blanked(["head", "deprel"])


def are_usable_trees(table: Table) -> Bools:
    """Marks the sentences that have some head, and are short enough to train a parser on."""
    return (table.per_sentence(table.columns["head"].known()) > 0) & (table.lengths <= MAX_WORDS)


def known_heads(table: Table) -> int:
    return int((heads_of(table) != NO_HEAD).sum())


def choose_roles(*tables: Table) -> dict[str, str]:
    """The column for each role in templates, among those that all the tables fill.

    The tag is UPOS unless XPOS covers far more words, and the word itself if there is neither.
    """
    coverage = {
        name: min(float(table.columns[name].known().mean()) for table in tables if len(table))
        for name in INPUT_COLUMNS
    }
    tags = [name for name in TAG_COLUMNS if coverage[name] > 0]
    if coverage["upos"] < coverage["xpos"] / 2:
        tags = ["xpos"]
    roles = {"word": "form", "lemma": "lemma", "feats": "feats"}
    roles = {role: name for role, name in roles.items() if coverage[name] > 0}
    tags = tags or ["form"]
    # Templates about a missing lemma or fine tag still help when given the next best thing.
    stand_ins = {"lemma": "form"} if "word" in roles else {}
    return stand_ins | roles | {"tag": tags[0], "finetag": tags[-1]}


def usable(templates: Sequence[str], roles: Roles) -> list[str]:
    return [template for template in templates if roles_needed([template]) <= roles.keys()]


def roles_for(templates: Sequence[str], roles: Roles) -> dict[str, str]:
    return {role: roles[role] for role in sorted(roles_needed(templates) | {"tag"})}


def roles_needed(templates: Sequence[str]) -> set[str]:
    names = {atom.name for template in templates for atom in atoms_of(template)}
    return {definition(name)[0] for name in names.difference(BUILT_IN, PAIR_NAMES)}


def dev_trees(dev: Table, trees: Table) -> Table:
    """The dev sentences that are not among the training trees."""
    check_sentences(dev)
    if not (dev := within_limit(dev)).has("head"):
        raise PartwiseError(f"{dev.name}: the dev data has no heads to score against")
    has_heads = dev.per_sentence(heads_of(dev) != NO_HEAD) > 0
    return dev.take(np.flatnonzero(usable_as_dev(texts_of(dev), texts_of(trees), has_heads)))


def check_raw_text(raw: Table, trees: Table, roles: Roles) -> None:
    """Learning from raw text goes by its tags, so each file needs some, and of the trees' kind."""
    column, files = roles["tag"], raw.files.take(raw.offsets[:-1]).compact()
    if column not in TAG_COLUMNS and len(trees):
        raise PartwiseError(
            f"{trees.name}: beside raw text, trees need part-of-speech tags in UPOS or XPOS; tag "
            "them first"
        )
    model = trees
    for code, name in enumerate(files.values):
        text = raw.take(np.flatnonzero(files.codes == code))
        if not any(map(text.has, TAG_COLUMNS)):
            raise PartwiseError(
                f"{name}: sentences without trees need part-of-speech tags in UPOS or XPOS; tag "
                "them first, or name a tagger with --tagger"
            )
        model = model if len(model) else text
        pair = model.columns[column], text.columns[column]
        shared = max(share_among(one, other.compact().values) for one, other in (pair, pair[::-1]))
        if shared < LEAST_SHARED or not text.has(column):
            raise PartwiseError(
                f"{model.files.at(0)} and {name} have different tag sets in {column.upper()}; "
                "tag both the same way"
            )
