import os
from pathlib import Path

import pytest
from hypothesis import settings
from support import TINY_ENCODER

import partwise as pw
from partwise.cli.main import run
from partwise.experiments.toy_grammar import toy_treebank

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpora():
    if not os.environ.get("PARTWISE_DATA"):
        pytest.skip("needs real corpora: set PARTWISE_DATA to their folder")
    return Path(os.environ["PARTWISE_DATA"])


@pytest.fixture(scope="session")
def toy():
    return toy_treebank(150, seed=1)


@pytest.fixture(scope="session")
def toy_test():
    return toy_treebank(60, seed=2)


@pytest.fixture(scope="session")
def toy_parser(toy):
    return pw.Parser(learner="searn").fit(toy)


@pytest.fixture(scope="module")
def tiny_encoder():
    """Its folder. Networks take few steps meanwhile, since the toy grammar is easy."""
    pytest.importorskip("transformers", reason="needs the extra neural")
    from partwise.training.neural.fitting import Schedule

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            Schedule, "for_size", lambda words, is_new: Schedule(20, 100, 0.01 if is_new else 0.001)
        )
        yield TINY_ENCODER


@pytest.fixture(scope="module")
def tiny_base(tiny_encoder, toy):
    return pw.Pipeline(encoder=tiny_encoder).fit(toy[100:140])


@pytest.fixture
def partwise(tmp_path, monkeypatch, capsys):
    """Runs a command in an empty folder. Gives its output, or its one line if it must fail.

    `partwise.said` has the lines on standard error.
    """
    monkeypatch.chdir(tmp_path)

    def command(line, status=0):
        capsys.readouterr()
        found = run(line.split())
        out, err = capsys.readouterr()
        assert found == status, err
        command.said = err.splitlines()
        command.warnings = [each for each in command.said if "warning: " in each]
        return command.said[-1] if status else out

    return command
