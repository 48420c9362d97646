import io
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SAMPLE, from_text, to_text, with_heads

import partwise as pw

FIRST, SECOND = (block + "\n" for block in SAMPLE.split("\n\n")[:2])


def test_everything_comes_back():
    corpus = from_text(SAMPLE)
    assert to_text(corpus) == SAMPLE
    assert corpus[0].words == ["Do", "n't", "go", "#", "_"]
    assert corpus[1].words == ["New York", "ca\u2028fé"]
    assert (corpus[1].heads, corpus[1].relations) == ([2, 0], ["nsubj", "root"])


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + SAMPLE,
        f"\ufeff{FIRST}\n\ufeff{SECOND}",
        f"\ufeff{FIRST}\ufeff{SECOND}",
        SAMPLE.replace("\n", "\r\n"),
        SAMPLE.replace("\n", "\r"),
        SAMPLE.rstrip("\n"),
        "\n\n" + SAMPLE.replace("\n\n", "\n\n\n\n"),
        SAMPLE.replace("\n", "  \n"),
        SAMPLE.replace("\n\n", "\n" + "\t" * 9 + "\n"),
        SAMPLE.replace("\tNNP\t_\t2\t", "\tNNP \t\t 2\t"),
    ],
)
def test_ordinary_variants_read_as_the_clean_file(text):
    assert to_text(pw.read(io.BytesIO(text.encode()))) == SAMPLE


@pytest.mark.parametrize(
    "text", ["# alone\n\n" + SAMPLE, SAMPLE + "# the end\n\n", SAMPLE[:-1] + "# late\n\n"]
)
def test_comments_outside_sentences_are_kept(text):
    assert to_text(from_text(text)) == text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\tRB\t", "\t", "line 5: .* has 9"),
        (
            "2\tn't\tnot\tPART\tRB\t_\t3\tadvmod\t3:advmod\t_",
            "2 a b c d e 3 f g h",
            "line 5: .*spaces",
        ),
        ("\t3\tadvmod", "\t6\tadvmod", "line 5: HEAD '6' is out of range"),
        ("\t3\tadvmod", "\t-1\tadvmod", "line 5: HEAD '-1'"),
        ("\t3\tadvmod", "\t²\tadvmod", "line 5: HEAD '²'"),
        ("\t3\tadvmod", "\t2\tadvmod", "line 5: .*cycle through word 2"),
        ("\t0\troot\t0:root", "\t5\troot\t_", "line 6: .*cycle through word 3"),
        ("4\t#", "7\t#", "line 8: the ID is '7' where 4"),
    ],
)
def test_faults_name_their_line(old, new, message):
    with pytest.raises(pw.PartwiseError, match=message):
        from_text(SAMPLE.replace(old, new))


@given(st.integers(1, 9).flatmap(lambda n: st.lists(st.integers(0, n), min_size=n, max_size=n)))
def test_exactly_the_cyclic_sentences_are_refused(heads):
    words = np.arange(len(heads) + 1)
    for _ in heads:
        words = np.array([0, *heads])[words]
    if words.any():
        with pytest.raises(pw.PartwiseError, match="cycle"):
            with_heads([0], heads)
    else:
        assert with_heads([0], heads)[1].heads == heads


@given(st.integers(0, len(SAMPLE)), st.integers(0, 6), st.text("\t\n _#-.019a\ufeff", max_size=4))
def test_a_damaged_file_is_refused_clearly_or_round_trips(start, size, inserted):
    try:
        corpus = from_text(SAMPLE[:start] + inserted + SAMPLE[start + size :])
    except pw.PartwiseError:
        return
    assert to_text(from_text(to_text(corpus))) == to_text(corpus)


def test_a_wrong_encoding_names_the_line_and_the_flag(tmp_path):
    path = tmp_path / "latin.conllu"
    path.write_bytes(SAMPLE.replace("\u2028", "").encode("cp1252"))
    with pytest.raises(pw.PartwiseError, match=r"latin\.conllu, line 14: .*--encoding"):
        pw.read(path)
    assert pw.read(path, encoding="cp1252")[1].words[1] == "café"


def test_a_corpus_is_a_sequence(toy):
    assert [s.words for s in toy[2:9:3]] == [toy[i].words for i in (2, 5, 8)]
    assert toy[:4] + toy[4:] == toy == pickle.loads(pickle.dumps(toy))
    assert toy[[5, 1]] == pw.Corpus([toy[5], toy[np.int64(1)]]) != toy[[1, 5]]
    assert list(pw.Corpus([toy[-1], from_text(SAMPLE)[1], toy[0]]))[1:] == [
        from_text(SECOND)[0],
        toy[0],
    ]
    assert (len(pw.Corpus()), to_text(toy[:0])) == (0, "")


def test_every_real_treebank_round_trips(corpora):
    paths = sorted(corpora.glob("ud/*/test.conllu"))
    assert paths
    for path in paths:
        assert to_text(pw.read(path)).encode() == path.read_bytes(), path
