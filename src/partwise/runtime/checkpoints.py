"""Checkpoints on disk, from which a long training run resumes after it is stopped.

A run is a fixed sequence of training loops. A loop keeps all that it carries between passes in its
`Memory`, and calls `is_whole` when that state is consistent and may be saved. A loop that finished
too quickly to be saved is simply run again.
"""

import hashlib
import os
import pickle
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import count
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any, TypeVar, cast

import numpy as np

from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError, warn
from partwise.runtime.outputs import TEMPORARY, output

Value = TypeVar("Value")

# Saves are at least this far apart, and rare enough to take only about a tenth of the time.
LEAST_SECONDS, _WAIT_PER_SECOND_SAVING = 2.0, 10

# The file `run` names the run that wrote last, and marks the folder as a checkpoint.
_MARKER, _LOOP_FILE = "run", re.compile("loop-[0-9]+")

# A checkpoint is a pickle, but one that can name only these classes, and so runs no other code.
_ALLOWED = {
    "collections": {"deque"},
    "numpy": {"dtype", "ndarray"},
    "numpy._core.multiarray": {"_reconstruct", "scalar"},
    "numpy._core.numeric": {"_frombuffer"},
    "partwise.learners.constraints": {"Constraint"},
    "partwise.learners.cutting_plane": {"_WorkingSet"},
    "partwise.learners.result": {"Result"},
    "partwise.learners.m3n": {"_DualMarginals"},
    "partwise.linear.adagrad": {"AdaGrad"},
    "partwise.linear.average": {"Averaged"},
    "partwise.linear.index": {"FeatureIndex"},
    "partwise.linear.model": {"LinearModel"},
    "partwise.linear.sparse": {"Sparse"},
    "partwise.runtime.stopping": {"Patience"},
    "partwise.search.engine": {"TrainedPolicy"},
    "partwise.search.logistic": {"LogisticRegression"},
    "partwise.search.naive_bayes": {"NaiveBayes"},
    "partwise.search.online_logistic": {"FeatureLimit", "OnlineLogisticRegression"},
    "partwise.search.policy": {"Policy"},
}


class Memory(dict[str, Any]):
    """A training loop's state. After a resume it holds what was last saved."""

    save_state: Callable[[], None] | None = None
    _random: np.random.Generator | None = None

    def generator(self, seed: int) -> np.random.Generator:
        """The loop's one source of random numbers."""
        self._random = np.random.default_rng(seed)
        self._random.bit_generator.state = self.get("random", self._random.bit_generator.state)
        return self._random

    def kept(self, name: str, make: Callable[[], Value]) -> Value:
        if name not in self:
            self[name] = make()
        return cast(Value, self[name])

    def is_whole(self) -> None:
        """Declare that the state is consistent now, so that a checkpoint may be saved."""
        if self.save_state:
            if self._random:
                self["random"] = self._random.bit_generator.state
            self.save_state()

    def passes(self) -> Iterator[int]:
        """Yield pass numbers without end. The state may be saved at the start of each pass."""
        for number in count(self.get("passes", 0)):
            self["passes"] = number
            self.is_whole()
            yield number


class _Run:
    """Each file carries its run's fingerprint, so two runs in one folder never mix their states."""

    def __init__(self, folder: Path, fingerprint: str, must_resume: bool) -> None:
        self.folder, self.fingerprint, self.loops = folder, fingerprint, count(1)
        self._must_resume = must_resume
        self._due, self._failed = time.monotonic() + LEAST_SECONDS, False

    def load(self, number: int) -> dict[str, Any]:
        path = self.folder / f"loop-{number}"
        if not (path.exists() and _last_run(self.folder) == self.fingerprint):
            return {}
        with (
            suppress(OSError, EOFError, ValueError, pickle.UnpicklingError),
            path.open("rb") as stream,
        ):
            if stream.read(32) == hashlib.file_digest(stream, "sha256").digest():
                stream.seek(32)
                is_this_run = stream.read(len(self.fingerprint)) == self.fingerprint.encode()
                return dict(_Unpickler(stream).load()) if is_this_run else {}
        if self._must_resume:
            raise PartwiseError(f"{path}: the checkpoint is damaged; start again without --resume")
        progress.say(f"{path} is damaged, so that part of the training is repeated.")
        return {}

    def save(self, number: int, state: dict[str, Any], at_once: bool = False) -> None:
        if self._failed or (self._due > (started := time.monotonic()) and not at_once):
            return
        try:
            self.folder.mkdir(0o700, exist_ok=True)
            with output(self.folder / _MARKER) as stream:
                stream.write(self.fingerprint.encode())
            with output(self.folder / f"loop-{number}") as stream:
                _write_with_digest(stream, self.fingerprint, state)
        except (OSError, PartwiseError) as error:
            warn(f"{error}; training goes on, without further checkpoints")
            self._failed = True
            return
        now = time.monotonic()
        self._due = now + max(LEAST_SECONDS, _WAIT_PER_SECOND_SAVING * (now - started))


