import gzip
import io
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import RELEASED, blanked, from_text, to_text, toy_reviews

import partwise as pw
from partwise.cli.main import run
from partwise.data.formats import batches, blocks
from partwise.runtime import files


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def in_small_blocks(line, status=0):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_SIZE", 500)
        assert run(line.split()) == status


@pytest.mark.parametrize("options", ["--jobs 1", "--jobs 3 --confidence", "--k-best 2"])
def test_blocks_give_what_the_whole_file_does(toy, options):
    pw.Tagger().fit(toy).save("m.pw")
    text = "".join(f"# sent_id = {at}\n{sentence}" for at, sentence in enumerate(toy))
    Path("in.conllu.gz").write_bytes(gzip.compress(f"{text}\n# the end\n".encode()))
    assert run(f"predict m.pw in.conllu.gz {options} -o whole".split()) == 0
    in_small_blocks(f"predict m.pw in.conllu.gz {options} -o cut")
    assert Path("cut").read_text() == Path("whole").read_text()


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_documents_stream_too(suffix):
    reviews = toy_reviews(30, 0)
    pw.write([*reviews[:-1], {"user": "only here", **reviews[-1]}], "in.jsonl")
    pw.DocumentClassifier().fit(reviews).save("m.pw")
    assert run(f"predict m.pw in.jsonl -o whole.{suffix}".split()) == 0
    in_small_blocks(f"predict m.pw in.jsonl -o cut.{suffix}")
    assert Path(f"cut.{suffix}").read_text() == Path(f"whole.{suffix}").read_text()


def test_a_pipe_is_answered_before_it_ends_and_a_late_fault_names_its_line(
    toy, toy_parser, monkeypatch, capsys
):
    toy_parser.save("m.pw")
    pw.write(toy, text := io.StringIO())
    faulty = f"{text.getvalue()}1\tragged\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(faulty.encode())))
    in_small_blocks("predict m.pw -", 1)
    out, err = capsys.readouterr()
    assert f"line {faulty.count(chr(10))}: a CoNLL-U row" in err
    assert len(pw.read(io.StringIO(out))) > 100
    Path("in.conllu").write_text(faulty)
    Path("out").write_text("earlier")
    in_small_blocks("predict m.pw in.conllu -o out", 1)
    assert Path("out").read_text() == "earlier"


def test_chunks_may_end_anywhere(monkeypatch):
    @given(st.text("aé\r\n\u2028"), st.integers(1, 5), st.sampled_from(["utf-8", "utf-16"]))
    def check(text, size, encoding):
        monkeypatch.setattr(files, "_CHUNK", size)
        lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        assert files.read_lines(io.BytesIO(text.encode(encoding)), encoding) == lines

    check()


@pytest.mark.parametrize("options", ["", "--confidence", "--format lines"])
def test_small_files_in_one_batch_give_what_each_does_alone(toy, options, capsys):
    texts = [
        "\n  The dog ran. It didn't stop",
        "a cat\n\nsat (there).  ",
        " \n",
        "Well-\nknown e\u0301.\n",
    ]
    Path("in").mkdir()
    for at, text in enumerate(texts * 2):
        Path(f"in/{at}.txt").write_text(text, "utf-8")
    pw.write(toy[:2], "in/2a.conllu"), pw.write(toy[2:4], "in/2b.conllu")
    Path("in/5a.md").write_text("# A title\n\nSome *text*.")
    command = f"predict {RELEASED / 'pipeline.pw'} in {options} -o".split()
    assert run([*command, "together.conllu"]) == 0
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batches, "_gathered", lambda blocks: ([each] for each in blocks))
        assert run([*command, "apart.conllu"]) == 0
    together = Path("together.conllu").read_text("utf-8")
    assert together == Path("apart.conllu").read_text("utf-8")
    assert together.count("# newdoc") == 7


def test_a_small_file_without_a_column_is_not_hidden_among_others(toy, capsys):
    Path("in").mkdir()
    pw.write(toy[:2], "in/a.conllu"), pw.write(blanked(toy[:2], "upos"), "in/b.conllu")
    pw.Tagger(column="xpos", templates="upos[0]").fit(
        from_text(to_text(toy).replace("\t_\t_\t", "\tX\t_\t"))
    ).save("m.pw")
    assert run(["predict", "m.pw", "in"]) == 1
    assert "b.conllu: the tagger's templates read upos" in capsys.readouterr().err
