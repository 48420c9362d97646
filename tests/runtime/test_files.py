import gzip
import os

import pytest

from partwise import PartwiseError
from partwise.runtime.files import read_lines
from partwise.runtime.outputs import check_output, write_text


@pytest.mark.parametrize("failure", [KeyboardInterrupt, OSError(28, "No space left on device")])
def test_a_failed_write_leaves_the_earlier_file_and_no_litter(tmp_path, failure):
    def pieces():
        yield "new"
        raise failure

    target = tmp_path / "out"
    target.write_text("old")
    with pytest.raises((KeyboardInterrupt, PartwiseError)):
        write_text(target, pieces(), "utf-8")
    assert (target.read_text(), list(tmp_path.iterdir())) == ("old", [target])


def test_links_and_permissions_survive(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    write_text(link, ["new"], "utf-8")
    assert (link.is_symlink(), target.read_text(), target.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    write_text(tmp_path / "pipe", ["hello"], "utf-8")
    assert os.read(reader, 10) == b"hello"
    os.close(reader)


def test_gzip_round_trips_and_a_cut_one_is_explained(tmp_path):
    path = tmp_path / "text.gz"
    write_text(path, ["é\n", "b"], "utf-16")
    assert gzip.decompress(path.read_bytes()).decode("utf-16") == "é\nb"
    assert read_lines(path, "utf-16") == ["é", "b"]
    path.write_bytes(path.read_bytes()[:-6])
    with pytest.raises(PartwiseError, match=r"text\.gz: cannot read"):
        read_lines(path, "utf-16")


def test_outputs_that_cannot_work_are_refused(tmp_path):
    (tmp_path / "in").touch()
    for path, cause in [("no/out", "does not exist"), (".", "a folder"), ("in", "also an input")]:
        with pytest.raises(PartwiseError, match=cause):
            check_output(tmp_path / path, [str(tmp_path / "in")])


def test_the_temporary_file_has_the_final_permissions_and_owner_from_the_start(tmp_path):
    def pieces():
        (temporary,) = tmp_path.glob(".partwise-*")
        assert (temporary.stat().st_mode, temporary.stat().st_uid) == expected
        yield "new"

    target = tmp_path / "out"
    target.touch(0o640)
    if os.geteuid() == 0:
        os.chown(target, 4321, 4321)
    expected = target.stat().st_mode, target.stat().st_uid
    write_text(target, pieces(), "utf-8")
    assert (target.stat().st_mode, target.stat().st_uid) == expected


def test_a_file_that_cannot_be_given_away_is_filled_in_place(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    (target := tmp_path / "out").touch()
    before = target.stat().st_ino
    monkeypatch.setattr(type(target), "chmod", refuse)
    write_text(target, ["new"], "utf-8")
    assert (target.stat().st_ino, target.read_text()) == (before, "new")


def test_a_write_protected_file_is_not_replaced(tmp_path):
    (tmp_path / "out").touch(0o444)
    with pytest.raises(PartwiseError, match="write-protected"):
        write_text(tmp_path / "out", ["new"], "utf-8")
