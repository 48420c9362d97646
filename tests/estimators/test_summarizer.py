import pickle
import time
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from support import MEETING

import partwise as pw
from partwise.data.prose import word_count
from partwise.features.summaries.terms import terms_of
from partwise.features.words import Words
from partwise.stages.summarizing.candidates import Candidates
from partwise.stages.summarizing.defaults import QUALITY, WEIGHTS

CASES = Path(__file__).parents[1] / "cases"
MEETINGS = Path(pw.__file__).parent / "ready" / "meetings.pw"

REVIEWS = [
    "The battery lasts a long time. It came on Monday.",
    "The battery lasts a long time. The screen is too dim outdoors.",
    "My uncle has one. The screen is too dim.",
]


@pytest.mark.parametrize("inference", ["greedy", "knapsack", "exact"])
def test_it_says_what_recurs_once_within_the_budget(inference):
    (summary,) = pw.Summarizer(words=12, inference=inference).predict([REVIEWS])
    assert summary.startswith("The battery lasts a long time. The screen is too dim")


def test_documents_get_their_summary_and_the_leaves_in_order():
    given = {
        "id": 1,
        "children": [{"children": [{"text": t} for t in r.split(". ")]} for r in REVIEWS],
    }
    (document,) = pw.Summarizer(words=12, inference="exact").predict([given])
    texts = [leaf["text"] for child in given["children"] for leaf in child["children"]]
    assert document["selected"] == sorted(document["selected"])
    assert document["summary"] == " ".join(texts[at] for at in document["selected"])
    assert (document["id"], document["gap"], "summary" in given) == (1, 0, False)


def test_a_query_focuses_it():
    summarizer = pw.Summarizer(words=6)
    assert summarizer.predict([REVIEWS], query="uncle") == ["My uncle has one."]
    (own,) = summarizer.predict([{"text": " ".join(REVIEWS), "query": "Monday?"}])
    assert own["summary"] == "It came on Monday."
    with pytest.warns(pw.PartwiseWarning, match="no word of the query"):
        summarizer.predict([REVIEWS], query="zebra")


FONTS = [*REVIEWS, "The font is easy to read. What do people say about the screen?"]


@pytest.mark.parametrize("query", ["font", "fonts", "What about the fonts?"])
def test_the_budget_is_not_filled_with_what_was_not_asked_for(query):
    assert pw.Summarizer(words=40).predict([FONTS], query=query) == ["The font is easy to read."]


def test_sentences_with_more_of_the_query_go_first():
    texts = [f"The Kindle is a fine reader for {n} books." for n in range(20)]
    texts += [f"The Kindle battery lasts for {n} days." for n in range(2, 9)]
    (summary,) = pw.Summarizer(words=10).predict([texts], query="Kindle battery")
    assert "battery" in summary


@pytest.mark.parametrize("query", ["the zebra", "?", " "])
def test_a_query_that_matches_nothing_is_reported(query):
    with pytest.warns(pw.PartwiseWarning, match="no word of the query"):
        assert pw.Summarizer(words=12).predict([REVIEWS], query=query)[0]


@pytest.mark.parametrize("queries", [{}, {"query": "screen"}])
def test_a_model_narrows_unless_it_learned_from_queries(queries, tmp_path):
    document = {"text": " ".join(REVIEWS), "references": ["The screen is too dim."], **queries}
    pw.Summarizer(words=40).fit([document]).save(tmp_path / "own.pw")
    assert pw.load(tmp_path / "own.pw")._stage.narrows == (not queries)


def test_a_transcript_loses_its_fillers_and_pairs_a_question_with_its_answer():
    (document,) = pw.Summarizer(words=45).predict([{"text": MEETING}])
    assert "remote control" in document["summary"]
    assert not {"Um,", "Uh,", "Yeah.", "Ann:"} & set(document["summary"].split())
    source = Candidates.of(document, None, 45)
    (question,), (answer,) = source.description.questions, source.description.answers
    assert (source.texts[question][:5], source.texts[answer][:5]) == ("Which", "A rec")


def test_a_meeting_on_another_subject_gives_its_decisions_and_figures():
    text = (CASES / "summaries" / "library.txt").read_text("utf-8")
    short, long = (pw.Summarizer(words=words).predict([text])[0] for words in (45, 100))
    assert "We have agreed to replace the roof and to apply for the heritage grant." in short
    assert "Then we'll close the library on Mondays and open on Sundays from June." in long
    assert "a new roof would cost forty thousand pounds." in long
    assert "Sixty percent of visitors want the library to open on Sundays." in long
    assert not [w for w in ("golf", "umbrella", "screen", "dog", "[", " um", "They") if w in long]


