"""Taggers and pipelines with a network, on a tiny encoder."""

import pickle
import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest
from support import CONFIDENCE, blanked, from_text, is_tree, to_text, toy_language, with_chunks

import partwise as pw
from partwise.data.corpus import as_corpus, as_table
from partwise.experiments.toy_grammar import toy_treebank
from partwise.neural.encoder import Encoder
from partwise.stages.mixing import Mixing
from partwise.stages.stage import Want
from partwise.tools.suggesting import sentences

FILLED = ("lemma", "upos", "xpos", "feats", "head", "deprel")


def with_share(model, share):
    """Its stages, with this share of each score from the network."""
    mixing = model._trained.mixing
    weights = dict.fromkeys(mixing.weights, (1 - share, share))
    return Mixing(mixing.network, weights).applied(model._trained.stage)


def right(model, gold, name):
    if isinstance(model, pw.Pipeline):
        model = model._trained.stage
    found = model.predict(as_table(blanked(gold, *FILLED)), Want())[0]
    return found.columns[name].equal(as_table(gold).columns[name]).mean()


def plan_of(model):
    return {each.name: each.value for each in model._trained.record.plan}


@pytest.fixture(scope="module")
def rich(tiny_encoder):
    return pw.Pipeline(encoder=tiny_encoder).fit(toy_language(20, 0))


def test_the_network_alone_learns_every_column(tiny_base, rich, toy_test):
    alone = with_share(tiny_base, 1.0)
    assert right(alone, toy_test, "upos") > 0.85
    assert right(alone, toy_test, "head") > 0.7
    assert right(alone, toy_test, "deprel") > 0.7
    assert right(with_share(rich, 1.0), toy_language(20, 1), "feats") > 0.85


def test_a_share_of_zero_is_the_linear_pipeline(tiny_base, toy, toy_test):
    linear, words = pw.Pipeline().fit(toy[100:140]), blanked(toy_test, *FILLED)
    found = with_share(tiny_base, 0.0).predict(as_table(words), Want())[0]
    assert to_text(as_corpus(found)) == to_text(linear.predict(words))


def test_a_useless_network_is_outweighed(tiny_encoder, toy, toy_test, monkeypatch):
    random = np.random.default_rng(0)
    monkeypatch.setattr(
        "partwise.neural.network.Network.arc_scores",
        lambda _, table, *__: [9 * random.normal(size=(n + 1, n + 1)) for n in table.lengths],
    )
    model = pw.Pipeline(encoder=tiny_encoder).fit(toy[:30])
    assert plan_of(model)["network: share in heads"] == "0%"
    assert right(model, toy_test, "head") >= right(pw.Pipeline().fit(toy[:30]), toy_test, "head")


def test_only_clear_evidence_moves_a_share_from_the_expected_one(tiny_encoder):
    from partwise.training.neural.weighing import _SHARES, _best

    assert _SHARES[_best(100 - 3 * _SHARES, 0.9)] >= 0.8
    assert _SHARES[_best(1000 - 300 * _SHARES, 0.9)] == 0
    assert _SHARES[_best(1000 + 300 * _SHARES, 0.3)] == 1


@pytest.fixture
def encoded(monkeypatch):
    """The number of words in each call of the encoder."""
    sizes, real = [], Encoder.word_vectors
    monkeypatch.setattr(
        Encoder, "word_vectors", lambda *given: sizes.append(len(given[1].codes)) or real(*given)
    )
    return sizes


def test_a_sentence_is_encoded_once_for_all_stages(rich, encoded):
    test = toy_language(5, 7)
    rich.predict([*test, *test], confidence=True)
    assert encoded == [as_table(test).size]


def test_a_sentence_does_not_depend_on_its_neighbours_or_on_gold_labels(tiny_base, toy_test):
    together = tiny_base.predict(toy_test[:8], confidence=True)
    alone = [tiny_base.predict(blanked([s], *FILLED), confidence=True)[0] for s in toy_test[:8]]
    ours, theirs = to_text(together), to_text(alone)
    assert CONFIDENCE.sub("", ours) == CONFIDENCE.sub("", theirs)
    one, other = (list(map(float, CONFIDENCE.findall(each))) for each in (ours, theirs))
    assert one == pytest.approx(other, abs=0.003)


