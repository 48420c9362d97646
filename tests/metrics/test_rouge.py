import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from partwise.metrics.rouge import NAMES, rouge

PLAIN = "the The cat cats running ran it's a_b 3.5 - . dying skies was generously"
WORDS = [*PLAIN.split(), "\n"]
TEXTS = st.lists(st.sampled_from(WORDS), max_size=80).map(" ".join) | st.text(
    st.characters(codec="ascii")
)


@given(TEXTS, TEXTS, st.booleans())
def test_it_agrees_with_rouge_score(summary, reference, stem):
    theirs = RougeScorer(NAMES, use_stemmer=stem).score(reference, summary)
    expected = {name: score.fmeasure for name, score in theirs.items()}
    assert rouge(summary, [reference], stem) == pytest.approx(expected)


def test_other_scripts_count_and_references_are_averaged():
    expected = {"rouge1": (0.8 + 0) / 2, "rouge2": (2 / 3 + 0) / 2, "rougeL": (0.8 + 0) / 2}
    assert rouge("电池", ["电池好", "Привет"]) == pytest.approx(expected)
