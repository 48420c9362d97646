import os
import pickle
import signal
import subprocess
import sys
import time
from hashlib import sha256
from pathlib import Path

import pytest
from support import blanked, toy_reviews

import partwise as pw
from partwise.cli.main import run
from partwise.runtime import checkpoints


class Stop(BaseException):
    pass


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, toy, toy_test):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(checkpoints, "LEAST_SECONDS", 0)
    monkeypatch.setattr(checkpoints, "_WAIT_PER_SECOND_SAVING", 0)
    pw.write(toy[:60], "train.conllu")
    pw.write(toy[:5], "five.conllu")
    pw.write(toy_test[:20], "dev.conllu")
    pw.write(blanked(toy[:40], "head", "deprel"), "raw.conllu")
    pw.write(toy_reviews(10, 0), "reviews.jsonl")


def saves_of(line, stop_after=None):
    """Run a command, perhaps only up to some checkpoint. Returns how many it saved."""
    save, saves = checkpoints._Run.save, []

    def counted(*arguments, **options):
        saves.append(save(*arguments, **options))
        if len(saves) == stop_after:
            raise Stop

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(checkpoints._Run, "save", counted)
        if stop_after:
            with pytest.raises(Stop):
                run(line.split())
        else:
            assert run(line.split()) == 0
    return len(saves)


@pytest.mark.parametrize(
    "options",
    [
        *(f"tagger train.conllu --learner {name}" for name in ("crf", "perceptron", "ssvm", "m3n")),
        "tagger train.conllu --learner mira --dev dev.conllu",
        "tagger train.conllu --learner searn --dev dev.conllu",
        "tagger train.conllu --l1 0.1",
        "tagger train.conllu --shards 2",
        "tagger five.conllu --unlabeled raw.conllu --learner em",
        "tagger five.conllu --unlabeled raw.conllu --learner searn --classifier naive-bayes",
        "parser train.conllu",
        "parser five.conllu --unlabeled raw.conllu",
        "parser five.conllu --unlabeled raw.conllu --learner searn",
        "parser raw.conllu --learner contrastive",
        "parser raw.conllu --learner searn --restarts 2",
        "classifier reviews.jsonl",
    ],
)
def test_a_stopped_run_ends_with_the_same_model(options):
    line = f"train {options} --iterations 4 -o"
    saves = saves_of(f"{line} whole.pw")
    for stop_after in {max(saves // 2, 2), saves - 1}:
        saves_of(f"{line} m.pw", stop_after)
        assert saves_of(f"{line} m.pw --resume --jobs 1") <= saves - stop_after + 1
        assert Path("m.pw").read_bytes() == Path("whole.pw").read_bytes()
        assert not list(Path().glob("*.checkpoint"))


def test_a_killed_process_is_resumed():
    line = ["train", "tagger", "train.conllu", "--iterations", "400", "-o"]
    assert run([*line, "whole.pw"]) == 0
    eager = "from partwise.runtime import checkpoints as c; c.LEAST_SECONDS = 0"
    program = f"{eager}; from partwise.cli.main import main; main()"
    with subprocess.Popen([sys.executable, "-c", program, *line, "m.pw"]) as process:
        while process.poll() is None and not Path("m.pw.checkpoint/loop-1").exists():
            time.sleep(0.005)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(checkpoints, "LEAST_SECONDS", 60)
        assert run([*line, "m.pw", "--resume"]) == 0
    assert Path("m.pw").read_bytes() == Path("whole.pw").read_bytes()


def test_a_full_disk_keeps_the_last_checkpoint(capsys):
    line, syncs = "train tagger train.conllu --iterations 6 -o", []
    saves_of(f"{line} whole.pw")

    def filling(_):
        syncs.append(1)
        if len(syncs) > 6:
            raise OSError(28, "No space left on device")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", filling)
        assert run(f"{line} m.pw".split()) == 1
    assert "without further checkpoints" in capsys.readouterr().err
    assert saves_of(f"{line} m.pw --resume") == 5
    assert Path("m.pw").read_bytes() == Path("whole.pw").read_bytes()


def test_a_checkpoint_of_something_else_is_refused_and_kept(capsys):
    line = "train tagger train.conllu -o m.pw"

    def refusal(more=""):
        assert run(f"{line} --resume {more}".split()) == 1
        return capsys.readouterr().err

    saves_of(line, 2)
    assert run(f"{line} --learner typo".split()) == 1
    assert "other data, other settings" in refusal("--seed 1")
    loop = Path("m.pw.checkpoint/loop-1")
    loop.write_bytes(loop.read_bytes()[:-1])
    assert "is damaged" in refusal()
    content = Path("m.pw.checkpoint/run").read_bytes() + pickle.dumps({"result": Path("anything")})
    loop.write_bytes(sha256(content).digest() + content)
    assert "is damaged" in refusal()
    pw.write(pw.read("train.conllu")[1:], "train.conllu")
    assert "other data" in refusal()
    saves_of(line)


LINE = "train tagger train.conllu --iterations 6 -o"


def test_repeating_a_stopped_command_resumes_it():
    saves = saves_of(f"{LINE} whole.pw")
    saves_of(f"{LINE} m.pw", 4)
    assert saves_of(f"{LINE} m.pw") == saves - 3
    assert Path("m.pw").read_bytes() == Path("whole.pw").read_bytes()


def test_two_runs_with_one_output_do_not_mix_their_checkpoints():
    saves_of(f"{LINE} whole.pw")
    saves_of(f"{LINE} other.pw --seed 1", 4)
    saves_of(f"{LINE} m.pw", 2)
    Path("other.pw.checkpoint/loop-1").replace("m.pw.checkpoint/loop-1")
    saves_of(f"{LINE} m.pw --resume")
    assert Path("m.pw").read_bytes() == Path("whole.pw").read_bytes()


def test_a_checkpoint_goes_by_the_source_and_not_the_version(monkeypatch, capsys):
    saves_of(f"{LINE} m.pw", 2)
    monkeypatch.setattr("partwise.cli.training.source_stamp", lambda: "edited")
    assert run(f"{LINE} m.pw --resume".split()) == 1
    assert "another version of partwise" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["run", ".hidden", "loop-1"])
def test_another_folder_is_never_deleted(name, capsys):
    Path("m.pw.checkpoint").mkdir()
    (mine := Path("m.pw.checkpoint", name)).write_text("mine")
    assert run(f"{LINE} m.pw".split()) == 1
    assert ("in the way" in capsys.readouterr().err, mine.read_text()) == (True, "mine")


def test_nor_is_a_file_that_the_user_has_put_into_a_checkpoint():
    saves_of(f"{LINE} m.pw", 2)
    (mine := Path("m.pw.checkpoint/notes")).write_text("mine")
    saves_of(f"{LINE} m.pw")
    assert (mine.read_text(), list(mine.parent.glob("loop-*"))) == ("mine", [])
