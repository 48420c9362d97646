"""A real scheduler and two worker processes, on loopback."""

import os
import pickle
import signal
import socket
from pathlib import Path

import numpy as np
import pytest
from distributed import Client, LocalCluster
from sklearn.base import clone
from support import RELEASED, blanked, running_text

import partwise as pw
from partwise.cli.main import run
from partwise.runtime.cluster import Cluster, _Resident
from partwise.training.tagging.spread import SpreadCorpus


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        LocalCluster(n_workers=2, **options) as cluster,
        Client(cluster, set_as_default=False) as own,
    ):
        yield own


@pytest.fixture
def train(client, tmp_path, monkeypatch, toy):
    monkeypatch.chdir(tmp_path)
    pw.write(toy[:70], "one.conllu")
    pw.write(toy[70:], "two.conllu.gz")
    pw.write(blanked(toy, "upos"), "raw.conllu")

    def command(options, on_cluster=True):
        where = f"--scheduler {client.scheduler.address}" * on_cluster
        line = f"train tagger one.conllu two.conllu.gz --iterations 8 -o m.pw {options} {where}"
        return pw.load("m.pw") if run(line.split()) == 0 else None

    return command


@pytest.mark.parametrize("options", ["--l2 1", "--learner em --unlabeled raw.conllu"])
def test_workers_reach_the_objective_of_one_machine(train, options):
    assert train(options).objective_ == pytest.approx(train(options, False).objective_, rel=1e-4)


def test_a_client_trains_on_data_from_memory(client, toy, toy_test, tmp_path):
    X, y = [[{"w": w, "n": len(w)} for w in s.words] for s in toy], [s.column("upos") for s in toy]
    here, there = (pw.Tagger(l2=1, iterations=5, scheduler=s).fit(X, y) for s in (None, client))
    assert there.objective_ == pytest.approx(here.objective_, rel=1e-4)
    pw.Tagger(scheduler=client).fit(toy).save(tmp_path / "there.pw")
    mixed = pw.Tagger(shards=2).fit(toy)
    assert pw.load(tmp_path / "there.pw").predict(toy_test) == mixed.predict(toy_test)


def test_a_file_that_a_worker_cannot_see_or_that_differs(train, monkeypatch, capsys, toy):
    hold = Cluster.hold
    for spoil, message in [
        (lambda: pw.write(toy[1:71], "one.conllu"), "a worker's copy of this file differs"),
        (Path("one.conllu").unlink, "every worker must see the file at this path"),
    ]:
        monkeypatch.setattr(Cluster, "hold", lambda *own, spoil=spoil: (spoil(), hold(*own))[1])
        assert train("--l2 1") is None
        assert message in capsys.readouterr().err


