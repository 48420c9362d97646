"""A program that follows the last release's manual keeps working.

`surface.txt` has a line for each name, argument, default, flag and fitted attribute that the manual
of that release shows. Anything may be added to the product. Running this file prints what the
record lacks, to be appended at a release. A line may go only with a step in `CHANGELOG.md`.
"""

import inspect
import re
import runpy
from importlib import import_module
from pathlib import Path

import typer

import partwise as pw
from partwise.cli.main import app

RECORD = Path(__file__).with_name("surface.txt")
REFERENCE = runpy.run_path(str(Path(__file__).parents[2] / "docs" / "make_reference.py"))


def of_function(name, function, lenient):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    needed = [p.name for p in parameters if p.default is p.empty and p.kind != p.VAR_KEYWORD]
    # An argument that was needed may become optional.
    optional = [p.name for p in parameters if p.default is not p.empty and p.kind != p.KEYWORD_ONLY]
    for count in range(len(optional) + 1 if lenient else 1):
        yield f"{name}({', '.join(needed + optional[:count])})"
    for place, each in enumerate(parameters, 1):
        if each.default is not each.empty:
            where = "" if each.kind == each.KEYWORD_ONLY else f" in place {place}"
            yield f"{name} takes {each.name}={each.default!r}{where}"


def of_name(name, thing, lenient):
    if not (inspect.isclass(thing) and issubclass(thing, Exception)):
        yield from of_function(name, thing, lenient)
    else:
        yield f"{name} is a {thing.__base__.__name__}"
    for member, value in inspect.getmembers(thing) if inspect.isclass(thing) else ():
        if member[0] == "_" or REFERENCE["only_raises"](thing, member):
            continue
        if isinstance(value, property):
            yield f"{name}.{member}"
        elif inspect.isfunction(value):
            yield from of_function(f"{name}.{member}", value, lenient)


def of_command(name, command, lenient):
    needed = [
        each.opts[0] if each.opts[0][0] == "-" else each.metavar
        for each in command.params
        if each.required
    ]
    yield " ".join([name, *needed])
    if lenient:  # A command that took one file may take several.
        yield " ".join([name, *needed]).replace("...", "")
    for each in command.params:
        for flag in each.opts + each.secondary_opts:
            if flag[0] == "-":
                value = "" if each.is_flag else " VALUE" + "..." * each.multiple
                yield f"{name} takes {flag}{value}, by default {each.default!r}"
                if lenient and each.multiple:  # An option that took one value may be repeated.
                    yield f"{name} takes {flag} VALUE, by default {each.default!r}"
    for word, inner in getattr(command, "commands", {}).items():
        yield from of_command(f"{name} {word}", inner, lenient)


def fitted_attributes():
    """Those that an estimator's reference mentions, and that it has once it is trained."""
    estimators = [pw.load(path) for path in RECORD.with_name("models").glob("*.pw")]
    estimators.append(pw.Clusterer(n_clusters=2).fit(["a", "b"]))  # A file holds no `labels_`.
    for estimator in estimators:
        for name in re.findall(r"`(\w+_)`", type(estimator).__doc__):
            if hasattr(estimator, name):
                yield f"partwise.{type(estimator).__name__}.{name}"


def offered(lenient):
    lines = {*of_command("partwise", typer.main.get_command(app), lenient), *fitted_attributes()}
    for module in map(import_module, REFERENCE["MODULES"]):
        for name in module.__all__:
            if not inspect.ismodule(thing := getattr(module, name)):
                lines.update(of_name(f"{module.__name__}.{name}", thing, lenient))
    return lines


def recorded():
    return set(RECORD.read_text("utf-8").splitlines())


def test_all_that_was_released_is_still_offered():
    assert sorted(recorded() - offered(lenient=True)) == []


def test_the_record_holds_only_what_the_manual_shows():
    shown = set(re.findall(r"[\w-]+", "".join(REFERENCE["pages"]().values())))
    names = {
        name
        for line in recorded()
        for name in re.findall(r"(?<=\.)[a-zA-Z]\w*|(?<=takes )[\w-]+", line.partition("=")[0])
    }
    assert sorted(names - shown) == []


if __name__ == "__main__":
    print(*sorted(offered(lenient=False) - recorded()), sep="\n")
