"""What `--help` shows."""

import runpy
from collections import defaultdict
from pathlib import Path

import pytest
import typer

from partwise.cli.main import app, run

REFERENCE = runpy.run_path(str(Path(__file__).parents[2] / "docs" / "make_reference.py"))
PARTWISE = typer.main.get_command(app)
COMMANDS = dict(REFERENCE["leaves"]("partwise", PARTWISE))
GROUPS = sorted({" ".join(name.split()[:-1]) for name in COMMANDS})


@pytest.mark.parametrize("group", GROUPS)
def test_no_line_in_a_list_of_commands_is_cut_off(group, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    assert run([*group.split()[1:], "--help"]) == 0
    lines = capsys.readouterr().out.partition("\nCommands:\n")[2].splitlines()
    assert lines
    assert [line for line in lines if line.endswith("...") or not line.endswith(".")] == []


def test_a_flag_has_the_same_short_form_and_metavar_in_every_command():
    spellings = defaultdict(set)
    for command in COMMANDS.values():
        for each in command.params:
            short = tuple(flag for flag in each.opts if not flag.startswith("--"))
            for flag in each.opts if each.opts[0].startswith("-") else ():
                # The metavar of -o tells what kind of file is written.
                spellings[flag].add((short, None if short == ("-o",) else each.metavar))
    assert {flag: found for flag, found in spellings.items() if len(found) > 1} == {}