def _write_with_digest(stream: IO[bytes], fingerprint: str, state: dict[str, Any]) -> None:
    """Pickle straight into the file, since a copy of the weights would raise peak memory."""
    digest = hashlib.sha256()

    def write(content: bytes) -> None:
        digest.update(content)
        stream.write(content)

    stream.write(bytes(digest.digest_size))
    write(fingerprint.encode())
    pickle.dump(state, SimpleNamespace(write=write), 5)
    stream.seek(0)
    stream.write(digest.digest())


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if name not in _ALLOWED.get(module, ()):
            raise pickle.UnpicklingError(f"{module}.{name} has no place in a checkpoint")
        return super().find_class(module, name)


_run: ContextVar[_Run | None] = ContextVar("run", default=None)


@contextmanager
def kept_in(folder: Path, fingerprint: str, must_resume: bool) -> Iterator[None]:
    """Keep checkpoints until the block succeeds, and resume from any that have this fingerprint.

    `fingerprint` is a SHA-256 digest, in hexadecimal, of the data, the settings and the source.
    """
    if (last := _last_run(folder)) == fingerprint:
        progress.say(f"Resuming from {folder}.")
    elif last and must_resume:
        raise PartwiseError(
            f"{folder}: this checkpoint is from other data, other settings or another version "
            "of partwise; repeat the first command, or start again without --resume"
        )
    elif last:
        progress.say(
            f"Starting anew: {folder} is from other data, settings or another version of partwise."
        )
    elif os.path.lexists(folder) and not (folder.is_dir() and _holds_only_temporaries(folder)):
        raise PartwiseError(f"{folder}: this is in the way of the checkpoint folder; move it")
    elif must_resume:
        progress.say(f"There is no checkpoint in {folder}, so training starts from the beginning.")
    with _using(_Run(folder, fingerprint, must_resume)):
        yield
    if _last_run(folder):
        _remove(folder)


def _last_run(folder: Path) -> str | None:
    """The fingerprint in a checkpoint. Any other folder has none."""
    with suppress(OSError), (folder / _MARKER).open("rb") as stream:
        if re.fullmatch(b"[0-9a-f]{64}", content := stream.read(65)):
            return content.decode()
    return None


def _holds_only_temporaries(folder: Path) -> bool:
    """Whether the folder has only temporary files, as after a kill during the first save."""
    return all(TEMPORARY.fullmatch(path.name) for path in folder.iterdir())


def _remove(folder: Path) -> None:
    """Only a checkpoint's own files are deleted. If there are others, the folder stays."""
    with suppress(OSError):
        for path in list(folder.iterdir()):
            if _LOOP_FILE.fullmatch(path.name) or TEMPORARY.fullmatch(path.name):
                path.unlink()
        if [path.name for path in folder.iterdir()] == [_MARKER]:
            (folder / _MARKER).unlink()
            folder.rmdir()


def checkpointed(loop: Callable[[Memory], Value]) -> Value:
    """Run or resume a training loop, or load its result. Nested loops get no checkpoints."""
    if (run := _run.get()) is None:
        return loop(Memory())
    number, started = next(run.loops), time.monotonic()
    memory = Memory(run.load(number))
    if "result" in memory:
        return cast(Value, memory["result"])
    memory.save_state = lambda: run.save(number, dict(memory))
    with suspended():
        result = loop(memory)
    memory.save_state = None  # This reference cycle would keep the loop's arrays alive.
    run.save(number, {"result": result}, at_once=time.monotonic() - started > LEAST_SECONDS)
    return result


def suspended() -> Any:
    """Turn checkpoints off for loops on threads, whose order varies. They rerun after a resume."""
    return _using(None)


@contextmanager
def _using(run: _Run | None) -> Iterator[None]:
    token = _run.set(run)
    try:
        yield
    finally:
        _run.reset(token)
