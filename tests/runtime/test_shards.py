import pytest
from support import blanked

import partwise as pw
from partwise.training.tagging import problem


@pytest.mark.parametrize(
    "options",
    [{"l2": 1}, {"learner": "em"}, {"learner": "ssvm"}, {"learner": "searn"}, {"shards": 3}],
    ids=str,
)
def test_the_model_is_the_same_for_any_number_of_threads(options, toy, tmp_path, monkeypatch):
    monkeypatch.setattr(problem, "_JOINED", 20)  # So that a toy corpus has several shards.
    raw = blanked(toy, "upos") if options.get("learner") == "em" else None
    for n_jobs in (1, 3):
        tagger = pw.Tagger(iterations=4, n_jobs=n_jobs, **options).fit(toy, unlabeled=raw)
        tagger.save(tmp_path / f"{n_jobs}.pw")
    assert (tmp_path / "1.pw").read_bytes() == (tmp_path / "3.pw").read_bytes()


@pytest.mark.parametrize("options", [{"l2": 1}, {"learner": "em"}, {"learner": "m3n"}], ids=str)
def test_sums_over_shards_are_the_sums_over_all(options, toy, monkeypatch):
    whole = pw.Tagger(iterations=4, **options).fit(toy).objective_
    monkeypatch.setattr(problem, "_JOINED", 20)
    monkeypatch.setattr(problem, "_MOST_KEPT", 0)
    assert pw.Tagger(iterations=4, **options).fit(toy).objective_ == pytest.approx(whole, rel=1e-4)


@pytest.mark.parametrize("learner", ["crf", "perceptron", "mira"])
@pytest.mark.parametrize("estimator", [pw.Tagger, pw.Parser])
def test_mixed_learners_come_close_to_sequential_ones(estimator, learner, toy, toy_test):
    one, mixed = (estimator(learner=learner, shards=n).fit(toy).score(toy_test) for n in (1, 3))
    assert mixed > one - 0.03


def test_a_corpus_read_in_pieces_gives_the_same_model(toy, monkeypatch):
    whole = pw.Tagger(iterations=2).fit(toy).predict_marginals(toy[:5])
    monkeypatch.setattr("partwise.training.tagging.problem._PIECE", 100)
    assert pw.Tagger(iterations=2).fit(toy).predict_marginals(toy[:5]) == whole