def test_pins_k_best_lists_and_confidences_agree(tiny_base):
    rows = ["1 the _ _ _ _ _ _ _ _", "2 fox _ VERB _ _ _ _ _ _", "3 dog _ _ _ _ 1 obj _ _"]
    given = from_text("\n".join(rows).replace(" ", "\t") + "\n\n")
    (kept,) = tiny_base.predict(given, keep=True, confidence=True)
    assert (kept.column("upos")[1], kept.heads[2], kept.relations[2]) == ("VERB", 1, "obj")
    trees, found = tiny_base._stage.predict(as_table(given), Want(True, alternatives=9))
    heads, probabilities = [s.heads for s in as_corpus(trees)], found.alternatives.probabilities
    assert all(is_tree(each) and each[2] == 1 for each in heads)
    assert sum(probabilities) == pytest.approx(1)
    marginal = sum(
        p for each, p in zip(heads, probabilities, strict=True) if each[0] == kept.heads[0]
    )
    told = float(str(kept).split("HeadConfidence=")[1][:5])
    assert told == pytest.approx(marginal, abs=0.001)


def test_the_networks_arcs_count_before_pruning(tiny_base, toy_test):
    tagger, parser = with_share(tiny_base, 1.0).stages
    design = replace(parser.attacher.design, most_heads=2)
    misled = replace(parser.attacher, design=design, pruner=-parser.attacher.pruner)
    stages = replace(tiny_base._stage, stages=[tagger, replace(parser, attacher=misled)])
    assert right(stages, toy_test, "head") > 0.7


def test_the_same_seed_gives_the_same_file_on_any_number_of_threads(tiny_base, toy, tmp_path):
    for n_jobs in (1, 2):
        model = pw.Pipeline(base=tiny_base, n_jobs=n_jobs).fit(toy[:6])
        model.save(tmp_path / f"{n_jobs}.pw")
    assert (tmp_path / "1.pw").read_bytes() == (tmp_path / "2.pw").read_bytes()
    expected = to_text(model.predict(toy[6:12], confidence=True))
    for copy in (pw.load(tmp_path / "1.pw"), pickle.loads(pickle.dumps(model))):
        assert to_text(copy.predict(toy[6:12], confidence=True)) == expected


@pytest.mark.parametrize("lacking", [("upos",), ("head", "deprel"), ("deprel",), FILLED])
def test_a_base_fills_the_columns_that_the_new_sentences_lack(tiny_base, toy, toy_test, lacking):
    model = pw.Pipeline(base=tiny_base).fit(blanked(toy[:6], *lacking))
    for name in {"upos", "head", "deprel"}.intersection(lacking):
        assert right(model, toy_test, name) > right(tiny_base, toy_test, name) - 0.05


def test_self_training_keeps_the_teachers_mean_confidence(tiny_base, toy, toy_test):
    models = [
        pw.Pipeline(base=tiny_base).fit(toy[:6], unlabeled=raw)
        for raw in (None, toy_treebank(200, 5))
    ]
    assert [plan_of(each).get("network: self-training") for each in models] == [None, "yes"]
    heads = [each._trained.mixing.network.head.weights["input.weight"] for each in models]
    assert not np.array_equal(*heads)
    told = [CONFIDENCE.findall(to_text(each.predict(toy_test, confidence=True))) for each in models]
    before, after = (np.mean(list(map(float, each))) for each in told)
    assert after == pytest.approx(before, abs=0.03)
    assert right(models[1], toy_test, "head") > right(models[0], toy_test, "head") - 0.03


def test_empty_and_very_long_input(tiny_base):
    assert len(tiny_base.annotate("")) == 0
    (sentence,) = tiny_base.annotate("the fox " * 150)
    assert len(sentence) == 300
    assert is_tree(sentence.heads)


