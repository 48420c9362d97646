"""Input past a limit, and failures of the system, each get one line."""

import gzip
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import typer

import partwise as pw
from partwise.cli import main

PARTWISE = [sys.executable, "-m", "partwise"]


@pytest.fixture(autouse=True)
def files(partwise, toy):
    pw.write(toy[:20], "a.conllu")
    pw.Tagger().fit(toy[:20]).save("m.pw")


@pytest.mark.parametrize(
    ("piece", "options", "message"),
    [
        (b"word\n" * 300_000, "", "250,000 words at most"),
        (b"word\n" * 2_000_000, "", "250,000 words at most"),
        (b"word " * 1_000_000, "", "line 1: a line may have 4,000,000 characters"),
        (b"word " * 1_000_000, "--format text", "line 1: a line may have 4,000,000 characters"),
        (b"a," * 600_000, "--format text", "line 1: a line may have 1,000,000 words and marks"),
    ],
    ids=["a long sentence", "an endless one", "an endless line", "endless text", "many marks"],
)
def test_endless_input(partwise, piece, options, message):
    Path("a.gz").write_bytes(gzip.compress(piece, 1))
    assert message in partwise(f"predict m.pw a.gz {options}", 1)


def test_too_many_trees(partwise, toy):
    pw.Parser().fit(toy[:5]).save("m.pw")
    assert "ask for fewer" in partwise("predict m.pw a.conllu --k-best 1000000000", 1)


@pytest.mark.parametrize(
    "command",
    ["predict m.pw loop", "predict m.pw a.conllu -o loop", "train tagger a.conllu -o loop/m"],
)
def test_a_loop_of_links(partwise, command):
    Path("loop").symlink_to("loop")
    assert "symbolic links" in partwise(command, 1)


def test_half_a_character(partwise):
    Path("a.jsonl").write_text(
        '{"text": "It \\ud83d works.", "label": "\\ud83d"}\n{"text": "No.", "label": "b"}'
    )
    partwise("train classifier a.jsonl -o m.pw")
    assert '"label": "\\ud83d"' in partwise("predict m.pw a.jsonl")
    assert "half of a character" in partwise("predict m.pw a.jsonl -o a.csv", 1)
    for command in ("inspect m.pw", "evaluate a.jsonl a.jsonl --by-label", "show a.jsonl"):
        assert "\ufffd" in partwise(command)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize(
    "command", ["predict m.pw a.conllu", "evaluate a.conllu a.conllu", "--version"]
)
def test_a_full_disk_on_standard_output(command):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [*PARTWISE, *command.split()], stdout=full, stderr=subprocess.PIPE, text=True
        )
    (line,) = done.stderr.splitlines()
    assert (done.returncode, "standard output" in line, "space" in line) == (1, True, True)


def test_output_to_dev_stdout_appends():
    Path("log").write_text("earlier\n")
    with Path("log").open("a") as log:
        subprocess.run(
            [*PARTWISE, "predict", "m.pw", "a.conllu", "-o", "/dev/stdout"], stdout=log, check=True
        )
    assert Path("log").read_text().startswith("earlier\n1\t")


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_removes_the_temporary_file(name):
    number, pipe = getattr(signal, name), subprocess.PIPE
    Path("out").write_text("earlier")
    with subprocess.Popen(
        [*PARTWISE, "predict", "m.pw", "-", "-o", "out", "--jobs", "1"],
        stdin=pipe,
        stderr=pipe,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        process.stdin.write(b"the\nfox\n\n" * 200_000)
        process.stdin.flush()
        while process.poll() is None and not any(
            p.stat().st_size for p in Path().glob(".partwise-*")
        ):
            time.sleep(0.01)
        process.send_signal(number)
        assert process.wait() == 128 + number
    assert (list(Path().glob(".*")), Path("out").read_text()) == ([], "earlier")


def test_typer_reads_the_command_line_itself_so_that_windows_gets_wildcards(monkeypatch):
    given = []
    monkeypatch.setattr(typer.Typer, "__call__", lambda _, arguments, **__: given.append(arguments))
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(main.gc, "set_threshold", lambda _: None)
    with pytest.raises(SystemExit):
        main.main()
    assert given == [None]


def test_figure3_prints_its_table_without_matplotlib(partwise, monkeypatch, toy):
    monkeypatch.setattr("partwise.reports.curves.find_spec", lambda _: None)
    pw.write(toy[:30], "a.conllu")
    assert "semi-supervised" in partwise("reproduce figure3 a.conllu --runs 1")
    assert not Path("figure3.png").exists()
