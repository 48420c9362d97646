"""The `partwise` command. Commands import the library only when they run, so `--help` is quick."""

import gc
import io
import os
import signal
import sys
import threading
import warnings
from contextlib import suppress
from functools import cache
from typing import Annotated

import typer

import partwise
from partwise.cli import (
    annotate,
    audit,
    compile,
    convert,
    curve,
    demo,
    distill,
    evaluate,
    inspect,
    predict,
    reproduce,
    show,
    suggest,
    summarize,
    train,
    train_documents,
    train_pipeline,
)
from partwise.cli.outputs import check_no_wildcard_output
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError, PartwiseWarning
from partwise.runtime.outputs import discard_unfinished

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
trainers = typer.Typer(help="Train a model.", no_args_is_help=True, rich_markup_mode=None)
trainers.command()(train_pipeline.pipeline)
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
app.command()(convert.convert)
app.command()(suggest.suggest)
app.command()(annotate.annotate)
app.command()(audit.audit)
app.command()(distill.distill)
app.command()(curve.curve)
app.command()(inspect.inspect)
app.command()(compile.compile)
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
    """Train and run taggers, parsers, classifiers and summarizers, with many, few or no labels.

    Start with `partwise demo`. The file name - means standard input or output. Files ending in .gz
    are read and written compressed.
    """


def run(arguments: list[str] | None = None) -> int:
    """Run a command line, by default this process's, and return its exit status.

    Windows leaves wildcards to the program. Typer expands them only if it reads `sys.argv` itself.
    """
    with warnings.catch_warnings():
        warnings.simplefilter("always", PartwiseWarning)
        tell_once = cache(_tell)  # Each block of a long input may raise the same warning.
        warnings.showwarning = lambda message, *_, **__: tell_once(f"warning: {message}")
        try:
            try:
                check_no_wildcard_output(sys.argv[1:] if arguments is None else arguments)
                app(arguments, prog_name="partwise")
            finally:
                sys.stdout.flush()
        except PartwiseError as error:
            _tell(f"error: {error}")
        except BrokenPipeError:
            pass
        except OSError as error:
            _tell(f"error: {error.filename or 'standard output'}: {error.strerror or error}")
        except SystemExit as stop:
            return int(stop.code or 0)
        else:
            return 0
    return 1


def main() -> None:
    # Python handles signals only between calls, and one call into the compiler can take seconds.
    # So the command runs on a second thread, and this one only waits for signals.
    statuses: list[int] = []
    if isinstance(sys.stdout, io.TextIOWrapper):  # Tables are UTF-8 like all other output.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    gc.set_threshold(100_000)  # Reading makes a list for each line, and no cycles among them.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, _stop)
    worker = threading.Thread(target=lambda: statuses.append(run()), daemon=True)
    worker.start()
    while worker.is_alive():
        worker.join(0.1)
    if statuses != [0]:  # Python would try again to write what standard output has refused.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    gc.freeze()  # On its way out, Python would search all of Numba's objects for garbage.
    sys.exit(statuses[0] if statuses else 1)


def _stop(number: int, _: object) -> None:
    discard_unfinished()
    with suppress(OSError):  # After a hang-up there is no terminal to write to.
        show_cursor = "\x1b[?25h\n" if sys.stderr.isatty() else ""
        os.write(2, f"{show_cursor}partwise: interrupted\n".encode())
    os._exit(128 + number)


def _tell(message: str) -> None:
    progress.notice(f"partwise: {message}")
