"""What a long run keeps on disk, so that it can go on after it is stopped.

A run is a fixed sequence of stages, each one training loop. A loop holds all that it carries from
one pass to the next in its `Memory`, and says when that is whole. A stage that has no file, because
it was quick, is simply run again.
"""

import hashlib
import pickle
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import count
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError, warn
from partwise.runtime.files import output

Value = TypeVar("Value")

# Saving waits this long, and also long enough to take only about a tenth of the time.
LEAST_SECONDS, _WAIT_PER_SECOND_SAVING = 2.0, 10

# A checkpoint is a pickle, but one that can name only these classes, and so runs no other code.
_ALLOWED = {
    "collections": {"deque"},
    "numpy": {"dtype", "ndarray"},
    "numpy._core.multiarray": {"_reconstruct", "scalar"},
    "numpy._core.numeric": {"_frombuffer"},
    "partwise.learners.constraints": {"Constraint"},
    "partwise.learners.cutting_plane": {"_WorkingSet"},
    "partwise.learners.learner": {"Result"},
    "partwise.learners.m3n": {"_DualMarginals"},
    "partwise.linear.adagrad": {"AdaGrad"},
    "partwise.linear.average": {"Averaged"},
    "partwise.linear.index": {"FeatureIndex"},
    "partwise.linear.model": {"LinearModel"},
    "partwise.linear.sparse": {"Sparse"},
    "partwise.runtime.stopping": {"Patience"},
    "partwise.search.engine": {"Trained"},
    "partwise.search.logistic": {"LogisticRegression"},
    "partwise.search.naive_bayes": {"NaiveBayes"},
    "partwise.search.online_logistic": {"OnlineLogisticRegression"},
    "partwise.search.policy": {"Policy"},
}


class Memory(dict[str, Any]):
    """A loop's state. After a resume it starts out as it was when it was last whole."""

    when_whole: Callable[[], None] | None = None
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
        if self.when_whole:
            if self._random:
                self["random"] = self._random.bit_generator.state
            self.when_whole()

    def passes(self) -> Iterator[int]:
        """Count on for ever. The state must be whole at the start of each pass."""
        for number in count(self.get("passes", 0)):
            self["passes"] = number
            self.is_whole()
            yield number


class _Run:
    def __init__(self, folder: Path, fingerprint: str, resume: bool) -> None:
        # Without `resume`, what the folder holds stays until there is something new.
        self._is_ours = resume
        self.folder, self.fingerprint, self.stages = folder, fingerprint, count(1)
        self._due, self._failed = time.monotonic() + LEAST_SECONDS, False

    def load(self, stage: int) -> dict[str, Any]:
        path = self.folder / f"stage-{stage}"
        if not (self._is_ours and path.exists()):
            return {}
        try:
            with path.open("rb") as stream:
                is_intact = stream.read(32) == hashlib.file_digest(stream, "sha256").digest()
                stream.seek(32)
                if is_intact:
                    return dict(_Unpickler(stream).load())
        except (OSError, EOFError, pickle.UnpicklingError):
            pass
        raise PartwiseError(f"{path}: the checkpoint is damaged; start again without --resume")

    def save(self, stage: int, state: dict[str, Any], at_once: bool = False) -> None:
        if self._failed or (self._due > (started := time.monotonic()) and not at_once):
            return
        try:
            if not self._is_ours:
                shutil.rmtree(self.folder, ignore_errors=True)
            self._is_ours = True
            self.folder.mkdir(exist_ok=True)
            with output(self.folder / "run") as stream:
                stream.write(self.fingerprint.encode())
            content = pickle.dumps(state, 5)
            with output(self.folder / f"stage-{stage}") as stream:
                stream.writelines([hashlib.sha256(content).digest(), content])
        except (OSError, PartwiseError) as error:
            warn(f"{error}; training goes on, without further checkpoints")
            self._failed = True
            return
        now = time.monotonic()
        self._due = now + max(LEAST_SECONDS, _WAIT_PER_SECOND_SAVING * (now - started))


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if name not in _ALLOWED.get(module, ()):
            raise pickle.UnpicklingError(f"{module}.{name} has no place in a checkpoint")
        return super().find_class(module, name)


_run: ContextVar[_Run | None] = ContextVar("run", default=None)


@contextmanager
def kept_in(folder: Path, fingerprint: str, resume: bool) -> Iterator[None]:
    """Keep checkpoints until the block succeeds. `fingerprint` stands for data and settings."""
    if (marker := folder / "run").is_file():
        if not resume:
            progress.say(f"Starting anew; --resume would have gone on from {folder}.")
        elif marker.read_bytes() != fingerprint.encode():
            raise PartwiseError(
                f"{folder}: this checkpoint is from other data, other settings or another "
                "partwise; repeat the first command, or start again without --resume"
            )
        else:
            progress.say(f"Resuming from {folder}.")
    elif folder.exists() and (folder.is_file() or any(folder.glob("[!.]*"))):
        raise PartwiseError(f"{folder}: this is in the way of checkpoints; move it")
    elif resume:
        progress.say(f"There is no checkpoint in {folder}, so training starts from the beginning.")
    with _using(_Run(folder, fingerprint, resume)):
        yield
    with suppress(OSError):
        shutil.rmtree(folder)


def stage(loop: Callable[[Memory], Value]) -> Value:
    """Run a training loop, go on with it, or recall its result. Loops inside it are part of it."""
    if (run := _run.get()) is None:
        return loop(Memory())
    number, started = next(run.stages), time.monotonic()
    memory = Memory(run.load(number))
    if "result" in memory:
        return cast(Value, memory["result"])
    memory.when_whole = lambda: run.save(number, dict(memory))
    with suspended():
        result = loop(memory)
    run.save(number, {"result": result}, at_once=time.monotonic() - started > LEAST_SECONDS)
    return result


def suspended() -> Any:
    """For loops that run on threads, whose order varies. They are run again after a resume."""
    return _using(None)


@contextmanager
def _using(run: _Run | None) -> Iterator[None]:
    token = _run.set(run)
    try:
        yield
    finally:
        _run.reset(token)
