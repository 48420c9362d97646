import json
import subprocess
import sys

import pytest
from support import SAMPLE, blanked, from_text, with_heads

import partwise as pw


def test_scores_by_hand():
    changes = [("3\taux", "2\taux"), ("obl:npmod", "obl"), ("\tnsubj", "\tobj")]
    text = SAMPLE
    for old, new in changes:
        text = text.replace(old, new)
    scores = pw.evaluate(from_text(SAMPLE), from_text(text))
    assert (scores["uas"], scores["las"], scores["words"]) == (6 / 7, 5 / 7, 7)
    assert "85.71" in str(scores)
    assert json.loads(json.dumps(scores)) == scores


def test_unknown_gold_labels_are_skipped():
    scores = pw.evaluate(with_heads([2, None, 2]), with_heads([2, 0, 1]))
    assert (scores["uas"], "las" in scores) == (0.5, False)


def test_files_that_cannot_be_compared_are_refused():
    gold = from_text(SAMPLE)
    for predicted, message in [
        (gold[:1], "line 9: the text ends"),
        (
            from_text(SAMPLE.replace("\tDon't", "\tDo").replace("\tn't", "\tnot")),
            "line 6: .*'go # _'",
        ),
        (blanked(gold, "head", "upos", "xpos"), "no predicted"),
    ]:
        with pytest.raises(pw.PartwiseError, match=message):
            pw.evaluate(gold, predicted)
    with pytest.raises(pw.PartwiseError, match="no gold"):
        pw.evaluate(blanked(with_heads([None]), "upos"), with_heads([0]))


@pytest.mark.parametrize("language", ["en", "tr"])
def test_it_agrees_with_udeval(corpora, tmp_path, language):
    path = corpora / "ud" / language / "dev.conllu"
    gold = pw.read(path)
    parsed = pw.Parser(learner="searn").fit(gold[:200]).predict(gold)
    pw.write(parsed, tmp_path / "parsed.conllu")
    udeval = sys.executable.rpartition("/")[0] + "/udeval"
    report = subprocess.check_output([udeval, "-c", path, tmp_path / "parsed.conllu"], text=True)
    rows = {row[0].strip(): row[1:3] for row in (line.split("|") for line in report.splitlines())}
    scores = pw.evaluate(gold, parsed)
    for name in ("uas", "las"):
        correct, total = map(int, rows[name.upper()])
        assert 0.4 < scores[name] == correct / total < 1
