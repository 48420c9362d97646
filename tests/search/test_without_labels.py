"""A user's task without labels: the manual's tagger, its objective, and its restarts."""

import re
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy.special import log_softmax, logsumexp

import partwise as pw
from partwise.estimators.access import stage_of
from partwise.runtime.hashing import hash_text, mix
from partwise.search import Searn, key
from partwise.search.classifier import BIAS


@pytest.fixture(scope="module")
def manual():
    page = (Path(__file__).parents[2] / "docs" / "own-tasks.md").read_text("utf-8")
    first, second = re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.M)
    exec(first.partition("class ")[0] + second, names := {})
    return names


def test_the_manuals_tagger_is_within_five_points_of_em(manual):
    searn, texts, tags, accuracy = map(manual.get, ("searn", "texts", "tags", "accuracy"))
    words = [list(map(str, each)) for each in texts]
    em = pw.Tagger(learner="em", init="random", iterations=100, templates="word[0]", n_classes=4)
    by_em = [[int(tag[1:]) - 1 for tag in each] for each in em.fit(words).predict(words)]
    by_searn = searn.predict(map(manual["Tagging"], texts))
    assert accuracy(by_searn, tags) > max(accuracy(by_em, tags) - 0.05, 0.8)
    assert searn.compiled_
    assert len(set(searn.objectives_)) == 4
    assert searn.objective_ == min(searn.objectives_)


def test_the_objective_is_the_variational_bound_by_enumeration(manual, tmp_path):
    manual["searn"].save(tmp_path / "tagger.pw")
    searn, example = pw.load(tmp_path / "tagger.pw"), manual["Tagging"](manual["texts"][0][:3])
    policy, (vocabulary, symbols, prior) = (stage := stage_of(searn)).model, stage.input_model
    codes = np.searchsorted(vocabulary, hash_text(map(str, example.words)))

    def log_probabilities(model, features, width):
        keys = np.array([key("", each) for each in features]).view(np.uint64)
        return log_softmax(model.scorer()(np.append(BIAS, keys))[:width])

    log_p, log_q = np.zeros((2, 4**3))
    for number, tags in enumerate(map(np.array, product(range(4), repeat=3))):
        for at, tag in enumerate(tags):
            after = np.array([BIAS, mix(1 << 32, tags[at - 1] + 1 if at else 0)], np.uint64)
            words = log_probabilities(symbols, example.clues(tags, at), len(vocabulary) + 1)
            log_p[number] += log_softmax(prior.scorer()(after)[:4])[tag] + words[codes[at]]
            log_q[number] += log_probabilities(policy, example.features(tags[:at]), 4)[tag]
    bound = np.exp(log_q) @ (log_p - log_q) / 3
    assert searn.score([example] * 2000) == pytest.approx(bound, abs=0.01)
    assert bound < logsumexp(log_p) / 3


def test_threads_and_interpreting_change_nothing(manual):
    class Plain:
        def __init__(self, words):
            self.words = words

    for name in ("n_actions", "n_steps", "features", "observed", "clues"):
        setattr(Plain, name, getattr(manual["Tagging"], name))
    texts = [each[:4] for each in manual["texts"][:12]]
    one, two, interpreted = (
        Searn(iterations=3, restarts=2, n_jobs=jobs).fit(map(kind, texts)).objectives_
        for kind, jobs in ((manual["Tagging"], 1), (manual["Tagging"], 2), (Plain, 1))
    )
    assert one == two == pytest.approx(interpreted, abs=1e-3)


def test_the_references_of_unlabeled_examples_are_never_used(manual):
    class Labelled(manual["Tagging"]):
        def reference(self, done):
            return self.words[len(done)] % 4

    few, raw = (
        [Labelled(each) for each in manual["texts"][part]] for part in (slice(5), slice(60))
    )
    hidden = [manual["Tagging"](each.words) for each in raw]
    ours, theirs = (Searn(iterations=2).fit([], unlabeled=each) for each in (raw, hidden))
    assert ours.objectives_ == theirs.objectives_
    beside, alone = (Searn(iterations=3).fit(few, unlabeled=each) for each in (raw, None))
    assert beside.objectives_ is None
    assert not np.allclose(beside.predict_proba(few)[0], alone.predict_proba(few)[0])
