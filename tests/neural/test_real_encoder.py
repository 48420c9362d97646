"""The ready model on its real encoder, which is a download of 1.1 GB."""

import os

import pytest

import partwise as pw

pytestmark = pytest.mark.skipif(
    not os.environ.get("PARTWISE_DOWNLOADS"), reason="downloads an encoder: set PARTWISE_DOWNLOADS"
)


def test_universal_parses_english_from_text():
    (found,) = pw.load("universal").annotate("The old farmer sold his horses in May.")
    assert " ".join(found.column("upos")) == "DET ADJ NOUN VERB PRON NOUN ADP PROPN PUNCT"
    assert found.heads == [3, 3, 4, 0, 6, 4, 8, 4, 4]


def test_a_language_that_it_never_saw_from_no_sentences_and_from_ten(corpora):
    train, test = (pw.read(corpora / f"ud-more/hy/{part}.conllu") for part in ("train", "test"))
    assert (untuned := pw.load("universal").score(test[:100])) > 0.62
    assert pw.Pipeline(base="universal").fit(train[::50][:10]).score(test[:100]) > untuned + 0.02
