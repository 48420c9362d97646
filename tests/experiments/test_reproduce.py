import json

import numpy as np
import pytest
from support import from_text, to_text, with_heads

import partwise as pw
from partwise.cli.main import run
from partwise.data.corpus import as_table
from partwise.data.trees import heads_of
from partwise.experiments import markov
from partwise.experiments.parsing import SYSTEMS
from partwise.experiments.short_sentences import Split, shortened


@pytest.fixture
def treebank(toy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pw.write(toy[:40], "trees.conllu")
    return ["trees.conllu", "--runs", "2", "--max-words", "6"]


def test_punctuation_goes_and_its_children_move_up():
    # Words 1 and 4 are NOUN, and become punctuation.
    text = to_text(with_heads([2, 0, 4, 2, 3], [0], [0] + [1] * 8)).replace("NOUN", "PUNCT")
    short = shortened(as_table(from_text(text)), "upos", 5)
    assert (short.columns["form"].strings(), heads_of(short).tolist()) == (
        ["w2", "w3", "w5"],
        [0, 1, 2],
    )


def test_raw_text_has_no_heads_and_no_second_copy_of_the_trees(toy):
    split = Split.of(toy[:50], toy[50:60], [toy[:50], toy[60:70]], 20)
    assert len(split.trees) == 50
    assert 55 < len(split.raw) <= 60
    assert not split.raw.has("head")


def test_table2_has_a_row_for_each_system(treebank, capsys):
    assert run(["reproduce", "table2", *treebank]) == 0
    printed = capsys.readouterr().out
    assert all(f"\n{system.name}" in printed for system in SYSTEMS)
    supervised = printed.split("supervised Searn")[1].split()
    assert float(supervised[0]) > 90
    assert "81.6" in supervised


def test_figure3_draws_each_curve(treebank, tmp_path):
    assert run(["reproduce", "figure3", *treebank, "-o", "plot.svg"]) == 0
    picture = (tmp_path / "plot.svg").read_text("utf-8")
    assert all(name in picture for name in ("semi-supervised", "context, published"))


@pytest.mark.parametrize("command", ["table1", "table2", "figure3", "em-equivalence"])
def test_json_has_an_object_for_each_row(command, treebank, capsys, monkeypatch):
    monkeypatch.setattr(markov, "_LEARNABLE", markov.Setting(6, 5, 12))
    monkeypatch.setattr(markov, "_PAPER", markov.Setting(3, 5, 1))
    arguments = [*treebank * (command[-1] in "23"), "--runs", "1", "--json"]
    assert run(["reproduce", command, *arguments]) == 0
    rows = list(map(json.loads, capsys.readouterr().out.splitlines()))
    count, name = {
        "table1": (12, "errors"),
        "table2": (len(SYSTEMS), "system"),
        "figure3": (12, "curve"),
        "em-equivalence": (10, "gap_to_searn"),
    }[command]
    assert [name in row for row in rows] == [True] * count


def test_em_equivalence(capsys):
    assert run(["reproduce", "em-equivalence", "--runs", "1"]) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()[3:13]]
    assert [int(row[0]) for row in rows] == list(range(1, 11))
    assert max(float(row[2]) for row in rows) < 1e-3 < float(rows[0][1])


def test_table1s_learners_beat_chance_where_there_is_something_to_learn():
    runs = [markov._errors(markov.Setting(40, 10, 12), 1, 5, seed) for seed in range(2)]
    chance, truth, *learned = np.mean(runs, axis=0)
    assert truth < min(learned) <= max(learned) < chance
