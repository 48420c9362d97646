import copy
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from support import toy_reviews

import partwise as pw
from partwise.data.nodes import Nodes
from partwise.learners.crf import loss_and_gradient
from partwise.stages.classifying.hierarchies import Hierarchies
from partwise.stages.classifying.levels import known_labels
from partwise.training.classifying import joint
from partwise.training.classifying.joint import problem_of

TRAIN, TEST = toy_reviews(80, 0), toy_reviews(40, 1)
ENCODER = "Xenova/all-MiniLM-L6-v2"


def without(documents, document=False, sentences=False):
    documents = copy.deepcopy(documents)
    for each in documents:
        for node in [each] * document + each["children"] * sentences:
            del node["label"]
    return documents


@pytest.fixture(scope="module")
def model():
    return pw.DocumentClassifier().fit(TRAIN)


@pytest.mark.parametrize("learner", ["crf", "perceptron", "mira", "ssvm", "m3n"])
def test_every_learner_learns_both_levels(learner):
    k = {"k": 2} if learner == "mira" else {}
    predicted = pw.DocumentClassifier(learner=learner, **k).fit(TRAIN).predict(TEST)
    scores = pw.evaluate(TEST, predicted)
    assert min(scores["accuracy"], scores["sentence_accuracy"]) > 0.8


def test_a_document_settles_its_ambiguous_sentences(model):
    separate = pw.DocumentClassifier(joint=False).fit(TRAIN)
    scores = [pw.evaluate(TEST, m.predict(TEST))["sentence_accuracy"] for m in (model, separate)]
    assert scores[0] > scores[1] + 0.05


@pytest.mark.parametrize("hidden", ["sentences", "document"])
def test_a_level_without_labels_is_still_predicted(hidden):
    predicted = pw.DocumentClassifier().fit(without(TRAIN, **{hidden: True})).predict(TEST)
    scores = pw.evaluate(TEST, predicted)
    assert min(scores["accuracy"], scores["sentence_accuracy"]) > 0.8


@pytest.mark.parametrize("is_joint", [True, False])
def test_from_document_labels_alone_a_sentence_leans_toward_its_neighbours(is_joint):
    model = pw.DocumentClassifier(joint=is_joint).fit(without(TRAIN, sentences=True))
    good, bad, plain = "The case is great.", "The case is awful.", "It is a case."
    orders = [[good, good, plain, good, bad, bad, bad], [bad, bad, plain, bad, good, good, good]]
    given = [{"label": "pos", "children": [{"text": text} for text in each]} for each in orders]
    middles = [each["children"][2] for each in model.predict(given, keep=True, confidence=True)]
    one, other = (m["confidence"] if m["label"] == "pos" else 1 - m["confidence"] for m in middles)
    assert one > other + 0.1 if is_joint else one == other


def test_a_few_labelled_sentences_bring_their_own_label():
    train = copy.deepcopy(TRAIN[:8]) + without(TRAIN[8:], sentences=True)
    for document in train[:8]:
        document["children"].append({"text": "It came on Monday.", "label": "fact"})
    model = pw.DocumentClassifier().fit(train)
    (predicted,) = model.predict([{"text": "The case is great. It came on Monday."}])
    assert [child["label"] for child in predicted["children"]] == ["pos", "fact"]
    assert model.classes_.tolist() == ["neg", "pos"]


def test_a_middle_level_has_small_weights_and_is_scored_as_it_was_trained(monkeypatch):
    nested = [{"label": each["label"], "children": [each]} for each in TRAIN]
    seen, scored = [], joint._predicted

    def noted(head, test):
        seen.append(head.decode(test.nodes, test.matrix, test.no_pins).confidences)
        return scored(head, test)

    monkeypatch.setattr(joint, "_predicted", noted)
    model = pw.DocumentClassifier().fit(nested[:60], dev=nested[60:])
    head, nodes = model._stage.heads[""], Nodes.of(nested[60:], "X", "en")
    matrix, no_pins = model._stage.features.matrix(nodes, None), [frozenset()] * len(nodes.items)
    found = replace(head, temperatures={}).decode(nodes, matrix, no_pins).confidences
    assert found == pytest.approx(seen[0], abs=1e-4)
    sizes = {level: np.abs(rows).sum() for level, rows in head.feature_weights().items()}
    assert sizes["depth 1"] < 0.5 * sizes["document"]


