import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import all_trees, blanked, from_text, is_projective, is_tree, to_text, with_heads

import partwise as pw
from partwise.data.corpus import as_table

LEARNERS = ["crf", "mira", "perceptron", "ssvm", "m3n"]
CROSSING = [2, 0, 5, 2, 2, 5], [3, 4, 0, 3]


@pytest.fixture(scope="module", params=["stacked", "non-projective", "climbing"])
def parser(request, toy):
    options = {
        "stacked": {},
        "non-projective": {"learner": "crf", "projective": False},
        "climbing": {"learner": "mira", "projective": False, "order": 2},
    }
    return pw.Parser(prior="none", **options[request.param]).fit(toy + toy)


@pytest.mark.parametrize("projective", [True, False])
@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("learner", LEARNERS)
def test_each_learner_trains_each_tree_or_is_refused(toy, toy_test, learner, order, projective):
    parser = pw.Parser(learner=learner, order=order, projective=projective, prior="none")
    if order == 2 and not projective and learner == "crf":
        with pytest.raises(pw.PartwiseError, match=f"the learner {learner} needs marginals"):
            parser.fit(toy)
    else:
        assert parser.fit(toy).score(toy_test) > 0.88


@pytest.mark.parametrize("learner", LEARNERS)
def test_partial_trees_train(toy, toy_test, learner):
    hidden = np.random.default_rng(0).random(as_table(toy).size) < 0.5
    partial = blanked(toy, "head", "deprel", where=hidden)
    assert pw.Parser(learner=learner, prior="none").fit(partial).score(toy_test) > 0.8


def test_the_trees_decide_projectivity(toy):
    crossing = with_heads(*[CROSSING[1]] * 30)
    assert pw.Parser(prior="none").fit(crossing).predict(crossing)[0].heads == CROSSING[1]
    assert is_projective(pw.Parser(projective=True).fit(crossing).predict(crossing)[0].heads)


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from(all_trees(6)), st.integers(0, 63)), min_size=1))
def test_keep_holds_any_pins(parser, cases):
    pins = [[h if bits >> i & 1 else None for i, h in enumerate(tree)] for tree, bits in cases]
    for pinned, parsed in zip(pins, parser.predict(with_heads(*pins), keep=True), strict=True):
        assert is_tree(parsed.heads)
        assert all(pin in (None, head) for pin, head in zip(pinned, parsed.heads, strict=True))
        assert [r == "root" for r in parsed.relations] == [head == 0 for head in parsed.heads]


@pytest.mark.parametrize("projective", [True, False])
def test_confidences_are_sums_over_the_k_best(toy, projective):
    parser = pw.Parser(learner="crf", projective=projective).fit(toy[:3])
    sentence = with_heads([None] * 4)
    (listed,) = parser.predict_k_best(sentence, 1000)
    chances = [chance for _, chance in listed]
    assert len({tuple(tree.heads) for tree, _ in listed}) == len(listed) > 1
    assert chances == sorted(chances, reverse=True)
    assert sum(chances) == pytest.approx(1, abs=1e-4)
    (parsed,) = parser.predict(sentence, confidence=True)
    for word, (head, misc) in enumerate(zip(parsed.heads, parsed.column("misc"), strict=True)):
        expected = sum(chance for tree, chance in listed if tree.heads[word] == head)
        assert float(misc.removeprefix("HeadConfidence=")) == pytest.approx(expected, abs=1e-3)


def test_what_a_parser_cannot_give_is_refused(toy, toy_parser):
    climbing = pw.Parser(learner="mira", order=2, projective=False).fit(toy[:9])
    for parser, cause in (
        (climbing, "second-order non-projective"),
        (toy_parser, "considers one tree only"),
    ):
        with pytest.raises(pw.PartwiseError, match=cause):
            parser.predict_k_best(toy, 2)
        with pytest.raises(pw.PartwiseError, match=cause):
            parser.predict(toy, confidence=True)
    with pytest.raises(pw.PartwiseError, match="needs exact k-best"):
        pw.Parser(learner="mira", order=2, projective=False, k=3).fit(toy)


def test_lengths_at_both_ends(parser):
    assert len(parser.predict([])) == 0
    assert all(is_tree(s.heads) for s in parser.predict(with_heads([None], [None] * 400)))


def test_copies_and_threads_predict_alike(parser, toy_test, tmp_path):
    parser.save(tmp_path / "model.pw")
    many = sum([toy_test] * 8, toy_test)
    for copy in (pw.load(tmp_path / "model.pw"), pickle.loads(pickle.dumps(parser))):
        assert copy.set_params(n_jobs=1).predict(many) == parser.set_params(n_jobs=3).predict(many)


def test_the_seed_alone_decides_the_file(toy, tmp_path):
    def saved(**parameters):
        pw.Parser(**parameters).fit(toy + toy).set_params(random_state=0).save(
            tmp_path / "model.pw"
        )
        return (tmp_path / "model.pw").read_bytes()

    assert saved(n_jobs=1) == saved(n_jobs=3) != saved(random_state=1)


def test_dev_data_stops_training(toy, toy_test):
    assert pw.Parser(learner="mira", iterations=50).fit(toy, dev=toy_test).n_iter_ < 50


def test_a_word_of_two_roots_trains():
    assert is_tree(pw.Parser().fit(with_heads([0, 0, 2])).predict(with_heads([None] * 3))[0].heads)


@pytest.mark.parametrize("output", ["plain", "confidence", "k-best"])
def test_valid_input_gives_valid_output(corpora, tmp_path, output):
    train, test = (pw.read(corpora / "ud" / "de" / f"{part}.conllu") for part in ("train", "test"))
    parser, test = pw.Parser(learner="crf").fit(train[:60]), test[:60]
    if output == "k-best":
        parsed = [tree for trees in parser.predict_k_best(test, 3) for tree, _ in trees]
    else:
        parsed = parser.predict(test, confidence=output == "confidence")
    for corpus in (test, from_text(to_text(parsed))):
        pw.write(corpus, tmp_path / "file.conllu")
        command = ["-m", "udtools.cli", "--lang", "de", "--level", "2", tmp_path / "file.conllu"]
        done = subprocess.run([sys.executable, *command], capture_output=True, text=True)
        assert "PASSED" in done.stderr + done.stdout, done.stderr
