"""A linear student of a teacher's labels. Any trained model can teach."""

import pytest
from support import as_columns, from_text, running_text, to_text, toy_language, with_chunks

import partwise as pw
from partwise.experiments.toy_grammar import toy_treebank
from partwise.tools import distillation


@pytest.fixture(autouse=True)
def little_text_will_do(monkeypatch):
    monkeypatch.setattr(distillation, "_FEW_WORDS", 0)


def test_a_student_annotates_text_as_its_teacher_does():
    teacher, text = pw.Pipeline().fit(toy_language(60, 0)), running_text(toy_language(20, 2))
    student = pw.distill(teacher, [running_text(toy_language(80, 1))])
    assert to_text(student.annotate(text)) == to_text(teacher.annotate(text))


def test_annotation_overrules_the_teacher(toy):
    annotated = from_text(to_text(toy[:20]).replace("\tADV\t", "\tPART\t"))
    student = pw.distill(pw.Pipeline().fit(toy), toy[:21], annotated=annotated)
    assert student._trained.record.data["sentences"] == 21
    assert "\tPART\t" in to_text(student.predict(toy[:20]))


def test_a_student_of_a_network_has_none(partwise, tiny_base, toy, toy_test, tmp_path):
    tiny_base.save("slow.pw")
    pw.write(toy[:5], "few.conllu")
    (tmp_path / "book.txt").write_text("\n\n".join(" ".join(s.words) for s in toy_treebank(99, 4)))
    partwise("distill slow.pw book.txt --annotated few.conllu -o fast.pw")
    assert (student := pw.load("fast.pw"))._trained.mixing is None
    assert student.score(toy_test) > pw.Pipeline().fit(toy[:5]).score(toy_test) + 0.05
    assert "also an input" in partwise("distill slow.pw book.txt -o slow.pw", 1)


@pytest.mark.parametrize("column", ["xpos", None])
def test_a_student_of_a_tagger(toy, toy_test, column):
    train, test = (with_chunks(each) for each in (toy, toy_test))
    if not column:
        train, test = (from_text(as_columns(each, "xpos")) for each in (train, test))
    teacher = pw.Tagger(column=column).fit(train)
    assert pw.distill(teacher, toy_treebank(99, 4), annotated=train[:2]).score(test) > 0.95


def test_labels_that_are_numbers_stay_numbers(toy):
    X, y = [s.words for s in toy], [[int(t == "NOUN") for t in s.column("upos")] for s in toy]
    assert pw.distill(pw.Tagger().fit(X, y), toy).classes_ == [0, 1]


def test_what_cannot_be_distilled(toy, toy_parser, monkeypatch):
    with pytest.raises(pw.PartwiseError, match="must be a Pipeline or a Tagger"):
        pw.distill(toy_parser, toy)
    with pytest.raises(pw.PartwiseError, match="no raw text"):
        pw.distill(tagger := pw.Tagger().fit(toy), toy, annotated=toy)
    monkeypatch.undo()
    with pytest.warns(pw.PartwiseWarning, match="words teach little"):
        pw.distill(tagger, toy)