def test_suggest_encodes_only_a_shortlist(tiny_base, encoded, monkeypatch):
    monkeypatch.setattr(sentences, "_MOST_WORDS_ENCODED", 200)
    assert len(pw.suggest(tiny_base, toy_treebank(100, 9), 3)) == 3
    assert 200 <= sum(encoded) < 230


def test_a_tagger_of_spans_from_lists_with_partial_labels(tiny_encoder, toy, toy_test):
    X, y = zip(*((s.words, s.column("xpos")) for s in with_chunks(toy[:30])), strict=True)
    y = [[None, *labels[1:]] for labels in y]
    tagger = pw.Tagger(encoder=tiny_encoder).fit(X, y)
    X, y = zip(*((s.words, s.column("xpos")) for s in with_chunks(toy_test)), strict=True)
    assert tagger.score(X, y) > 0.93
    ranked, (marginals,) = (
        tagger.predict_k_best([X[0][:4]], 99)[0],
        tagger.predict_marginals([X[0][:4]]),
    )
    assert sum(p for path, p in ranked if path[1] == "O") == pytest.approx(
        marginals[1]["O"], abs=1e-4
    )
    assert tagger.predict([X[0][:2]], keep=[["NEW", None]])[0][0] == "NEW"
    with pytest.raises(pw.PartwiseError, match="cannot continue from earlier weights"):
        tagger.partial_fit(X, y)


@pytest.mark.parametrize(
    ("settings", "arguments", "message"),
    [
        ({}, {"X": [[{"a": 1}, {"b": 1}]]}, "an encoder reads words"),
        ({"learner": "searn"}, {}, "cannot be added to the learner searn"),
        ({"n_classes": 2}, {"y": [[None, None]]}, "needs some labels"),
        ({}, {"X": [["a", "b"]] * 2, "y": [[0, 1]] * 2, "sample_weight": [1, 2]}, "sample_weight"),
    ],
)
def test_what_a_tagger_with_an_encoder_refuses(tiny_encoder, settings, arguments, message):
    with pytest.raises(pw.PartwiseError, match=message):
        pw.Tagger(encoder=tiny_encoder, **settings).fit(
            **{"X": [["a", "b"]], "y": [[0, 1]]} | arguments
        )


def test_commands_with_an_encoder_that_has_moved(partwise, tiny_encoder, toy, tmp_path):
    shutil.copytree(tiny_encoder, "old")
    pw.write(toy[:1], "one.conllu")
    partwise("train pipeline one.conllu --encoder old -o m.pw")
    expected = partwise("predict m.pw one.conllu")
    shutil.move("old", "new")
    assert "folder with --encoder" in partwise("predict m.pw one.conllu", 1)
    assert partwise("predict m.pw one.conllu --encoder new") == expected
    partwise("train pipeline one.conllu --base m.pw --encoder new -o next.pw")
    assert partwise("predict next.pw one.conllu")
    with (tmp_path / "new/config.json").open("a") as file:
        file.write(" ")
    assert "not the one" in partwise("predict m.pw one.conllu --encoder new", 1)
    partwise("train pipeline one.conllu -o linear.pw")
    assert "trained without an encoder" in partwise("predict linear.pw one.conllu --encoder new", 1)


def test_without_pytorch_the_ready_model_opens_and_says_what_to_install(partwise, toy, monkeypatch):
    for name in list(sys.modules):
        if name.startswith(("partwise.training.neural", "partwise.neural.descent")):
            monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "torch", None)
    pw.write(toy[:3], "few.conllu")
    assert "FacebookAI/xlm-roberta-base" in partwise("inspect universal")
    for command in (
        "predict universal few.conllu",
        "train tagger few.conllu --encoder a/b -o m.pw",
        "train pipeline few.conllu --base universal -o m.pw",
    ):
        assert partwise(command, 1).endswith('pip install ".[neural]"')
    assert "the ready model is called universal" in partwise("predict univeral few.conllu", 1)
    partwise("train pipeline few.conllu -o universal")
    assert partwise("predict universal few.conllu")
