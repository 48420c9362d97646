"""`predict` with a folder as its output: a file there for each input, here or on a cluster.

Each finished output has a receipt, which tells what it was made from and what it holds. So a
repeated command does only what is missing or out of date, and never replaces a correction.
"""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from partwise.cli.labelling import FileLabeller, Request
from partwise.cli.outputs import check_result_output
from partwise.estimators.loading import model_path
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError, collected_warnings, warn
from partwise.runtime.files import digest_of, explained, files_in
from partwise.runtime.helpers import helped_map
from partwise.runtime.outputs import TEMPORARY, is_stream
from partwise.runtime.stamp import source_stamp

RECEIPTS = ".partwise"
_LABELLED, _SKIPPED, _FAILED = "labelled", "up to date", "failed"


class _Job(NamedTuple):
    """`fingerprint` hashes the models, the options and partwise's source. Paths are absolute."""

    request: Request
    fingerprint: str
    folder: Path
    jobs: int | None
    force: bool


class _Pair(NamedTuple):
    """An input, the name of its output within the folder, and its name in sentence IDs."""

    file: str
    name: Path
    title: str


class _Outcome(NamedTuple):
    kind: str
    warnings: list[str]
    error: str = ""


def label_files(
    request: Request,
    files: Sequence[str],
    folder: str,
    scheduler: str | None,
    jobs: int | None,
    force: bool,
) -> None:
    """If a file fails, the others are still labelled, and the error is raised at the end."""
    request, target = _absolute(request), Path(folder).absolute()
    job = _Job(request, _fingerprint(request), target, 1, force)
    if (labeller := _labeller(job)).has_network and not scheduler:
        job, jobs = job._replace(jobs=jobs), 1  # One encoder keeps all cores busy.
    pairs, counts = _pairs(labeller, files, folder), Counter[str]()
    with explained(folder, "write"):
        for each in {target / RECEIPTS, *(target / each.name.parent for each in pairs)}:
            each.mkdir(parents=True, exist_ok=True)
    with progress.bar("Predicting", len(pairs)) as advance:
        for outcome in _outcomes(job, pairs, scheduler, jobs):
            for message in outcome.warnings:
                warn(message)
            if outcome.error:
                progress.notice(f"partwise: error: {outcome.error}")
            counts[outcome.kind] += 1
            advance(1)
    for parent in {target / each.name.parent for each in pairs}:
        for path in filter(lambda path: TEMPORARY.fullmatch(path.name), parent.iterdir()):
            path.unlink(missing_ok=True)  # A killed worker left it.
    summary = ", ".join(f"{count:,} {kind}" for kind, count in counts.items())
    if counts[_FAILED]:
        raise PartwiseError(f"of the files, {summary}; fix those, and repeat the command")
    progress.say(f"Files in {folder}: {summary}.")


def _outcomes(
    job: _Job, pairs: Sequence[_Pair], scheduler: str | None, jobs: int | None
) -> Iterator[_Outcome]:
    if scheduler is None:
        yield from helped_map(partial(_label, job), pairs, jobs)
        return
    from partwise.runtime.cluster import connected

    with connected(scheduler) as cluster:
        for (file, *_), found in zip(pairs, cluster.each(partial(_label, job), pairs), strict=True):
            cause = "each worker that took it died, perhaps for lack of memory"
            yield found or _Outcome(_FAILED, [], f"{file}: {cause}")