def test_each_level_has_its_own_labels_and_other_shapes_are_taken():
    def nested(documents):
        stars = {"neg": 1, "pos": 5}
        return [
            {"label": stars[each["label"]], "children": [each | {"label": each["label"].upper()}]}
            for each in documents
        ]

    model = pw.DocumentClassifier().fit(nested(TRAIN))
    assert model.level_classes_ == {
        "document": [1, 5],
        "depth 1": ["NEG", "POS"],
        "sentence": ["neg", "pos"],
    }
    assert pw.evaluate(nested(TEST), model.predict(nested(TEST)))["depth_1_accuracy"] > 0.9
    assert model.predict(["It is great. I love it."]).tolist() == [5]
    (deeper,) = model.predict([{"children": [{"children": nested(TEST)[0]["children"]}]}])
    assert deeper["children"][0]["children"][0]["label"] is None
    assert deeper["label"] == nested(TEST)[0]["label"]


def test_the_gradient_with_latent_labels_matches_finite_differences(model):
    nodes, inner = Nodes.of(TRAIN[:1], "X", "en"), model._stage
    head = inner.heads[""]
    hierarchies = Hierarchies(head.layout, nodes, nodes.levels, inner.features.matrix(nodes, None))
    examples = problem_of(head.layout, hierarchies, nodes.levels, known_labels(nodes)).examples
    assert [example.labels.gold is None for example in examples] == [False, True]
    random = np.random.default_rng(0)
    weights, step = random.normal(0, 0.3, (2, len(head.weights))).astype(np.float32)
    for example in examples:
        gradient = np.zeros_like(weights)
        example.sites.add(gradient, loss_and_gradient(example, weights)[1], 1.0)
        up, down = (loss_and_gradient(example, weights + s * step)[0] for s in (0.01, -0.01))
        assert gradient @ step == pytest.approx((up - down) / 0.02, rel=0.01, abs=1e-3)


def test_predict_ignores_or_keeps_labels_and_leaves_its_input_alone(model):
    given = [{"id": 7, "label": "neg", "children": [{"text": "It is small.", "note": 1}]}]
    before = copy.deepcopy(given)
    blind = model.predict(without(TEST, True, True))
    scores = pw.evaluate(blind, model.predict(TEST))
    assert scores["accuracy"] == scores["sentence_accuracy"] == 1
    for label in ("neg", "pos"):
        (kept,) = model.predict([given[0] | {"label": label}], keep=True, confidence=True)
        assert (kept["id"], kept["label"], kept["confidence"]) == (7, label, 1)
        assert kept["children"][0] | {"confidence": 0} == {
            "text": "It is small.",
            "note": 1,
            "label": label,
            "confidence": 0,
        }
    assert given == before
    assert model.predict([]) == []


def test_negation_and_text_without_spaces():
    pairs = [("很好", 1), ("很差", 0), ("不很好", 0), ("不很差", 1)] * 5
    model = pw.DocumentClassifier().fit(*zip(*pairs, strict=True))
    assert model.predict(["不太好", "太好", "不太差", "太差"]).tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize("length", [19, 20])
def test_the_end_of_a_long_text_counts_more(length):
    filler = ["So it goes."] * (length - 2)
    X = [["Good.", *filler, "Bad."], ["Bad.", *filler, "Good."]]
    model = pw.DocumentClassifier(joint=False, iterations=50).fit(X * 5, [0, 1] * 5)
    ends_badly, ends_well = model.predict_proba(X)[:, 1]
    assert ends_well > 0.5 > ends_badly if length == 20 else ends_well == ends_badly


