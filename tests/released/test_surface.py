"""A program written against a release keeps working: no name, argument, default or flag goes.

`surface.txt` has a line for each of those that a release has offered. Running this file prints the
lines that it lacks. Add them; never change or remove one.
"""

import inspect
from importlib import import_module
from pathlib import Path

import typer

from partwise.cli.main import app

RECORD = Path(__file__).with_name("surface.txt")


def of_function(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    needed = [p.name for p in parameters if p.default is p.empty and p.kind != p.VAR_KEYWORD]
    yield f"{name}({', '.join(needed)})"
    for place, each in enumerate(parameters, 1):
        if each.default is not each.empty:
            where = "" if each.kind == each.KEYWORD_ONLY else f" in place {place}"
            yield f"{name} takes {each.name}={each.default!r}{where}"


def of_name(name, thing):
    if not (inspect.isclass(thing) and issubclass(thing, Exception)):
        yield from of_function(name, thing)
    else:
        yield f"{name} is a {thing.__base__.__name__}"
    for member, value in inspect.getmembers(thing) if inspect.isclass(thing) else ():
        if member[0] != "_" and isinstance(value, property):
            yield f"{name}.{member}"
        elif member[0] != "_" and inspect.isfunction(value):
            yield from of_function(f"{name}.{member}", value)


def of_command(name, command):
    needed = [
        each.opts[0] if each.opts[0][0] == "-" else each.metavar
        for each in command.params
        if each.required
    ]
    yield " ".join([name, *needed])
    for each in command.params:
        for flag in each.opts + each.secondary_opts:
            if flag[0] == "-":
                value = "" if each.is_flag else " VALUE" + "..." * each.multiple
                yield f"{name} takes {flag}{value}, by default {each.default!r}"
    for word, inner in getattr(command, "commands", {}).items():
        yield from of_command(f"{name} {word}", inner)


def offered():
    lines = set(of_command("partwise", typer.main.get_command(app)))
    for module in map(import_module, ("partwise", "partwise.search", "partwise.structures")):
        for name in module.__all__:
            lines.update(of_name(f"{module.__name__}.{name}", getattr(module, name)))
    return lines


def recorded():
    return set(RECORD.read_text("utf-8").splitlines())


def test_all_that_was_released_is_still_offered():
    assert sorted(recorded() - offered()) == []


def test_all_that_is_offered_is_on_record():
    assert sorted(offered() - recorded()) == []


if __name__ == "__main__":
    print(*sorted(offered() - recorded()), sep="\n")
