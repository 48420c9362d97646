import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from support import SAMPLE, all_trees, blanked, from_text, is_tree, to_text, with_heads

import partwise as pw
from partwise.data.corpus import as_table


def searn(**parameters):
    return pw.Parser(learner="searn", prior="none", **parameters)


def uas(parser, test):
    return pw.evaluate(test, parser.predict(test))["uas"]


@pytest.mark.parametrize("features", ["paper", "rich"])
def test_it_learns_heads_and_relations(toy, toy_test, features):
    parser = searn(features=features).fit(toy)
    assert (parser.supervision_, parser.features_) == ("supervised", features)
    assert parser.score(toy_test) > 0.9


def test_the_labels_present_choose_the_training(toy, toy_test):
    raw = blanked(toy[5:], "head", "deprel")
    mixed, apart = searn().fit(toy[:5] + raw), searn().fit(toy[:5], unlabeled=toy[5:])
    assert mixed.supervision_ == apart.supervision_ == "semi-supervised"
    assert mixed.predict(toy_test) == apart.predict(toy_test)
    none = searn().fit(raw)
    assert none.supervision_ == "unsupervised"
    for sentence in none.predict(toy_test):
        assert is_tree(sentence.heads)
        assert sentence.relations == ["dep" if head else "root" for head in sentence.heads]


def test_partly_annotated_sentences_train(toy, toy_test):
    hidden = np.random.default_rng(0).random(as_table(toy).size) < 0.6
    assert uas(searn().fit(blanked(toy, "head", "deprel", where=hidden)), toy_test) > 0.85


def test_crossing_trees_are_learned_from():
    crossing = with_heads(*[[2, 0, 5, 2, 2, 5]] * 20)
    assert uas(searn().fit(crossing), crossing) == 5 / 6


def test_only_heads_and_relations_change():
    corpus = blanked(from_text(SAMPLE), "deps")
    parsed = searn().fit(corpus).predict(blanked(corpus, "head", "deprel"))
    assert all(is_tree(sentence.heads) for sentence in parsed)
    assert to_text(blanked(parsed, "head", "deprel")) == to_text(blanked(corpus, "head", "deprel"))


def test_labels_in_the_input_are_ignored(toy_parser):
    wrong, empty = with_heads([0, 1, 2, 3]), with_heads([None] * 4)
    assert toy_parser.predict(wrong) == toy_parser.predict(empty) != wrong


@given(st.lists(st.tuples(st.sampled_from(all_trees(6)), st.integers(0, 63)), min_size=1))
def test_keep_holds_any_pins_in_one_tree(toy_parser, cases):
    pins = [[h if bits >> i & 1 else None for i, h in enumerate(tree)] for tree, bits in cases]
    for pinned, parsed in zip(pins, toy_parser.predict(with_heads(*pins), keep=True), strict=True):
        assert is_tree(parsed.heads)
        assert all(pin in (None, head) for pin, head in zip(pinned, parsed.heads, strict=True))
        assert [r == "root" for r in parsed.relations] == [head == 0 for head in parsed.heads]


def test_keep_holds_relations_that_the_model_never_saw(toy_parser):
    assert to_text(toy_parser.predict(from_text(SAMPLE), keep=True)) == SAMPLE


def test_keep_refuses_two_roots(toy_parser):
    with pytest.raises(pw.PartwiseError, match="line 1: several words"):
        toy_parser.predict(with_heads([0, 0]), keep=True)


def test_missing_columns(toy):
    corpus = from_text(SAMPLE)
    parser = searn(features="rich").fit(corpus)
    with pytest.warns(pw.PartwiseWarning, match="LEMMA and XPOS"):
        assert is_tree(parser.predict(blanked(corpus, "lemma", "xpos"))[0].heads)
    with pytest.raises(pw.PartwiseError, match="needs part-of-speech tags"):
        parser.predict(blanked(corpus, "upos", "xpos"))
    untagged = blanked(toy, "upos")
    assert searn().fit(untagged).score(untagged) > 0.9
    with pytest.raises(pw.PartwiseError, match="need part-of-speech tags"):
        searn().fit(toy[:5], unlabeled=untagged)


def test_raw_text_with_other_tags_is_refused(toy):
    other = from_text(to_text(toy).lower())
    with pytest.raises(pw.PartwiseError, match="different tag sets"):
        searn().fit(toy[:5], unlabeled=other)


def test_lengths_at_both_ends(toy_parser):
    assert len(toy_parser.predict([])) == 0
    assert all(is_tree(s.heads) for s in toy_parser.predict(with_heads([None], [None] * 2000)))
    assert searn().fit(with_heads([0])).predict(with_heads([None]))[0].heads == [0]


def test_dev_data_stops_training(toy, toy_test):
    parser = searn(iterations=50).fit(toy, dev=toy_test)
    assert parser.n_iter_ < 50
    with pytest.raises(pw.PartwiseError, match="no heads"):
        searn().fit(toy, dev=blanked(toy_test, "head"))


@pytest.mark.parametrize("trees", [0, 5, 150])
def test_the_seed_alone_decides_the_file(toy, tmp_path, trees):
    def saved(**parameters):
        parser = searn(iterations=3, **parameters).fit(toy[:trees], unlabeled=toy[trees:])
        parser.set_params(random_state=0).save(tmp_path / "model.pw")
        return (tmp_path / "model.pw").read_bytes()

    assert saved(n_jobs=1) == saved(n_jobs=3) != saved(random_state=1)


def test_saving_and_pickling_keep_the_predictions(toy_parser, toy_test, tmp_path):
    toy_parser.save(tmp_path / "model.pw.gz")
    for copy in (pw.load(tmp_path / "model.pw.gz"), pickle.loads(pickle.dumps(toy_parser))):
        assert copy.predict(toy_test) == toy_parser.predict(toy_test)
        assert copy.get_params() == toy_parser.get_params()


def test_scikit_learn_can_drive_it(toy):
    assert repr(clone(pw.Parser(beta=0.5))) == "Parser(beta=0.5)"
    search = GridSearchCV(searn(), {"features": ["paper", "rich"]}, cv=2).fit(toy)
    assert search.best_score_ > 0.85


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("learner", "magic"),
        ("features", "all"),
        ("prior", "strong"),
        ("iterations", 0),
        ("beta", 1.5),
        ("samples", 0.5),
        ("random_state", -1),
    ],
)
def test_bad_parameters_are_named(toy, name, value):
    with pytest.raises(pw.PartwiseError, match=name):
        pw.Parser(**{name: value}).fit(toy)


def test_misuse_is_explained(toy):
    with pytest.raises(pw.PartwiseError, match="not trained"):
        pw.Parser().predict(toy)
    with pytest.raises(pw.PartwiseError, match="no sentences"):
        pw.Parser().fit(toy[:0])
    with pytest.raises(pw.PartwiseError, match=r"partwise\.read"):
        pw.Parser().fit("train.conllu")
    with pytest.raises(pw.PartwiseError, match="unlabeled="):
        pw.Parser().fit(toy, toy)


def test_raw_text_helps_five_real_trees(corpora):
    train, raw = (pw.read(corpora / "wsj10" / f"{name}.conllu") for name in ("train", "raw"))
    alone, helped = searn().fit(train[:5]), searn().fit(train[:5], unlabeled=raw)
    assert uas(helped, train[5:]) > uas(alone, train[5:]) + 0.05
