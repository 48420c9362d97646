"""The `partwise` command. Commands import the library only when they run, so `--help` is quick."""

import gc
import io
import os
import sys
import threading
import warnings
from functools import cache
from typing import Annotated

import typer

import partwise
from partwise.cli import (
    curve,
    demo,
    evaluate,
    inspect,
    predict,
    reproduce,
    show,
    suggest,
    summarize,
    train,
    train_documents,
)
from partwise.runtime.errors import PartwiseError, PartwiseWarning

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
trainers = typer.Typer(help="Train a model.", no_args_is_help=True, rich_markup_mode=None)
trainers.command()(train.parser)
trainers.command()(train.tagger)
trainers.command()(train_documents.classifier)
trainers.command()(train_documents.summarizer)
trainers.command()(train_documents.clusterer)
app.add_typer(trainers, name="train")
app.command()(predict.predict)
app.command()(evaluate.evaluate)
app.command()(summarize.summarize)
app.command()(show.show)
app.command()(suggest.suggest)
app.command()(curve.curve)
app.command()(inspect.inspect)
app.add_typer(reproduce.app, name="reproduce")
app.command()(demo.demo)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"partwise {partwise.__version__}")
        raise typer.Exit


@app.callback()
def _partwise(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Structured prediction from all the labels, a few, or none.

    Start with `partwise demo`. A file name of - is standard input or output, and .gz works.
    """


def run(arguments: list[str]) -> int:
    """Run a command line, and return its exit status."""
    with warnings.catch_warnings():
        warnings.simplefilter("always", PartwiseWarning)
        tell_once = cache(_tell)  # Each block of a long input may raise the same doubt.
        warnings.showwarning = lambda message, *_, **__: tell_once(f"warning: {message}")
        try:
            app(arguments, prog_name="partwise")
        except PartwiseError as error:
            _tell(f"error: {error}")
            return 1
        except SystemExit as stop:
            return int(stop.code or 0)
    return 0


def main() -> None:
    # Python hears Ctrl-C only between calls, and one call into the compiler can take seconds. So
    # the command runs on a second thread, and this one does nothing but listen.
    statuses: list[int] = []
    if isinstance(sys.stdout, io.TextIOWrapper):  # Tables are UTF-8 like all other output.
        sys.stdout.reconfigure(encoding="utf-8")
    gc.set_threshold(100_000)  # Reading makes a list for each line, and no cycles among them.
    worker = threading.Thread(target=lambda: statuses.append(run(sys.argv[1:])), daemon=True)
    try:
        worker.start()
        while worker.is_alive():
            worker.join(0.1)
    except KeyboardInterrupt:
        from partwise.runtime.files import discard_unfinished

        discard_unfinished()
        show_cursor = "\x1b[?25h\n" if sys.stderr.isatty() else ""
        os.write(2, f"{show_cursor}partwise: interrupted\n".encode())
        os._exit(130)
    sys.exit(statuses[0] if statuses else 1)


def _tell(message: str) -> None:
    print(f"partwise: {message}", file=sys.stderr)
