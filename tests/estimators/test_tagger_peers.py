"""The CRF against CRFsuite, and the HMM against hmmlearn."""

import numpy as np
import pycrfsuite
import pytest
from hmmlearn.hmm import CategoricalHMM

import partwise as pw
from partwise.runtime.hashing import hash_text
from partwise.training.tagging.hmm import Multinomials


@pytest.mark.parametrize(("l1", "l2"), [(0, 1), (0.3, 0.1)])
def test_the_crf_reaches_crfsuites_objective_and_marginals(l1, l2, toy, tmp_path):
    X = [[{"end": w[-1], "size": len(w) / 5, "n": {"a": "a" in w}} for w in s.words] for s in toy]
    y = [sentence.column("upos") for sentence in toy]
    settings = {"c1": l1, "c2": l2, "feature.possible_transitions": True, "delta": 1e-7}
    trainer = pycrfsuite.Trainer("lbfgs", settings, verbose=False)
    for pair in zip(X, y, strict=True):
        trainer.append(*pair)
    trainer.train(str(tmp_path / "peer"))
    peer = pycrfsuite.Tagger()
    peer.open(str(tmp_path / "peer"))
    ours = pw.Tagger(l1=l1, l2=l2, iterations=1000).fit(X, y)
    assert ours.objective_ == pytest.approx(trainer.logparser.last_iteration["loss"], rel=1e-4)
    for sentence, tokens in zip(X[:20], ours.predict_marginals(X[:20]), strict=True):
        peer.set(sentence)
        for at, chances in enumerate(tokens):
            assert chances == pytest.approx({t: peer.marginal(t, at) for t in chances}, abs=0.01)


def test_em_follows_hmmlearn_from_the_same_start(toy):
    words = sorted({word for sentence in toy for word in sentence.words})
    X = [[[word] for word in sentence.words] for sentence in toy]

    def parameters(iterations):
        fitted = pw.Tagger(learner="em", n_classes=3, iterations=iterations).fit(X)
        rows = dict(zip(*fitted._stage.model.features, strict=True))
        links = np.exp(fitted._stage.model.links.astype(float))
        emissions = np.exp([rows[key][:3].astype(float) for key in hash_text(words)]).T
        return links[-1], links[:-1], emissions

    prior = 1 + Multinomials(3).smoothing
    priors = {f"{name}_prior": prior for name in ("startprob", "transmat", "emissionprob")}
    peer = CategoricalHMM(3, n_iter=7, tol=-np.inf, init_params="", **priors)
    peer.startprob_, peer.transmat_, peer.emissionprob_ = parameters(1)
    peer.fit([[words.index(w)] for s in toy for w in s.words], list(map(len, toy)))
    theirs = (peer.startprob_, peer.transmat_, peer.emissionprob_)
    for ours, right in zip(parameters(8), theirs, strict=True):
        np.testing.assert_allclose(ours, right, atol=1e-4)
