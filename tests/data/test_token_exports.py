"""The files of `tests/cases/tokens` that have tokens and labels, and others of their kinds."""

import io
import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import from_text, to_text

import partwise as pw
from partwise.data.chunks import Chunks
from partwise.data.formats import blocks

CASES = Path(__file__).parents[1] / "cases" / "tokens"
WORDS, LABELS = ["Ana", "Ruiz", "moved", "to", "Lyon"], ["B-PER", "I-PER", "O", "O", "B-LOC"]


@pytest.fixture
def run(partwise):
    shutil.copytree(CASES, ".", dirs_exist_ok=True)
    return partwise


def laid_out(row, gap="\n", labels=LABELS):
    """Three sentences, with a row made from this template for each word."""
    starts = [sum(len(word) + 1 for word in WORDS[:at]) for at in range(len(WORDS))]
    return "".join(
        "".join(
            row.format(
                word=word,
                label=label,
                n=at + 1,
                s=sentence,
                first="" if at else sentence,
                start=start,
                end=start + len(word),
                inner="B-LOC" if (sentence, at) == (1, 1) else "O",
                other="B-ROLE" if (sentence, at) == (1, 2) else "O",
                tag=word[0].upper() * 2,
            )
            + "\n"
            for at, (word, label, start) in enumerate(zip(WORDS, labels, starts, strict=True))
        )
        + gap
        for sentence in (1, 2, 3)
    )


@pytest.mark.parametrize(
    ("name", "sentences"),
    [
        ("germeval.tsv", 30),
        ("tokens.csv", 30),
        ("numbered.csv", 2),
        ("labelstudio.conll", 30),
        ("newdoc.txt", 1),
        ("pipe-tags.iob", 3),
        ("slash-tags.txt", 3),
        ("suffix-gold.conll", 3),
    ],
)
def test_a_file_trains_a_tagger_and_comes_back_as_it_was(run, name, sentences):
    assert len(pw.read(name)) == sentences
    run(f"train tagger {name} -o m.pw")
    suffix = Path(name).suffix
    run(f"predict m.pw {name} -o same{suffix}")
    assert Path(f"same{suffix}").read_text() == run(f"predict m.pw {name}")
    assert Path(f"same{suffix}").read_text() == Path(name).read_text()
    run(f"predict m.pw {name} --confidence -o sure{suffix}")
    scores = json.loads(run(f"evaluate {name} sure{suffix} --json"))
    assert (scores["accuracy"], scores.get("f1")) == (1, None if "slash" in name else 1)
    run(f"predict m.pw {name} --k-best 2 -o best{suffix}")
    assert len(pw.read(f"best{suffix}")) == 2 * sentences


@pytest.mark.parametrize(
    "row",
    [
        "{n}\t{word}\t{label}\t{inner}",
        "{word}\t{label}\t{inner}\tO",
        "{word} {label} _",
        "{word} {label} O",
        "{word},{label},checked,_",
        "{word}\t{label}\t{start}\t{end}",
        "{word}\t{label}\t{start}-{end}",
        "{word} {start} {end} {label}",
        "{word} -X- _ {label}",
    ],
)
def test_padding_offsets_and_nested_spans_are_neither_labels_nor_input(row):
    tagger = pw.Tagger().fit(corpus := from_text(text := laid_out(row)))
    assert tagger.predict([WORDS]) == [LABELS]
    assert to_text(tagger.predict(corpus)) == text
    plain = from_text(laid_out("{word} {label}"))
    assert to_text(tagger.predict(from_text(laid_out("{word} _")))) == to_text(plain)
    assert pw.evaluate(corpus, plain)["f1"] == 1