def test_vectors_count_on_any_scale_and_on_any_level():
    values = np.random.default_rng(0).uniform(0, 1e6, 60)
    leaves = [{"children": [{"text": "Same.", "vector": [v, 1]}]} for v in values]
    roots = [{"text": "Same.", "vector": np.array([v, 1])} for v in values]
    for X in (leaves, roots):
        model = pw.DocumentClassifier().fit(X[:40], values[:40] > 5e5)
        assert model.score(X[40:], values[40:] > 5e5) >= 0.9
    with pytest.raises(pw.PartwiseError, match=r'X\[0\]: there is no "vector"'):
        model.predict(["Same."])
    for vector in ([1], [1, np.nan], ["1", "2"], [[1], 2], 3):
        with pytest.raises(pw.PartwiseError, match="list of 2 finite numbers"):
            model.predict([{"text": "Same.", "vector": vector}])


def test_it_saves_pickles_and_follows_scikit_learn(model, tmp_path):
    model.save(tmp_path / "one.pw")
    clone(model).set_params(n_jobs=1).fit(TRAIN).save(tmp_path / "two.pw")
    assert (tmp_path / "one.pw").read_bytes() == (tmp_path / "two.pw").read_bytes()
    for twin in (pw.load(tmp_path / "one.pw"), pickle.loads(pickle.dumps(model))):
        assert twin.predict(TEST, confidence=True) == model.predict(TEST, confidence=True)
    texts = [" ".join(child["text"] for child in each["children"]) for each in TRAIN]
    search = GridSearchCV(pw.DocumentClassifier(), {"iterations": [2, 3]}, cv=2)
    assert search.fit(texts, [each["label"] for each in TRAIN]).best_score_ > 0.8
    np.testing.assert_allclose(search.predict_proba(texts).sum(axis=1), 1)


def test_dev_data_stops_training_and_keeps_the_best():
    stopped = pw.DocumentClassifier(iterations=60).fit(TRAIN[:8], dev=TEST)
    assert stopped.n_iter_ < 60
    again = pw.DocumentClassifier(iterations=stopped.n_iter_).fit(TRAIN[:8])
    # Only the one with dev data is calibrated on it.
    np.testing.assert_array_equal(*(each._stage.heads[""].weights for each in (stopped, again)))


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ("reviews.jsonl", None, "must be a list"),
        (["Good."], None, "no labels"),
        ([], None, "no labels"),
        (["Good."], [1, 0], "a label for each of 1"),
        (["Good.", "Bad."], [1, "a"], "mix strings and integers"),
        (["Good.", "Bad."], [1, 0.5], r"X\[1\]: a label is"),
        ([str(n) for n in range(300)], range(300), "at most 256"),
    ],
)
def test_bad_input(X, y, message):
    with pytest.raises(pw.PartwiseError, match=message):
        pw.DocumentClassifier().fit(X, y)


def test_an_encoder_knows_words_that_training_never_saw(tmp_path):
    from huggingface_hub import hf_hub_download

    try:
        network, tokenizer = (
            hf_hub_download(ENCODER, f) for f in ("onnx/model.onnx", "tokenizer.json")
        )
    except OSError as error:
        pytest.skip(f"needs {ENCODER} from Hugging Face: {error}")
    texts = ["It is wonderful.", "It is awful.", "I love it.", "I hate it."] * 3
    model = pw.DocumentClassifier(encoder=ENCODER).fit(texts, ["pos", "neg"] * 6)
    model.save(tmp_path / "model.pw")
    loaded, unseen = pw.load(tmp_path / "model.pw"), ["Fantastic!", "Terrible!", "Lovely!"]
    assert loaded.encoder == ENCODER
    assert loaded.predict(unseen).tolist() == ["pos", "neg", "pos"]
    (tmp_path / "model.onnx").symlink_to(network)
    content = Path(tokenizer).read_bytes()
    (tmp_path / "tokenizer.json").write_bytes(content)
    moved = loaded.set_params(encoder=tmp_path, n_jobs=1)
    assert (moved.predict_proba(unseen) == model.predict_proba(unseen)).all()
    (tmp_path / "tokenizer.json").write_bytes(content + b"\n")
    with pytest.raises(pw.PartwiseError, match="not the one that this model was trained with"):
        moved.predict(unseen)


def test_an_encoder_that_cannot_be_loaded(tmp_path):
    for name in (tmp_path, tmp_path / "no" / "such"):
        with pytest.raises(pw.PartwiseError, match="cannot load the encoder"):
            pw.DocumentClassifier(encoder=name).fit(TRAIN)
