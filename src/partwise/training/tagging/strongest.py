"""A tagger's strongest features, named from a sample of its training data."""

from functools import partial

import numpy as np

from partwise.data.table import Column, Table
from partwise.features.dicts import dict_names
from partwise.features.lexicon import SIZES, Lexicon
from partwise.features.naming import (
    Strongest,
    are_common,
    filled_in,
    largest,
    spread_sample,
    strongest,
)
from partwise.runtime.hashing import hash_text
from partwise.stages.tagging.chain_model import ChainModel
from partwise.stages.tagging.greedy import GreedyModel
from partwise.stages.tagging.inputs import DICTS, WORDS, Sequences
from partwise.stages.tagging.stage import TaggerStage

_WORDS, _DICTS = 20_000, 3000


def strongest_of(stage: TaggerStage, given: Sequences) -> Strongest:
    """The weights of factors and of edits have no names."""
    model, features = stage.model, stage.features
    if not isinstance(model, ChainModel | GreedyModel):
        return {}
    classes = stage.states.names
    named, lengths = partial(strongest, model.features, classes), np.diff(given.offsets)
    found: Strongest = {}
    if features.kind == WORDS:
        table, count = given.table.take(spread_sample(lengths, _WORDS)), len(features.templates)
        sample = Sequences(given.name, WORDS, table.offsets, table, may_be_blank=True)
        keys, roles = features.extractor(sample)(slice(0, len(table) + 1)).keys, features.columns
        table = features.with_own_columns(sample)
        table = _with_classes_named(table, features.lexicon) if features.lexicon else table
        sentences = table.per_token(np.arange(len(table)))

        def name(entry: int) -> str:
            token, template = divmod(entry, count)
            inside = range(*table.offsets[sentences[token] : sentences[token] + 2])

            def token_at(place: str) -> int:
                return other if (other := token + int(place)) in inside else -1

            return filled_in(features.templates[template], table, roles, token_at)

        found = named(keys, name, np.repeat(sentences, count))
    elif features.kind == DICTS:
        names, sentences = dict_names([given.items[at] for at in spread_sample(lengths, _DICTS)])
        found = named(hash_text(names), names.__getitem__, sentences)
    elif not features.kernel:
        keys = hash_text(map(str, range(features.width + 1)))
        found = named(keys, lambda at: f"column {at - 1}" if at else "bias", None)
    if isinstance(model, ChainModel):
        found["one label after another"] = largest(
            model.links[:-1].reshape(-1),
            lambda at: f"{classes[at // len(classes)]} {classes[at % len(classes)]}",
        )
    return found


def _with_classes_named(table: Table, lexicon: Lexicon) -> Table:
    """A word class goes by its commonest words."""
    words, classes = table.columns["form"].compact(), lexicon.look_up(table) + 1
    firsts = np.unique(words.codes, return_index=True)[1]
    order, columns = np.argsort(-np.bincount(words.codes), kind="stable"), {}
    order = order[are_common(words.codes, table.per_token(np.arange(len(table))))[firsts[order]]]
    for number, token_classes in enumerate(classes.T[: len(SIZES)], 1):
        ranked = token_classes[firsts[order]]
        members = (order[ranked == each][:3] for each in range(token_classes.max() + 1))
        examples = (" ".join(words.values[word] for word in each) for each in members)
        names = [f"{{{each or 'rare words'} …}}" for each in examples]
        columns[f"class{number}"] = Column(token_classes.astype(np.int32), names)
    return table.with_columns(columns)