@pytest.mark.parametrize(
    ("row", "label"),
    [
        ("{word} {tag} _", "AA"),
        ("{word} {tag} {end}", "AA"),
        ("{word} {label} {other}", "B-PER"),
        ("{word} {label} {tag}", "B-PER"),
    ],
)
def test_ambiguous_columns_are_refused_with_a_remedy_that_works(row, label):
    with pytest.raises(pw.PartwiseError, match=r"line 1: .*--column 2"):
        pw.Tagger().fit(corpus := from_text(laid_out(row)))
    assert pw.Tagger(column=2).fit(corpus).predict([WORDS])[0][0] == label


def test_the_nested_column_can_be_asked_for():
    corpus = from_text(laid_out("{n}\t{word}\t{label}\t{inner}"))
    assert list(pw.Tagger(column=4).fit(corpus).classes_) == ["B-LOC", "O"]


def test_entities_after_phrases_are_the_labels():
    corpus = from_text(
        laid_out("{word} {label} {other}", labels=["B-NP", "I-NP", "B-VP", "B-PP", "B-NP"])
    )
    assert list(pw.Tagger().fit(corpus).classes_) == ["B-ROLE", "O"]


def test_taggers_and_files_with_and_without_filler_fit_each_other(run):
    run("train tagger labelstudio.conll -o m.pw")
    Path("a.txt").write_text("Ana Ruiz moved to Lyon.\n")
    assert run("predict m.pw a.txt --format text").startswith("Ana\tB-PER\nRuiz\tI-PER\n")
    run("train tagger germeval.tsv -o plain.pw")
    assert run("predict plain.pw labelstudio.conll") == Path("labelstudio.conll").read_text()
    assert run("predict m.pw germeval.tsv") == Path("germeval.tsv").read_text()
    plain, padded = (from_text(laid_out(f"{{word}} {each} {{label}}")) for each in ("", "-X- _"))
    assert pw.evaluate(plain, padded)["f1"] == 1


def test_a_hash_is_a_word_unless_the_rows_have_an_index():
    assert from_text("#\tO\n5\tO\n7\tO\n")[0].words == ["#", "5", "7"]
    assert from_text("#\ta\tb\n1\t#\tO\n2\tx\tO\n3\ty\tO\n")[0].words == ["#", "x", "y"]
    assert from_text("# newdoc\n# newpar id = 1\na O\n")[0].words == ["a"]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Sentence #,Word,Tag\n", "{first},{word},{label}"),
        ("sentence_id,words,labels\n", "{s},{word},{label}"),
        ("Sentence\tWord\tTag\n", "{first}\t{word}\t{label}"),
        ("word;tag;sent\n", "{word};{label};{s}"),
        ("sep=;\nsent;word;tag\n", "{s};{word};{label}"),
        (",sent_id,Word,Tag\n", "{n},{s},{word},{label}"),
        ("doc_id,sent_id,Word,Tag\n", "{s},0,{word},{label}"),
        ("", "Sentence: {s},{word},{label}"),
        ("", "{first},{word},{label}"),
        ("", "{s} {word} {label}"),
    ],
)
def test_a_column_marks_the_sentences(tmp_path, header, row):
    path = tmp_path / ("a.csv" if "," in row else "a.txt")
    path.write_text(text := header + laid_out(row, gap=""))
    corpus = pw.read(path)
    assert [(each.words, each.column("column2")) for each in corpus] == [(WORDS, LABELS)] * 3
    assert to_text(corpus) == text
    pw.write(corpus[[0, 0, 2]], path)
    assert [each.words for each in pw.read(path)] == [WORDS] * 3


def test_commas_and_none_are_words(run):
    words = [["Rain", "reached", "New", "Haven", ",", "again"], ["None", "fell", "in", "Porto"]]
    assert [each.words for each in pw.read("numbered.csv")] == words
    unquoted = Path("numbered.csv").read_text().replace('",",","', ",,SYM")
    assert [each.words for each in from_text(unquoted)] == words


