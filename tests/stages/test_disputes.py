"""The quick search of a stacked parser, on real trees, where its guides often differ."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax
from support import CONFIDENCE, all_trees, blanked, is_projective, is_tree, to_text

import partwise as pw
from partwise.data.corpus import as_corpus, as_table
from partwise.data.trees import NO_HEAD, head_column
from partwise.estimators.access import stage_of
from partwise.structures.space import total


@pytest.fixture(scope="module")
def danish(corpora):
    trees = pw.read(corpora / "ud/da/train.conllu")
    return pw.Parser(projective=True, prior="none").fit(trees[:150]), trees[150:]


def test_it_finds_the_tree_of_least_risk_among_those_that_keep_the_agreed_heads(danish):
    stage, short = stage_of(danish[0]), [each for each in danish[1] if len(each) <= 5]
    parser, table = stage.attacher, as_table(blanked(short, "head", "deprel"))
    guides = parser.guides.parse(table, stage.roles, False, 1)
    found = parser.parse(table, stage.roles, False, 1)
    narrow = replace(parser, design=replace(parser.design, most_heads=4, margin=3.0))
    assert parser.design.trusts_guides
    assert (guides[0] != guides[1]).sum() > 5
    for (space, scores, _), (start, stop) in zip(
        narrow.analyses(table, stage.roles, 1), table.bounds(), strict=True
    ):
        one, other = guides[:, start:stop]
        words = np.arange(1, stop - start + 1)
        trees = [
            tree
            for tree in map(np.array, filter(is_projective, all_trees(stop - start)))
            if ((tree == one) | (one != other)).all()
            and space.parts.numbers[tree, words].min() >= 0
        ]
        probabilities = softmax([total(scores, space.listed(tree)) for tree in trees])
        right = {
            tuple(tree): probabilities @ (np.array(trees) == tree).sum(axis=1) for tree in trees
        }
        assert right[tuple(found[start:stop])] == pytest.approx(max(right.values()), abs=1e-4)


def test_it_is_about_as_accurate_as_the_full_search(danish):
    stage, gold = stage_of(danish[0]), np.concatenate([each.heads for each in danish[1]])
    quick, table = stage.attacher, as_table(blanked(danish[1], "head", "deprel"))
    full = replace(quick, design=replace(quick.design, trusts_guides=False))
    ours, theirs = (each.parse(table, stage.roles, False, 1) for each in (quick, full))
    assert (ours != theirs).any()
    assert np.mean(ours == gold) > np.mean(theirs == gold) - 0.01


def test_confidences_change_no_tree(danish):
    parser, trees = danish[0], blanked(danish[1][:80], "head", "deprel")
    with_them = parser.predict(trees, confidence=True)
    assert [s.heads for s in with_them] == [s.heads for s in parser.predict(trees)]
    assert min(map(float, CONFIDENCE.findall(to_text(with_them)))) < 0.5


@pytest.mark.parametrize("seed", range(3))
def test_any_pins_are_kept_even_if_they_cross(danish, seed):
    table, random = as_table(blanked(danish[1][:60], "deprel")), np.random.default_rng(seed)
    pins = random.integers(0, table.positions())  # Each hangs from an earlier word, so no cycles.
    pins = np.where((random.random(table.size) < 0.25) & (pins > 0), pins, NO_HEAD)
    given = as_corpus(table.with_columns({"head": head_column(pins)}))
    found = [each.heads for each in danish[0].predict(given, keep=True)]
    assert all(map(is_tree, found))
    assert not all(map(is_projective, found))
    assert ((np.concatenate(found) == pins) | (pins == NO_HEAD)).all()


@pytest.mark.parametrize("confidence", [False, True])
def test_a_tree_does_not_depend_on_the_sentences_before_it(danish, monkeypatch, confidence):
    parser, trees = danish[0], blanked(danish[1][:150], "head", "deprel")
    together = to_text(parser.predict(trees, confidence=confidence))
    for name in ("_BATCH", "_QUICK_BATCH"):
        monkeypatch.setattr(f"partwise.stages.parsing.graph.{name}", 1)
    assert to_text(parser.predict(trees, confidence=confidence)) == together
