import numpy as np
import pytest
from support import RELEASED, TwoWords, from_text, toy_reviews

import partwise as pw
from partwise.estimators.access import description_of
from partwise.reports.inspection import lines_of


def names(model, heading, tmp_path, count=20):
    model.save(tmp_path / "model.pw")
    found = description_of(pw.load(tmp_path / "model.pw"), count)
    assert found["data"]
    return dict(found["strongest"][heading])


def test_a_named_weight_is_the_models_own(toy, tmp_path):
    tagger = pw.Tagger(templates=["suffix2[0] word[-1]"], l2=1).fit(toy)
    weights = names(tagger, "ADV", tmp_path)
    assert all(name.startswith(("suffix2[0]=ly ", "suffix2[0]=e")) for name in list(weights)[:5])
    tagger = pw.Tagger(templates=["word[0]"], l2=1).fit(
        [["a"], *[["b"]] * 3], [["X"], *[["Y"]] * 3]
    )
    odds = names(tagger, "Y", tmp_path)["word[0]=b"]
    assert tagger.predict_marginals([["b"]])[0][0]["Y"] == pytest.approx(
        1 / (1 + np.exp(-odds)), 1e-3
    )


@pytest.mark.parametrize(
    ("X", "name"),
    [
        ([[{"a": {"b": "c"}}], [{"d": 1.0}]], "a:b:c"),
        ([np.array([[0, 1.0]]), np.array([[1.0, 0]])], "column 1"),
    ],
)
def test_dicts_and_arrays(X, name, tmp_path):
    assert list(names(pw.Tagger().fit(X * 3, [["X"], ["Y"]] * 3), "X", tmp_path, 1)) == [name]


def test_word_classes_go_by_their_words(toy, tmp_path):
    tagger = pw.Tagger(templates=["class1[0]"]).fit(toy)
    assert "the" in "".join(names(tagger, "DET", tmp_path, 4))


@pytest.mark.parametrize(
    ("learner", "heading", "name"),
    [
        ("crf", "a dependent d before its head h", "tag[h]=NOUN tag[d]=DET"),
        ("searn", "s0 depends on n0", "tag[s0]=DET tag[n0]=NOUN"),
        ("searn", "relation nsubj", "tag[d]=NOUN side[d]=before"),
        ("em", "valence: d before h", "tag[h]=NOUN tag[d]=DET"),
    ],
)
def test_parsers(toy, tmp_path, learner, heading, name):
    features = "auto" if learner == "em" else "paper"
    assert name in names(pw.Parser(learner=learner, features=features).fit(toy), heading, tmp_path)


def test_the_other_estimators(tmp_path):
    classifier = pw.DocumentClassifier().fit(toy_reviews(20, 0))
    assert {"awful", "dull"} & set(names(classifier, "sentence: neg", tmp_path, 3))
    own = pw.StructuredModel(TwoWords()).fit([["a", "b", "c", "d"]] * 3, [[0, 1]] * 3)
    assert set(names(own, "parts", tmp_path, 2)) == {"a", "b"}
    graphs = pw.GraphLabeler().fit([(np.eye(2), [[0, 1]])], [["x", "y"]])
    assert list(names(graphs, "y", tmp_path, 1)) == ["column 1"]
    assert list(names(graphs, "edges", tmp_path, 1)) == ["x to y, bias"]


def test_a_feature_cannot_move_the_cursor():
    tagger = pw.Tagger().fit(from_text("\x1b[2J\tA\x1b\n\nb\tB\n\n" * 3))
    assert "\x1b" not in "".join(lines_of(description_of(tagger, 20)))


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.pw")), ids=lambda path: path.stem)
def test_every_released_model_tells_how_it_was_trained(path):
    model = pw.load(path)
    told = ["columns", *model.columns_] if "pipeline" in path.stem else ["learner", model.learner_]
    assert told in map(str.split, lines_of(description_of(model, 3)))