def _pairs(labeller: FileLabeller, files: Sequence[str], folder: str) -> list[_Pair]:
    target, sources = Path(folder).resolve(), dict[Path, str]()
    titles = {}
    if target.exists() and not target.is_dir():
        raise PartwiseError(f"{folder}: this is a file, and several outputs need a folder")
    for given in files:
        if is_stream(given):
            raise PartwiseError(f"{given}: a folder of outputs needs files as input, not a pipe")
        path = Path(given)
        if target.is_relative_to(path.resolve()) or (
            target == path.resolve().parent and path.is_file()
        ):
            raise PartwiseError(f"{folder}: outputs would mix with {given}; name another folder")
        for file in files_in([given]):
            inner = Path(file).relative_to(path) if path.is_dir() else Path(path.name)
            name, absolute = Path(labeller.name_for(inner)), os.path.abspath(file)  # noqa: PTH100
            titles[name] = (Path(path.name) / inner if path.is_dir() else inner).as_posix()
            if sources.setdefault(name, absolute) != absolute:
                raise PartwiseError(
                    f"{sources[name]} and {file} would both be written to {folder}/{name}; give "
                    "the folder above them, or rename one"
                )
    inputs = {Path(file).resolve() for file in sources.values()}
    for name in (name for name in sources if (target / name).resolve() in inputs):
        raise PartwiseError(f"{folder}/{name}: this is also an input; name another folder")
    return [_Pair(file, name, titles[name]) for name, file in sources.items()]


def _label(job: _Job, pair: _Pair) -> _Outcome:
    with collected_warnings() as warnings, progress.hidden():
        try:
            return _Outcome(_bring_up_to_date(job, *pair), warnings)
        except PartwiseError as error:
            return _Outcome(_FAILED, warnings, str(error))


def _bring_up_to_date(job: _Job, file: str, name: Path, title: str) -> str:
    output, request = job.folder / name, job.request
    receipt = job.folder / RECEIPTS / hashlib.sha256(os.fsencode(name.as_posix())).hexdigest()
    origin = _hash(job.fingerprint, title, digest_of(file))
    with explained(str(receipt), "read"):
        before = receipt.read_text() if receipt.exists() else None
    made_from, _, content = (before or "").strip().partition(" ")
    # An incomplete receipt shows that a run was killed while it was making this output.
    if output.is_file() and (before is None or len(content) == len(origin)):
        if (is_intact := digest_of(output) == content) and made_from == origin:
            return _SKIPPED
        if not (is_intact or job.force):
            raise PartwiseError(
                f"{output}: this is not as predict left it, and may hold corrections; move it, or "
                "say --force to replace it"
            )
    check_result_output(str(output), [request.model, request.tagger, *request.annotated], job.force)
    with explained(str(receipt), "write"):
        receipt.write_text("")
        try:
            _labeller(job).label(file, str(output), title=title)
        except PartwiseError:  # Any earlier output is still there, and needs its receipt back.
            if before is None:
                receipt.unlink()
            else:
                receipt.write_text(before)
            raise
        receipt.write_text(f"{origin} {digest_of(output)}\n")
    return _LABELLED


@lru_cache(1)
def _labeller(job: _Job) -> FileLabeller:
    if _fingerprint(job.request) != job.fingerprint:
        raise PartwiseError(f"{job.request.model}: a worker's copy of a model differs, or changed")
    return FileLabeller(job.request, job.jobs)


def _absolute(request: Request) -> Request:
    """Workers have another working directory. A ready model or an encoder may go by its name."""

    def of(path: str) -> str:
        return os.path.abspath(path) if os.path.lexists(path) else path  # noqa: PTH100

    is_ready = model_path(request.model) != request.model  # Even beside a folder of its name.
    return request._replace(
        model=request.model if is_ready else of(request.model),
        tagger=request.tagger and of(request.tagger),
        annotated=tuple(map(of, request.annotated)),
        encoder=request.encoder and of(request.encoder),
    )


def _fingerprint(request: Request) -> str:
    files = [model_path(request.model), *filter(None, [request.tagger]), *request.annotated]
    options = request._replace(model="", tagger=None, annotated=())
    return _hash(source_stamp(), repr(options), *map(digest_of, files_in(files)))


def _hash(*parts: str) -> str:
    return hashlib.sha256(os.fsencode("\0".join(parts))).hexdigest()
