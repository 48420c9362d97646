"""`predict` with a folder as its output, and `compile`."""

from pathlib import Path

import pytest
from support import RELEASED, blanked

import partwise as pw
from partwise.cli.labelling import Request
from partwise.cli.many_files import _absolute

PIPELINE, TAGGER = RELEASED / "pipeline.pw", RELEASED / "tagger_text.pw"


@pytest.fixture
def texts(partwise, toy):
    Path("in/sub").mkdir(parents=True)
    for name, part in (("a.txt", toy[:3]), ("sub/a.txt", toy[3:6])):
        Path("in", name).write_text("\n\n".join(" ".join(each.words) for each in part))
    pw.write(blanked(toy[6:9], "head", "deprel"), "in/b.conllu.gz")
    return {"a.txt": "a.conllu", "sub/a.txt": "sub/a.conllu", "b.conllu.gz": "b.conllu.gz"}


def written():
    files = (path for path in Path("out").rglob("*.*") if ".partwise" not in path.parts)
    return {path.relative_to("out").as_posix(): path.stat().st_ino for path in files}


def test_each_file_gets_the_output_that_it_would_get_alone(partwise, texts):
    partwise(f"predict {PIPELINE} in -o out/ --confidence")
    assert set(written()) == set(texts.values())
    for name, output in texts.items():
        alone = f"alone{''.join(Path(output).suffixes)}"
        partwise(f"predict {PIPELINE} in/{name} -o {alone} --confidence")
        assert Path("out", output).read_bytes() == Path(alone).read_bytes()


def test_a_repeated_command_does_only_what_is_out_of_date(partwise, texts):
    def redone(arguments):
        before = {name: Path("out", name).stat().st_mtime_ns for name in written()}
        partwise(f"predict {arguments} -o out/")
        return {n for n in written() if Path("out", n).stat().st_mtime_ns != before.get(n)}

    everything = set(texts.values())
    Path("m.pw").write_bytes(PIPELINE.read_bytes())
    assert redone("m.pw in") == everything
    assert redone("m.pw in --jobs 1") == set()
    Path("in/a.txt").write_text("The fox ran.")
    Path("out/b.conllu.gz").unlink()
    assert redone("m.pw in") == {"a.conllu", "b.conllu.gz"}
    assert redone("m.pw in --confidence") == everything
    pw.load("m.pw").set_params(random_state=5).save("m.pw")
    assert redone("m.pw in --confidence") == everything


def test_a_corrected_output_is_kept(partwise, texts):
    partwise(f"predict {PIPELINE} in -o out/")
    Path("out/a.conllu").write_text("# corrected")
    partwise(f"predict {PIPELINE} in -o out/ --confidence", 1)
    assert "may hold corrections" in "".join(partwise.said)
    assert Path("out/a.conllu").read_text() == "# corrected"
    assert "Confidence" in Path("out/sub/a.conllu").read_text()
    partwise(f"predict {PIPELINE} in -o out/ --force")
    assert "# text" in Path("out/a.conllu").read_text()


def test_a_file_from_elsewhere_is_kept_and_so_is_a_correction_after_a_failure(partwise, texts):
    Path("out").mkdir()
    Path("out/a.conllu").write_text("# mine")
    assert "1 failed, 2 labelled" in partwise(f"predict {PIPELINE} in -o out/", 1)
    Path("in/sub/a.txt").write_bytes(b"caf\xe9")
    partwise(f"predict {PIPELINE} in -o out/", 1)
    Path("in/sub/a.txt").write_text("Mended.")
    Path("out/sub/a.conllu").write_text("# corrected")
    assert "2 failed, 1 up to date" in partwise(f"predict {PIPELINE} in -o out/", 1)
    assert Path("out/a.conllu").read_text() == "# mine"
    assert Path("out/sub/a.conllu").read_text() == "# corrected"


def test_a_faulty_file_costs_no_other(partwise, texts):
    Path("in/0.txt").write_bytes(b"caf\xe9")
    assert "2 failed, 3 labelled" in partwise(f"predict {PIPELINE} in missing.txt -o out", 1)
    said = "".join(partwise.said)
    assert "0.txt, line 1: this is not utf-8" in said
    assert "missing.txt: cannot read it" in said
    assert set(written()) == set(texts.values())


def test_documents_keep_their_format(partwise):
    Path("a.csv").write_text("text\nGood.\n")
    Path("b.txt").write_text("Bad.")
    partwise(f"predict {RELEASED / 'classifier_flags.pw'} a.csv b.txt -o out")
    assert set(written()) == {"a.csv", "b.jsonl"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in/a.txt in/sub/a.txt -o out", "would both be written"),
        ("in/a.txt in/b.conllu.gz", "name a folder"),
        ("in -o in/out/", "would mix"),
        ("in/a.txt in/b.conllu.gz -o in", "would mix"),
        ("in/a.txt in/b.conllu.gz -o in/sub/a.txt", "this is a file"),
        ("in/a.txt - -o out", "not a pipe"),
    ],
)
def test_mistakes_are_refused_before_any_work(partwise, texts, arguments, message):
    assert message in partwise(f"predict {PIPELINE} {arguments}", 1)
    assert not Path("out").exists()


def test_compile_trains_and_predicts_with_each_common_kind_of_model(partwise):
    partwise("compile")
    steps = [line.split()[2] for line in partwise.said if line.startswith("Compiling to")]
    assert steps == ["train"] * 5 + ["predict"] * 5
    assert not partwise.warnings


def test_compile_uses_each_model_or_says_that_it_cannot(partwise):
    partwise(f"compile {PIPELINE} {TAGGER} {RELEASED / 'classifier_flags.pw'}")
    partwise(f"compile {TAGGER} --quiet")
    assert partwise.said == []
    assert "reads no files" in partwise(f"compile {RELEASED / 'searn.pw'}", 1)
    assert not list(Path().iterdir())


def test_a_folder_of_outputs_has_the_ids_of_one_file_and_may_be_named_without_a_slash(partwise):
    for name in ("texts/a.txt", "texts/sub/a.txt"):
        Path(name).parent.mkdir(exist_ok=True, parents=True)
        Path(name).write_text("The dog ran.\n")
    Path("out").mkdir()
    command = f"predict {RELEASED / 'pipeline.pw'} texts"
    partwise(f"{command} -o out")
    apart = "".join(Path(name).read_text() for name in ("out/a.conllu", "out/sub/a.conllu"))
    assert apart == partwise(command)
    assert "name a folder" in partwise(f"{command} --scheduler tcp://127.0.0.1:1 -o all.conllu", 1)


def test_a_sentence_tells_which_string_it_came_from():
    found = pw.load(RELEASED / "pipeline.pw").annotate(["A dog ran.\n\nIt sat.", "", "A cat."])
    assert [each.source for each in found] == ["text1", "text1", "text3"]


def test_a_folder_does_not_hide_the_ready_model_of_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    request = Request("universal", None, (), None, None, None, None, None, None, "utf-8")
    (tmp_path / "universal").mkdir()
    assert _absolute(request).model == "universal"
    (tmp_path / "universal").rmdir()
    (tmp_path / "universal").touch()
    assert _absolute(request).model == str(tmp_path / "universal")