def test_a_stray_empty_row_cuts_no_marked_sentence(run):
    text = Path("numbered.csv").read_text()
    assert list(map(len, from_text(text.replace(",reached", ",,,\n,reached")))) == [6, 4]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "Sentence #,Word\n1,Ana\n,moved\n2,In\n,Lyon\n"),
        ("a.csv", "Sentence #,Word,Tag\n1,Ana,\n,moved,\n2,In,\n,Lyon,\n"),
        ("a.tsv", "1\tAna\t_\tO\n2\tmoved\t_\tO\n3\tto\t_\tO\n4\tLyon\t_\tO\n"),
    ],
)
def test_such_files_without_labels_get_them(run, name, text):
    run("train tagger germeval.tsv -o m.pw")
    Path(name).write_text(text)
    assert from_text(run(f"predict m.pw {name}"))[0].column("column2")[:2] == ["B-PER", "O"]


def test_numbers_that_start_anew_are_no_words():
    with pytest.raises(pw.PartwiseError, match="line 6: the words' numbers start anew"):
        from_text(laid_out("{n} {word} {label}", gap=""))


def test_a_long_file_gets_one_header(run, monkeypatch):
    run("train tagger tokens.csv -o m.pw")
    monkeypatch.setattr(blocks, "BLOCK_SIZE", 1500)
    assert run("predict m.pw tokens.csv --jobs 1") == Path("tokens.csv").read_text()


@pytest.mark.parametrize(
    "row", ["{word}\t{label}", "{word} {label}", "{word} -X- _ {label}", "{word},{label}"]
)
def test_labels_with_spaces(row):
    labels = ["B-Job Title", "I-Job Title", "O", "O", "B-Name of Place"]
    tagger = pw.Tagger().fit(corpus := from_text(text := laid_out(row, labels=labels)))
    assert tagger.predict([WORDS]) == [labels]
    assert to_text(tagger.predict(corpus)) == text
    assert list(pw.evaluate(corpus, corpus)["by_label"]) == ["Job Title", "Name of Place"]


@pytest.mark.parametrize("row", ["Ana B-PER checked", "Ana B-PER Ruiz I-PER", "New York B-LOC"])
def test_a_ragged_row_is_no_label_with_a_space(row):
    with pytest.raises(pw.PartwiseError, match="line 1: this row has"):
        from_text(f"{row}\n" + laid_out("{word} {label}"))


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "{word} {label}"),
        ("", "{n}\t{word}\t{label}"),
        ("word,pos,tag\n", "{word},{tag},{label}"),
    ],
)
def test_integer_tags(header, row):
    corpus = from_text(text := header + laid_out(row, labels="11001"))
    tagger = pw.Tagger().fit(corpus)
    assert (list(tagger.classes_), to_text(tagger.predict(corpus))) == (["0", "1"], text)


def test_integer_tags_before_the_words():
    words = [f"w{letter}" for letter in "abcdefghijklmnop"]
    assert from_text("".join(f"{at % 3 % 2} {w}\n" for at, w in enumerate(words)))[0].words == words


def test_chunk_labels_with_the_role_last(run):
    scores = json.loads(run("evaluate suffix-gold.conll suffix-pred.conll --json"))
    assert scores["f1"] == pytest.approx(0.8333, abs=1e-4)
    assert Chunks(["E-B", "E-I", "PER-B", "O"]).kinds == ["", "E", "PER"]
    assert not Chunks(["NOUN-S", "NOUN-M"]).are_chunks
    with pytest.raises(pw.PartwiseError, match="the label 'o' stands among"):
        pw.Tagger().fit([["a", "b", "c"]], [["PER-B", "PER-I", "o"]])


def test_webanno_is_refused_by_name(run):
    assert "WebAnno TSV" in (said := run("train tagger webanno.tsv -o m.pw", 1))
    assert "CoNLL 2002" in said