def test_a_german_meeting_loses_its_small_talk():
    text = """Anna: Hallo, hört ihr mich?
        Jens: Ja. Wie war dein Wochenende?
        Anna: Schön, wir waren am See. Er war aber noch kalt. [lacht]
        Jens: Ein neues Dach kostet, äh, 40.000 Euro.
        Anna: Gut. Wir haben beschlossen, das Dach im Mai zu erneuern.
        Jens: Danke, bis dann."""
    assert pw.Summarizer(words=20).predict([text]) == [
        "Ein neues Dach kostet 40.000 Euro. Wir haben beschlossen, das Dach im Mai zu erneuern."
    ]


def test_small_talk_and_dangling_pronouns_are_left_out_however_often_they_recur():
    reviews = [f"{text} It really doesn't. I hope this helps." for text in REVIEWS]
    (summary,) = pw.Summarizer(words=30).predict([reviews])
    assert "The battery lasts a long time." in summary
    assert not [part for part in ("really", "hope") if part in summary]


def test_english_transcripts_get_the_weights_for_meetings():
    text = (CASES / "summaries" / "library.txt").read_text("utf-8")
    bundled = pw.load(MEETINGS).set_params(words=60)
    assert pw.Summarizer(words=60).predict([text]) == bundled.predict([text])
    stage = bundled._trained.stage
    assert (tuple(stage.names), stage.quality) == (tuple(WEIGHTS), QUALITY), (
        "run models/meetings.py"
    )

    def weighted(words):
        keys = terms_of(Words.of([[word] for word in words]))[0]
        return [word for word, key in zip(words, keys, strict=True) if key in stage.terms]

    subject = "remote control button television tv battery rubber design user fruit euro".split()  # noqa: SIM905
    assert weighted([*subject, "decide", "budget"]) == ["decide", "budget"]


@pytest.mark.parametrize("noise", ["1,", "so ", "a... ", "a-", "Okay, well, "])
def test_a_long_run_of_one_thing_is_quick(noise):
    turns = [noise * 20_000, decision := "We have agreed to replace the roof of the library."]
    document = {"children": [{"speaker": str(at), "text": text} for at, text in enumerate(turns)]}
    pw.Summarizer().predict([MEETING])
    started = time.process_time()
    assert decision in pw.Summarizer().predict([document])[0]["summary"]
    assert time.process_time() - started < 5


def test_text_without_spaces():
    text = "今天下雨。电池很耐用。我叔叔也买了。这个电池真的很耐用。电池耐用。"
    (summary,) = pw.Summarizer(words=6).predict([text])
    assert "耐用" in summary
    assert word_count(summary) <= 6 < len(text)


def test_training_learns_what_the_references_prefer(tmp_path):
    random = np.random.default_rng(0)

    def document():
        one, other = (f"w{n}" for n in random.integers(1000, size=2))
        wanted = f"We decided on {one}."
        texts = [f"The weather was {other}.", wanted, f"The weather was so {other}."]
        return {
            "children": [{"text": t} for t in random.permutation(texts)],
            "references": [wanted],
        }

    train, test = [document() for _ in range(30)], [document() for _ in range(10)]
    dev = [document() for _ in range(5)]
    trained = pw.Summarizer().fit(train, dev=dev)
    assert (trained.words_, trained.score(test)) == (4, 1)
    assert pw.Summarizer(words=4).score(test) < 0.5
    trained.save(tmp_path / "one.pw")
    clone(trained).fit(train, dev=dev).save(tmp_path / "two.pw")
    assert (tmp_path / "one.pw").read_bytes() == (tmp_path / "two.pw").read_bytes()
    for twin in (pw.load(tmp_path / "one.pw"), pickle.loads(pickle.dumps(trained))):
        assert twin.predict(test) == trained.predict(test)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (["Far more than two words."], r"X\[0\]: no sentence is within the budget of 2"),
        (["\n"], r"X\[0\]: the document is empty"),
        (["?!"], "no words"),
        ([{"text": "One.", "query": 3}], "query must be a string"),
        ("One text.", "must be a list"),
    ],
)
def test_bad_input(X, message):
    with pytest.raises(pw.PartwiseError, match=message):
        pw.Summarizer(words=2).predict(X)


def test_training_needs_references():
    with pytest.raises(pw.PartwiseError, match='no document has "references"'):
        pw.Summarizer().fit(REVIEWS)
