"""Which columns a parser reads, and what it asks of its input."""

from collections.abc import Mapping, Sequence

import numpy as np

from partwise.data.duplicates import texts_of, usable_as_dev
from partwise.data.table import UNKNOWN, Column, Table
from partwise.data.trees import NO_HEAD, heads_of
from partwise.estimators.parsing.long_sentences import within_limit
from partwise.estimators.sampling import short_sentences
from partwise.features.arcs import PAIR_NAMES
from partwise.features.forest import BUILT_IN
from partwise.features.properties import definition
from partwise.features.templates import atoms_of
from partwise.runtime.errors import PartwiseError, warn

TAG_COLUMNS = ("upos", "xpos")
INPUT_COLUMNS = ("form", "lemma", "feats", *TAG_COLUMNS)

_MOST_RAW_WORDS = 16_000
_LEAST_SHARED = 0.25

Roles = Mapping[str, str]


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


def known_heads(table: Table) -> int:
    return int((heads_of(table) != NO_HEAD).sum())


def short_sample(raw: Table) -> Table:
    return raw.take(short_sentences(raw.lengths, _MOST_RAW_WORDS))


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
        if shared < _LEAST_SHARED or not text.has(column):
            raise PartwiseError(
                f"{model.files.at(0)} and {name} have different tag sets in {column.upper()}; "
                "tag both the same way"
            )


def check_tags(table: Table, roles: Roles, known: Sequence[str]) -> None:
    """Warn of tags from another set than the model's."""
    tags = table.columns[column := roles["tag"]]
    if known and table.has(column) and not are_among(tags, known):
        strangers = sorted(set(tags.compact().values) - {UNKNOWN, *known})[:3]
        warn(
            f"{table.name}: the model has not seen most of the tags in {column.upper()}, such as "
            f"{' '.join(strangers)}; tag the input as the training data was"
        )


def are_among(tags: Column, known: Sequence[str]) -> bool:
    """Whether the tags are of the same set as the known ones."""
    return share_among(tags, known) >= _LEAST_SHARED


def share_among(tags: Column, known: Sequence[str]) -> float:
    """The share of the tagged words whose tag is among the known ones."""
    tagged = tags.known()
    return float((tagged & (tags.indices_in(known) >= 0)).sum() / max(tagged.sum(), 1))


def _listed(columns: Sequence[str], conjunction: str) -> str:
    return f" {conjunction} ".join(name.upper() for name in columns)
