"""The model with valence and its neighbourhoods, against its generative story."""

import itertools

import numpy as np
import pytest
from scipy.special import logsumexp
from support import all_trees, is_projective, to_text, with_heads

import partwise as pw
from partwise.data.corpus import as_table
from partwise.data.table import Column
from partwise.features.valence import GO_FIRST, GO_LATER, STOP_FIRST, STOP_LATER, weight_shape
from partwise.learners.contrastive import Contrastive
from partwise.learners.em import expected_counts
from partwise.learners.problem import Problem
from partwise.runtime.arrays import offsets_of
from partwise.runtime.checkpoints import Memory
from partwise.stages.parsing.valence import Valence
from partwise.structures.tree.space import tree_space
from partwise.training.parsing import restarted
from partwise.training.parsing.neighbourhoods import NEIGHBOURHOODS, neighbourhoods
from partwise.training.parsing.valence import em_for, estimate, valence_problem
from partwise.training.parsing.valence_batches import reachable_parts

SENTENCES = [(0,), (1, 0), (0, 0, 1), (1, 0, 1), (1, 0, 0, 1)]
CODES, OFFSETS = np.concatenate(SENTENCES), offsets_of(list(map(len, SENTENCES)))
TABLE = as_table(with_heads(*[[None] * len(tags) for tags in SENTENCES]))
TAGS = 3  # Two, and the one for unknown tags.


@pytest.fixture(params=range(3))
def model(request):
    weights = np.random.default_rng(request.param).normal(size=weight_shape(TAGS))
    return Valence(["a", "b"], weights.astype(np.float32).reshape(-1))


def story(model, tags, heads):
    table = model.weights.reshape(weight_shape(TAGS))
    score = table[-1, 1, tags[heads.index(0)]]
    for word, side in itertools.product(range(1, len(tags) + 1), (0, 1)):
        row = table[tags[word - 1], side]
        children = [d for d, h in enumerate(heads, 1) if h == word and (d > word) == side]
        for number, child in enumerate(children):
            score += row[TAGS + (GO_LATER if number else GO_FIRST)] + row[tags[child - 1]]
        score += row[TAGS + (STOP_LATER if children else STOP_FIRST)]
    return score


def log_z(model, sentences):
    trees = ((s, h) for s in sentences for h in all_trees(len(s)) if is_projective(h))
    return logsumexp([story(model, *pair) for pair in trees])


def neighbours(name, s):
    if name == "length":
        return set(itertools.product((0, 1), repeat=len(s)))
    swapped = {(*s[:at], s[at + 1], s[at], *s[at + 2 :]) for at in range(len(s) - 1)}
    deleted = {s[:at] + s[at + 1 :] for at in range(len(s)) if name == "delortrans1"}
    return ({s} | swapped | deleted) - {()}


def test_a_trees_parts_sum_to_its_story(model):
    tags, space = SENTENCES[-1], tree_space(reachable_parts(4), True)
    scores = model.scores(np.array(tags), space.parts)
    for heads in filter(is_projective, all_trees(4)):
        total = scores[space.listed(np.array(heads))].sum()
        assert total == pytest.approx(story(model, tags, heads), abs=1e-4)


def test_batches_count_as_single_sentences_do(model):
    problem = valence_problem(model, TABLE, CODES, None)
    alone, joined = (
        expected_counts(e, model.weights) for e in (problem.examples, problem.joined())
    )
    assert alone[0] == pytest.approx(sum(log_z(model, [s]) for s in SENTENCES), abs=1e-4)
    assert joined[0] == pytest.approx(alone[0])
    assert joined[1] == pytest.approx(alone[1], abs=1e-5)


@pytest.mark.parametrize("name", NEIGHBOURHOODS)
def test_the_contrastive_objective_and_its_gradient(model, name):
    learner = Contrastive(l2=0.3, neighbourhoods=neighbourhoods(name, CODES, OFFSETS, TAGS))
    observed = valence_problem(model, TABLE, CODES, None).joined()
    shards = Problem(observed).shards(), Problem(learner.neighbourhoods).shards()
    value, gradient = learner.objective(*shards, model.weights)
    wanted = sum(log_z(model, neighbours(name, s)) - log_z(model, [s]) for s in SENTENCES)
    assert value == pytest.approx(wanted + 0.3 * (model.weights**2).sum(), abs=1e-3)
    for step, slope in zip(0.02 * np.eye(len(gradient), dtype="f4"), gradient, strict=True):
        above, below = (learner.objective(*shards, model.weights + s)[0] for s in (step, -step))
        assert (above - below) / 0.04 == pytest.approx(slope, abs=3e-3)


@pytest.mark.parametrize("viterbi", [False, True])
def test_em_raises_the_likelihood(model, viterbi):
    problem, start = valence_problem(model, TABLE, CODES, None), estimate(model, abs(model.weights))
    values = [
        each().objective
        for each in em_for(model, 1, viterbi).passes(problem, start, None, Memory())
    ]
    assert values[-1] < values[0]
    assert (np.diff(values) < 1e-4).all()


@pytest.mark.parametrize("learner", ["searn", "contrastive", "em"])
def test_the_start_with_the_likeliest_held_out_text_is_kept(toy, learner, monkeypatch):
    def parsed(losses):
        monkeypatch.setattr(restarted, "held_out_loss", lambda *_: losses.pop(0))
        parser = pw.Parser(learner=learner, restarts=3, iterations=3).fit([], unlabeled=toy[:40])
        assert not losses
        return to_text(parser.predict(toy[40:80]))

    assert parsed([2, 1, 3]) == parsed([3, 1, 2]) != parsed([1, 2, 3])


def test_the_held_out_loss_is_a_distribution_over_sentences():
    trees = as_table(with_heads([2, 0], [0], [0, 1, 1]))
    tags = [*trees.columns["upos"].compact().values, "UNSEEN"]
    masses = []
    for length in (1, 2, 3):
        blank = as_table(with_heads([None] * length))
        for sequence in itertools.product(tags, repeat=length):
            raw = blank.with_columns({"upos": Column.of(sequence)})
            masses.append(np.exp(-length * restarted.held_out_loss(trees, raw, "upos")))
    # Longer sentences have the rest.
    assert 0.5 < sum(masses) < 1
