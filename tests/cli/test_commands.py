import json
import os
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
        ("demo untagged.conllu", "untagged.conllu: the demo needs"),
    ],
)
def test_a_mistake_gets_one_line_and_spoils_nothing(folder, capsys, toy, command, message):
    (folder / "out").write_text("earlier")
    (folder / "ragged.conllu").write_text("# a\n1\tword\n")
    (folder / "cut.pw").write_bytes((folder / "toy.pw").read_bytes()[:-9])
    pw.write(blanked(toy[:3], "upos"), "untagged.conllu")
    pw.write(toy, "wide.conllu", encoding="utf-16")
    assert run(command.split()) == 1
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert message in printed.err
    assert (folder / "out").read_text() == "earlier"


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
    assert (printed.count("%"), printed.count("(root)")) == (3, 1)
