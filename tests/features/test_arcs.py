import itertools

import numpy as np
import pytest

from partwise.data.corpus import as_table
from partwise.features.arcs import ArcFeatures
from partwise.structures.tree.parts import TreeParts

SIZE = 1 << 30


def facts_and_cells(toy, template, fact):
    """For every arc of some sentences, what the template should see and the cells it gets."""
    table = as_table(toy[:12])
    features = ArcFeatures([template], table, {"tag": "upos"}, np.zeros((0, table.size), np.int64))
    shares, random = features.shares(table.offsets), np.random.default_rng(0)
    for sentence, start in zip(toy, table.offsets[:-1].tolist(), strict=False):
        tags = ["root", *sentence.column("upos")]
        parts = TreeParts.of(random.random((len(tags),) * 2) < 0.6, 1)
        sites = shares.sites(start, parts, SIZE)
        for arc, (head, word) in enumerate(zip(parts.heads, parts.dependents, strict=True)):
            between = tags[min(head, word) + 1 : max(head, word)]
            cells = sites.rows[sites.starts[arc] : sites.starts[arc + 1]].tolist()
            yield (head < word, fact(tags[head], between, tags[word])), cells


@pytest.mark.parametrize(
    ("template", "fact"),
    [
        ("tag[h] tag[d]", lambda head, between, word: (head, word)),
        ("alike[h] tag[d]", lambda head, between, word: (min(between.count(head), 3), word)),
        ("alike[d] tag[h]", lambda head, between, word: (min(between.count(word), 3), head)),
    ],
)
def test_arcs_share_a_cell_just_when_the_template_sees_the_same(toy, template, fact):
    pairs = {(seen, cells[0]) for seen, cells in facts_and_cells(toy, template, fact)}
    assert len(pairs) == len(dict(pairs)) == len({cell for _, cell in pairs}) > 10


def test_there_is_a_cell_for_each_tag_between(toy):
    found = list(facts_and_cells(toy, "between[h]", lambda head, between, word: set(between)))
    for ((side, tags), cells), ((other_side, others), theirs) in itertools.pairwise(found):
        assert len(cells) == len(tags)
        assert len(set(cells) & set(theirs)) == (side == other_side) * len(tags & others)
