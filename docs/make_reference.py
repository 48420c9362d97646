"""Write api.md and commands.md from the docstrings and the options' help. Run it after a change."""

import inspect
import re
from collections import Counter
from importlib import import_module
from pathlib import Path

import typer

from partwise.cli.main import app

API = """# The Python API

These names, with their methods and the fitted attributes that they mention, are all that is
public. Estimators follow scikit-learn: `fit` returns the estimator, and each has `get_params`,
`set_params` and `save(path)`, whose file `load` opens. `partwise.compat` follows sklearn-crfsuite
instead, and has no `save`.
"""
MODULES = ["partwise", "partwise.structures", "partwise.search", "partwise.compat"]
MODULES += [f"partwise.compat.{name}" for name in ("metrics", "scorers", "utils")]
COMMANDS = """# The command line

[Files](files.md) covers formats, pipes and exit statuses. The options that a command lists under
"also" are explained [at the end](#shared-options). `partwise --version` prints the version.
"""


def call(name, function):
    parameters = inspect.signature(function).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    return f"`{name}{inspect.Signature(bare)}`"


def prose(thing):
    """A docstring as Markdown: its parameters as a list, and its indented parts as they stand."""
    text, _, rest = inspect.cleandoc(thing.__doc__ or "").partition("Parameters:\n")
    parameters, _, after = rest.partition("\n\n")
    listed = re.sub(r"^    (\w[\w, ]*):", r"- `\1`:", parameters, flags=re.M)
    return "\n\n".join(filter(None, [text.strip(), listed.replace("\n        ", "\n  "), after]))


def api():
    yield API
    for module in map(import_module, MODULES):
        for name in module.__all__:
            if inspect.ismodule(thing := getattr(module, name)):
                continue
            is_made_by_users = name not in ("Sentence", "PartwiseError", "PartwiseWarning")
            yield f"## {module.__name__}.{name}\n"
            yield from [f"{call(name, thing)}\n"] if is_made_by_users else []
            yield f"{prose(thing)}\n"
            lines = list(members(thing)) if inspect.isclass(thing) else []
            yield from [*lines, ""] if lines else []


def only_raises(kind, name):
    """Every structure inherits these three, and refuses those that its one space does not offer."""
    space = inspect.get_annotations(kind).get("_space")
    if not space or space.__subclasses__():
        return False
    return name in {"k_best", "marginals", "sample"} - set(space.offers)


def members(kind):
    for name, value in inspect.getmembers(kind):
        function = value.fget if isinstance(value, property) else value
        is_ours = inspect.isfunction(function) and function.__module__.startswith("partwise")
        if (
            is_ours
            and not only_raises(kind, name)
            and name[0] != "_"
            and name not in ("get_params", "set_params", "save")
        ):
            head = f"`{name}`" if isinstance(value, property) else call(name, value)
            yield " ".join(["-", head + ":" * bool(function.__doc__), *prose(function).split()])


def leaves(name, command):
    for word, inner in getattr(command, "commands", {}).items():
        yield from leaves(f"{name} {word}", inner)
    if not hasattr(command, "commands"):
        yield name, command


def row(option):
    flags = [*option.opts, *option.secondary_opts] if option.opts[0][0] == "-" else []
    return f"| `{' '.join(filter(None, [', '.join(flags), option.metavar]))}` | {option.help} |"


def commands():
    found = dict(leaves("partwise", typer.main.get_command(app)))
    counts = Counter(row(option) for command in found.values() for option in command.params)
    shared = sorted(line for line, count in counts.items() if count > 2 and line[3] == "-")
    yield COMMANDS
    for name, command in found.items():
        yield f"## {name}\n\n{inspect.cleandoc(command.help)}\n"
        if own := [row(each) for each in command.params if row(each) not in shared]:
            yield from ("| | |\n| --- | --- |", *own, "")
        if also := [f"`{each.opts[0]}`" for each in command.params if row(each) in shared]:
            yield f"Also {', '.join(also)}.\n"
    yield from ("## Shared options\n\n| | |\n| --- | --- |", *shared, "")


def pages():
    return {"api.md": "\n".join(api()), "commands.md": "\n".join(commands())}


if __name__ == "__main__":
    for page, text in pages().items():
        Path(__file__).with_name(page).write_text(text, "utf-8")
