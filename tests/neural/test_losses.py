"""Each loss against enumeration, and its gradient against finite differences."""

import itertools

import numpy as np
import pytest
from scipy.special import logsumexp
from support import is_tree, toy_language

from partwise.data.corpus import as_table
from partwise.data.labels import TokenLabels
from partwise.training.neural.losses import Choices, Spans, tree_loss

TOKENS, OFFSETS = np.arange(3), np.array([0, 3])


def labels(*cells):
    return TokenLabels.of_lists([list(cells)], "y")[0]


def check(loss, scores, score_of, everything, agrees):
    """`score_of` scores one of `everything`, and `agrees` tells those that the labels allow."""
    value, gradient = loss(scores)
    totals = np.array([score_of(each) for each in everything])
    is_allowed = np.array([agrees(each) for each in everything])
    assert 0 < is_allowed.sum() < len(everything)
    assert value == pytest.approx(logsumexp(totals) - logsumexp(totals[is_allowed]), abs=1e-4)
    for at in np.ndindex(scores.shape):
        step = np.zeros_like(scores)
        step[at] = 0.01
        slope = (loss(scores + step)[0] - loss(scores - step)[0]) / 0.02
        assert gradient[at] == pytest.approx(slope, abs=2e-3)


def random_scores(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


@pytest.mark.parametrize("seed", range(3))
def test_tags_and_features(seed):
    factors = [("upos", "N"), ("feats:Case", "Nom"), ("upos", "V"), ("feats:Case", "Acc")]
    given = {"upos": labels("N", None, "V"), "feats": labels("Case=Acc", "Case=Nom", "_")}
    choices, scores = (
        Choices.of_factors([*factors, ("xpos", "X")], given),
        random_scores(seed, 3, 5),
    )
    words = list(itertools.product([0, 2], [None, 1, 3]))
    check(
        lambda trial: choices.loss(trial, TOKENS, OFFSETS),
        scores,
        lambda found: sum(scores[t, f] for t, w in enumerate(found) for f in w if f is not None),
        list(itertools.product(words, repeat=3)),
        lambda found: found[0] == (0, 3) and found[1][1] == 1 and found[2] == (2, None),
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_subtype_scores_with_its_relation(seed):
    factors = [("deprel", name) for name in ("obl", "obl:tmod", "obj")]
    choices = Choices.of_relations(factors, labels("obl:tmod", "obl", None))
    scores = random_scores(seed, 3, 3)
    check(
        lambda trial: choices.loss(trial, TOKENS, OFFSETS),
        scores,
        lambda found: sum(scores[t, r] + (r == 1) * scores[t, 0] for t, r in enumerate(found)),
        list(itertools.product(range(3), repeat=3)),
        lambda found: found[:2] == (1, 0),
    )


@pytest.mark.parametrize("seed", range(3))
def test_spans_with_partial_labels(seed):
    names, scores = ["O", "I-X", "B-X"], random_scores(seed, 3, 3)
    spans = Spans([("c", n) for n in names], "c", labels({"B-X", "O"}, None, "I-X"), "IOB2")

    def score_of(path):
        slips = sum(b == 1 and a == 0 for a, b in itertools.pairwise([0, *path]))
        return scores[TOKENS, path].sum() - 10 * slips

    check(
        lambda trial: spans.loss(trial, TOKENS, OFFSETS),
        scores,
        score_of,
        list(itertools.product(range(3), repeat=3)),
        lambda path: path[0] != 1 and path[2] == 1,
    )


@pytest.mark.parametrize("known", [[3, 4, 0, 3], [-1, 4, -1, -1]])
def test_trees_with_crossing_or_unknown_heads(known):
    scores = random_scores(0, 1, 6, 6)  # One word of it is padding.
    check(
        lambda trial: tree_loss(trial, np.array(known), np.array([0, 4])),
        scores,
        lambda heads: scores[0, heads, range(1, 5)].sum(),
        list(filter(is_tree, itertools.product(range(5), repeat=4))),
        lambda heads: all(k in (-1, h) for k, h in zip(known, heads, strict=True)),
    )


def test_the_gradient_of_every_weight():
    torch = pytest.importorskip("torch", reason="needs the extra neural")
    from partwise.data.trees import heads_of
    from partwise.neural.descent import backward, scores_of
    from partwise.neural.layers import Layers
    from partwise.training.neural.fitting import NetworkData, Schedule, batches_of, head_for

    table, random = as_table(toy_language(3, 0)), np.random.default_rng(0)
    vectors = [random.normal(size=(length, 2, 4)).astype(np.float16) for length in table.lengths]
    data = NetworkData.of_treebank(table, vectors)
    head = head_for(data, None, 0)
    for each in head.weights.values():
        each += 0.05 * random.normal(size=each.shape)
    batch = next(batches_of(head, data, Schedule(1, 1000, 0), 0))
    assert len(batch.vectors) == table.size
    assert sorted(batch.heads) == sorted(heads_of(table))

    def layers_at(name, step):
        found = Layers(head, torch.Generator().manual_seed(0))
        found.weights[name].data += step
        return found

    def loss(layers):
        scores = [each.detach().numpy() for each in scores_of(layers, batch)]
        return sum(value for value, _ in batch.losses(scores)) / table.size

    backward(layers := layers_at("root", 0), batch)
    for name in sorted(head.weights.keys() - {"means", "deviations"}):
        gradient = layers.weights[name].grad
        step = 0.01 * gradient / gradient.norm()
        slope = (loss(layers_at(name, step)) - loss(layers_at(name, -step))) / 0.02
        assert slope == pytest.approx(float(gradient.norm()), rel=0.03, abs=2e-4), name
