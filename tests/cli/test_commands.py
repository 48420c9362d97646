import json
import os
import re
import signal
import subprocess
import sys

import pytest
from support import blanked, to_text

import partwise as pw
from partwise.cli.main import run

PARTWISE = [sys.executable, "-m", "partwise"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, toy, toy_test, toy_parser):
    monkeypatch.chdir(tmp_path)
    pw.write(toy, "train.conllu")
    pw.write(toy_test, "test.conllu")
    toy_parser.save("toy.pw")
    return tmp_path


def test_train_predict_evaluate(capsys, toy):
    pw.write(toy[:5], "five.conllu")
    for command in (
        "train parser five.conllu --unlabeled train.conllu --prior none -o few.pw",
        "train parser train.conllu five.conllu --dev test.conllu --learner searn -o all.pw",
        "predict all.pw test.conllu -o out.conllu.gz",
        "evaluate test.conllu out.conllu.gz --json",
    ):
        assert run(command.split()) == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out)["las"] > 0.9
    assert "semi-supervised" in printed.err


def test_parser_alternatives_and_confidences(capsys, toy_test):
    assert run(["train", "parser", "train.conllu", "-o", "graph.pw"]) == 0
    assert "universal prior" in capsys.readouterr().err
    assert run(["predict", "graph.pw", "test.conllu", "--k-best", "2", "-o", "two.conllu"]) == 0
    assert len(pw.read("two.conllu")) == 2 * len(toy_test)
    assert run(["predict", "graph.pw", "test.conllu", "--confidence"]) == 0
    assert capsys.readouterr().out.count("HeadConfidence=") == sum(map(len, toy_test))


def test_tagger_on_columns_with_a_dictionary(folder, capsys, toy):
    def rows(sentence):
        return zip(sentence.words, sentence.column("upos"), strict=True)

    (folder / "gold.txt").write_text(
        "\n".join("".join(f"{w} {t}\n" for w, t in rows(s)) for s in toy)
    )
    (folder / "raw.txt").write_text("\n\n".join("\n".join(s.words) for s in toy))
    entries = sorted({f"{word}\t{tag}" for s in toy for word, tag in rows(s)})
    (folder / "words.tsv").write_text("\r\n".join(entries))
    for command in (
        "train tagger raw.txt --dictionary words.tsv -o tagger.pw",
        "predict tagger.pw raw.txt -o tagged.txt",
        "evaluate gold.txt tagged.txt --json",
    ):
        assert run(command.split()) == 0
    assert json.loads(capsys.readouterr().out)["accuracy"] == 1


def test_clusterer_from_lines_to_scores(folder, capsys):
    topics = {"pets": "cat dog fur paw", "sea": "ship wave sail 海"}
    documents = [
        {"text": text, "label": name, "id": n} for n in range(9) for name, text in topics.items()
    ]
    pw.write(documents, "gold.jsonl")
    (folder / "lines.txt").write_text("\n\n".join(d["text"] for d in documents), "utf-8")
    for command in (
        "train clusterer lines.txt --clusters 2 -o clusters.pw",
        "predict clusters.pw gold.jsonl -o out.jsonl --confidence",
        "evaluate gold.jsonl out.jsonl --json",
    ):
        assert run(command.split()) == 0
    assert json.loads(capsys.readouterr().out)["v_measure"] == pytest.approx(1)
    assert set(pw.read("out.jsonl")[0]) == {"text", "label", "given_label", "id", "confidence"}


def test_pipes(toy_parser, toy_test):
    done = subprocess.run(
        [*PARTWISE, "predict", "toy.pw", "-"], input=to_text(toy_test).encode(), capture_output=True
    )
    assert done.stdout.decode() == to_text(toy_parser.predict(toy_test))


def test_a_closed_pipe_ends_quietly(toy):
    pw.write(sum([toy] * 30, toy), "big.conllu")
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [*PARTWISE, "predict", "toy.pw", "big.conllu"], stdout=pipe, stderr=pipe
    ) as p:
        p.stdout.readline()
        p.stdout.close()
        assert b"Error" not in p.stderr.read()


def test_an_empty_file_gives_an_empty_output(folder):
    (folder / "empty.conllu").touch()
    assert run(["predict", "toy.pw", "empty.conllu", "-o", "out.conllu"]) == 0
    assert (folder / "out.conllu").read_bytes() == b""


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train parser absent.conllu -o out", "absent.conllu: cannot read it: no such file"),
        ("train parser absent.conllu -o no/out", "no/out: the folder no does not exist"),
        ("train parser train.conllu -o train.conllu", "train.conllu: this is also an input"),
        ("train parser ragged.conllu -o out", "ragged.conllu, line 2: "),
        ("train parser train.conllu -o out --learner x", "learner must be one of"),
        ("train parser train.conllu -o out --jobs 0", "number of jobs"),
        ("predict test.conllu toy.pw -o out", "test.conllu: this is not a partwise model"),
        ("predict cut.pw test.conllu -o out", "cut.pw: the model is damaged"),
        ("predict toy.pw untagged.conllu -o out", "untagged.conllu: this model needs"),
        ("predict toy.pw wide.conllu -o out", "wide.conllu, line 1: this is not utf-8"),
        ("predict toy.pw test.conllu -o out --encoding x", "unknown encoding"),
        ("evaluate train.conllu test.conllu", "test.conllu, line"),
        ("train clusterer broken.jsonl -o out", "broken.jsonl, line 2: this is not JSON"),
        ("train tagger test.conllu --dictionary test.conllu -o out", "a word and a label"),
        ("reproduce figure3 train.conllu -o out", "a plot's ending"),
        ("reproduce table2 untagged.conllu", "needs part-of-speech tags"),
        ("demo untagged.conllu", "untagged.conllu: the demo needs"),
    ],
)
def test_a_mistake_gets_one_line_and_spoils_nothing(folder, capsys, toy, command, message):
    earlier = (folder / "toy.pw").read_bytes() if command.startswith("train") else b"earlier"
    (folder / "out").write_bytes(earlier)
    (folder / "ragged.conllu").write_text("# a\n1\tword\n")
    (folder / "broken.jsonl").write_text('{"text": "a"}\n{"text": \n')
    (folder / "cut.pw").write_bytes((folder / "toy.pw").read_bytes()[:-9])
    pw.write(blanked(toy[:3], "upos"), "untagged.conllu")
    pw.write(toy, "wide.conllu", encoding="utf-16")
    assert run(command.split()) == 1
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert message in printed.err
    assert (folder / "out").read_bytes() == earlier


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_ctrl_c_ends_the_run_and_spoils_nothing(folder):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    command = "train parser train.conllu -o toy.pw --learner searn --iterations 1000000"
    with subprocess.Popen(
        [*PARTWISE, *command.split()],
        stderr=subprocess.PIPE,
        text=True,
        # A shell's background job inherits SIGINT as ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
        assert "Traceback" not in process.stderr.read()
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "partwise", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "train" in done.stdout
    assert not any(name in done.stderr for name in ("numpy", "numba", "sklearn"))


@pytest.mark.parametrize("arguments", [[], ["train.conllu"]])
def test_demo(capsys, arguments):
    assert run(["demo", *arguments]) == 0
    printed = capsys.readouterr().out
    assert ("synthetic" in printed) == (not arguments)
    assert (printed.count("%"), printed.count("(root)")) == (3, 3)
    assert re.search(r"notebooks +\(obl\) +NOUN", printed)