def test_tagged_words(run):
    assert pw.read("slash-tags.txt")[0].words[3] == "3/4"
    (sentence,) = from_text("a/b|DT|O ||SYM|O Lyon|NNP|B-LOC\n")
    assert (sentence.words, sentence.column("column3")[2]) == (["a/b", "|", "Lyon"], "B-LOC")
    with pytest.raises(pw.PartwiseError, match="line 2: 'f' does not have the form word/label"):
        from_text("a/X b/X c/X\nd/X e/X f\n")
    pw.write(corpus := pw.read("pipe-tags.iob"), "a.tsv")
    assert Path("a.tsv").read_text().startswith("Mira\tB-PER\nHolt\t")
    tagger = pw.Tagger().fit([["Mira", "left"]], [["B-Job Title", "O"]])
    with pytest.raises(pw.PartwiseError, match=r"'B-Job Title' cannot be written.*\.tsv"):
        to_text(tagger.predict(corpus))


@given(
    st.sampled_from("|/"),
    st.lists(
        st.lists(
            st.tuples(st.text("a1#|/é\xa0", min_size=1), st.sampled_from(["O", "B-X", "_"])),
            min_size=1,
        ),
        min_size=1,
    ),
)
def test_tagged_words_come_back(joiner, sentences):
    sentences = [[("a", "O")] * (1 + sum(map(len, sentences))), *sentences]
    text = "".join(" ".join(map(joiner.join, each)) + "\n" for each in sentences)
    corpus = pw.read(io.StringIO(text), format="tagged")
    assert [list(zip(s.words, s.column("column2"), strict=True)) for s in corpus] == sentences
    assert to_text(corpus) == text


def test_conllu_plus(run):
    assert pw.read("plus.cupt")[0].column("parseme:mwe") == ["*"]
    run("train tagger plus.cupt -o m.pw")
    run("predict m.pw plus.cupt -o out.cupt")
    assert Path("out.cupt").read_text() == Path("plus.cupt").read_text()
    text = "# global.columns = NER FORM\n" + laid_out("{label}\t{word}")
    Path("a.conllup").write_text(text)
    for column in ("", "--column NER", "--column 1"):
        run(f"train tagger a.conllup {column} -o ner.pw")
        assert run("predict ner.pw a.conllup") == text
    assert json.loads(run("evaluate a.conllup a.conllup --json"))["f1"] == 1
    assert "UPOS XPOS FEATS HEAD DEPREL DEPS MISC PARSEME:MWE NER\n" in run(
        "predict ner.pw plus.cupt"
    )
    assert run("predict ner.pw germeval.tsv").split("\n")[1] == "1\tAna\tB-PER\tO"
    pw.Tagger().fit(from_text(laid_out("{word} {label}"))).save("columns.pw")
    assert run("predict columns.pw a.conllup") == text
    assert run("predict m.pw a.conllup").startswith(
        "# global.columns = NER FORM UPOS\nB-PER\tAna\tVERB\n"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ID UPOS\n1\tX\n", "must name FORM"),
        ("ID FORM NER\n1\ta\n", "line 2: # global.columns names 3 columns, and this row has 2"),
        ("ID FORM\n1\ta\n\n# global.columns = FORM ID\na\t1\n", "line 4: other columns"),
    ],
)
def test_faults_in_conllu_plus(text, message):
    with pytest.raises(pw.PartwiseError, match=message):
        from_text(f"# global.columns = {text}")


@given(
    st.permutations(["ID", "FORM", "UPOS", "MISC", "X:NER"]),
    st.lists(st.text("a#1_", min_size=1), min_size=2),
)
def test_conllu_plus_comes_back(titles, words):
    rows = [{"ID": "1-2", "FORM": "both"}]
    rows += [{"ID": str(n), "FORM": w, "UPOS": "X", "X:NER": "O"} for n, w in enumerate(words, 1)]
    lines = "".join("\t".join(row.get(title, "_") for title in titles) + "\n" for row in rows)
    corpus = from_text(text := f"# global.columns = {' '.join(titles)}\n# sent_id = 1\n{lines}\n")
    assert (corpus[0].words, corpus[0].column("x:ner")) == (words, ["O"] * len(words))
    assert to_text(corpus) == text
