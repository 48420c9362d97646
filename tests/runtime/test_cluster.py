"""A real scheduler and two worker processes, on loopback."""

import os
import signal
import socket
from pathlib import Path

import pytest
from distributed import Client, LocalCluster
from support import blanked

import partwise as pw
from partwise.cli.main import run
from partwise.runtime.cluster import Cluster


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


def test_a_worker_with_other_source_and_the_same_version(client, train, capsys, monkeypatch):
    monkeypatch.setattr("partwise.runtime.cluster.source_stamp", lambda: "edited")
    assert train("--l2 1") is None
    assert "has another partwise" in capsys.readouterr().err


def test_an_unreachable_scheduler(toy, monkeypatch):
    monkeypatch.setattr("partwise.runtime.cluster._CONNECT_SECONDS", 0.5)
    with socket.socket() as ours:  # Bound, so that it is nobody else's, and not listening.
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(pw.PartwiseError, match="cannot reach a scheduler"):
            pw.Tagger(scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}").fit(toy)


def test_training_outlives_a_worker(client, train, monkeypatch):
    train("--l2 1")
    unbroken, victim, calls = Path("m.pw").read_bytes(), min(client.run(os.getpid).values()), []
    mapped = Cluster.map

    def killing(*arguments):
        calls.append(1)
        if len(calls) == 4:
            os.kill(victim, signal.SIGKILL)
        return mapped(*arguments)

    monkeypatch.setattr(Cluster, "map", killing)
    assert train("--l2 1")
    assert len(calls) > 4
    assert Path("m.pw").read_bytes() == unbroken