@pytest.fixture
def parts(client, tmp_path, monkeypatch, toy):
    """Ten files, of which the driver sees two. Only the last has the label RARE."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("partwise.training.thresholds.WORDS_FOR_DRIVER", sum(map(len, toy)) // 6)
    Path("parts").mkdir()
    for at in range(10):
        rows = ["".join(map("{}\t{}\n".format, s.words, s.column("upos"))) for s in toy[at::10]]
        Path(f"parts/{at}.tsv").write_text("\n".join(rows) + "\nzork\tRARE\n" * 9 * (at == 9))

    def command(options, on_cluster=True):
        where = f"--scheduler {client.scheduler.address}" * on_cluster
        line = f"train tagger parts -o m.pw {options} {where}"
        return pw.load("m.pw") if run(line.split()) == 0 else None

    return command


@pytest.mark.parametrize("options", ["--l2 1 --iterations 5", "--learner em"])
def test_a_driver_that_sees_a_sample_gets_the_model_of_the_whole(parts, options, monkeypatch):
    seen, sample = [], SpreadCorpus.sample
    monkeypatch.setattr(SpreadCorpus, "sample", lambda own: seen.append(sample(own)) or seen[-1])
    there, here = parts(options), parts(options, False)
    assert len(seen[0].files.compact().values) == 2
    assert "RARE" not in seen[0].columns["column2"].values
    assert list(there.classes_) == list(here.classes_)
    assert there.objective_ == pytest.approx(here.objective_, rel=1e-4)


@pytest.mark.parametrize("options", ["", "--shards 1", "--learner perceptron --shards 7"])
def test_an_online_learner_learns_from_the_files_that_the_driver_never_saw(parts, options):
    assert parts(options).predict([["zork"]]) == [["RARE"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [("a\tDET\nb\tNOUN\tx\n", "7.tsv, line 2"), ("a\tx\tDET\nb\ty\tNOUN\n", "same columns")],
)
def test_a_fault_in_a_file_that_only_a_worker_reads(parts, capsys, text, message):
    Path("parts/7.tsv").write_text(text)
    assert parts("") is None
    assert message in capsys.readouterr().err


def test_a_worker_with_other_source_and_the_same_version(client, train, capsys, monkeypatch):
    monkeypatch.setattr("partwise.runtime.cluster.source_stamp", lambda: "edited")
    assert train("--l2 1") is None
    assert "has another version of partwise" in capsys.readouterr().err


def test_an_unreachable_scheduler(toy, monkeypatch):
    monkeypatch.setattr("partwise.runtime.cluster._CONNECT_SECONDS", 0.5)
    with socket.socket() as ours:  # Bound, so that it is nobody else's, and not listening.
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(pw.PartwiseError, match="cannot reach a scheduler"):
            pw.Tagger(scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}").fit(toy)


def test_an_estimator_with_a_client_is_cloned_and_pickled(client):
    tagger = pw.Tagger(scheduler=client, l2=1)
    assert clone(tagger).get_params() == tagger.get_params()
    assert pickle.loads(pickle.dumps(tagger)).scheduler == client.scheduler.address


def test_a_shard_tells_its_true_size():
    array = np.zeros(1_000_000, np.uint8)
    assert _Resident(lambda: lambda: array).__sizeof__() == pytest.approx(1e6, rel=0.01)


def test_an_adaptive_cluster_that_starts_without_workers(toy):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=0, **options) as cluster:
        cluster.adapt(minimum=0, maximum=1, interval="100ms", wait_count=600)
        there = pw.Tagger(l2=1, iterations=2, scheduler=cluster.scheduler_address).fit(toy)
    here = pw.Tagger(l2=1, iterations=2).fit(toy)
    assert there.objective_ == pytest.approx(here.objective_, rel=1e-4)


def kill_a_worker(client, monkeypatch, method, at_call):
    """At that call of a method of `Cluster`. Returns a list that gets an item for each call."""
    victim, original, calls = min(client.run(os.getpid).values()), getattr(Cluster, method), []

    def killing(*arguments):
        calls.append(1)
        if len(calls) == at_call:
            os.kill(victim, signal.SIGKILL)
        return original(*arguments)

    monkeypatch.setattr(Cluster, method, killing)
    return calls


@pytest.mark.parametrize("is_real", [False, True])
def test_prediction_outlives_a_worker_and_equals_one_machines(
    client, train, toy, monkeypatch, request, is_real
):
    model, sentences = RELEASED / "pipeline.pw", toy
    if is_real:
        danish = request.getfixturevalue("corpora") / "ud/da"
        pw.Pipeline(language="da").fit(pw.read(danish / "train.conllu")[:150]).save(
            model := "da.pw"
        )
        sentences = pw.read(danish / "test.conllu")
    Path("texts").mkdir()
    for at in range(12):
        Path(f"texts/{at}.txt").write_text(running_text(sentences[at::3]), "utf-8")
    client.wait_for_workers(2)
    calls = kill_a_worker(client, monkeypatch, "_awaited", 2)
    command = ["predict", str(model), "texts", "-o"]
    assert run([*command, "there", "--scheduler", client.scheduler.address]) == 0
    assert run([*command, "here/"]) == 0
    here, there = (
        {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}
        for folder in ("here", "there")
    )
    assert (len(calls), len(here)) == (12, 12)
    assert here == there
    client.wait_for_workers(2)


def test_training_outlives_a_worker(client, train, monkeypatch):
    train("--l2 1")
    unbroken, calls = Path("m.pw").read_bytes(), kill_a_worker(client, monkeypatch, "map", 4)
    assert train("--l2 1")
    assert len(calls) > 4
    assert Path("m.pw").read_bytes() == unbroken
