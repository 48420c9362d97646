import os
from pathlib import Path

import pytest
from hypothesis import settings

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
