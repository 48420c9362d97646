"""Bytes in and out: `-`, `.gz`, open files, and outputs that are replaced whole or not at all."""

import codecs
import gzip
import hashlib
import io
import os
import re
import secrets
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO, Any, TypeVar, cast

from partwise.runtime.errors import PartwiseError

File = str | os.PathLike[str] | IO[str] | IO[bytes]

Named = TypeVar("Named")

_CHUNK = 1 << 18
# Hidden files, and what editors and file managers leave beside a user's own.
_CLUTTER = re.compile(r"\..*|.*~|~\$.*|thumbs\.db|desktop\.ini|__macosx", re.IGNORECASE)

_unfinished: set[Path] = set()


def name_of(file: File) -> str:
    if isinstance(file, str | os.PathLike):
        return "standard input" if str(file) == "-" else str(file)
    return str(getattr(file, "name", "<open file>"))


def files_in(given: Iterable[Named]) -> list[Named | str]:
    """A folder stands for all the user's files below it, in order of their names."""
    files: list[Named | str] = []
    for each in given:
        if (
            isinstance(each, str | os.PathLike)
            and str(each) not in ("", "-")
            and Path(each).is_dir()
        ):
            below = (path for path in Path(each).rglob("*") if path.is_file())
            shown = [
                p for p in below if not any(map(_CLUTTER.fullmatch, p.relative_to(each).parts))
            ]
            if not shown:
                raise PartwiseError(f"{each}: this folder holds no files")
            files += map(str, sorted(shown))
        else:
            files.append(each)
    return files


def read_whole(file: File) -> str | bytes:
    """A file's bytes, or its text if it was opened as text."""
    with _source(file) as stream:
        return cast(str | bytes, stream.read())


def digest_of(file: File) -> str:
    with _source(file) as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def read_lines(file: File, encoding: str) -> list[str]:
    return list(stream_lines(file, encoding))


def stream_lines(file: File, encoding: str) -> Iterator[str]:
    """Lines without their ends. Not `splitlines`, which also cuts at U+2028 inside a word."""
    check_encoding(encoding)
    return chain.from_iterable(_line_batches(file, encoding))


def _line_batches(file: File, encoding: str) -> Iterator[list[str]]:
    decode, ends = (
        codecs.getincrementaldecoder(encoding)().decode,
        io.IncrementalNewlineDecoder(None, True),
    )
    number, unfinished, last = 1, [""], False
    try:
        with _source(file) as stream:
            while not last:
                last = not (chunk := stream.read(_CHUNK))
                text = ends.decode(chunk if isinstance(chunk, str) else decode(chunk, last), last)
                first, *rest = text.split("\n")
                unfinished.append(first)
                if rest:
                    yield ["".join(unfinished), *rest[:-1]]
                    number, unfinished = number + len(rest), rest[-1:]
    except UnicodeError as error:
        number += (
            error.object.count(b"\n", 0, error.start)
            if isinstance(error, UnicodeDecodeError)
            else 0
        )
        raise PartwiseError(
            f"{name_of(file)}, line {number}: this is not {getattr(error, 'encoding', encoding)} "
            "text; if it is plain text, name the file's encoding with --encoding (encoding= in "
            "Python), such as cp1252 or utf-16"
        ) from None
    yield ["".join(unfinished)]


@contextmanager
def _source(file: File) -> Iterator[Any]:
    with _explained(name_of(file), "read"):
        if not isinstance(file, str | os.PathLike):
            yield file
        elif str(file) == "-":
            yield sys.stdin.buffer
        else:
            with gzip.open(file) if _is_gzip(file) else Path(file).open("rb") as stream:
                yield stream


def write_text(file: File, pieces: Iterable[str], encoding: str) -> None:
    check_encoding(encoding)
    if isinstance(file, str | os.PathLike):
        with output(file) as stream:
            write_text(stream, pieces, encoding)
    elif isinstance(file, io.RawIOBase | io.BufferedIOBase) or "b" in str(
        getattr(file, "mode", "")
    ):
        try:
            cast(IO[bytes], file).writelines(codecs.iterencode(pieces, encoding))
        except UnicodeEncodeError as error:
            raise PartwiseError(
                f"{error.object[error.start]!r} cannot be written in {encoding}; use utf-8"
            ) from None
    else:
        cast(IO[str], file).writelines(pieces)


def check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding)
    except LookupError:
        raise PartwiseError(f"unknown encoding {encoding!r}; try utf-8, cp1252 or utf-16") from None


def check_output(path: str | os.PathLike[str], inputs: Iterable[str | None] = ()) -> None:
    """Find out now, before any long work, whether `path` can be written."""
    if str(path) == "-":
        return
    target = Path(path)
    with _explained(str(path), "write"):
        if target.is_dir() or str(path).endswith(os.sep):
            raise PartwiseError(f"{path}: this is a folder; name a file in it")
        if not target.parent.is_dir():
            raise PartwiseError(f"{path}: the folder {target.parent} does not exist; create it")
        if _is_device(target):
            return
        read = files_in(filter(None, inputs)) if target.exists() else []
        if any(Path(name).exists() and target.samefile(name) for name in read):
            raise PartwiseError(f"{path}: this is also an input; choose another name for output")
        with _temporary_beside(target.resolve()) as probe:
            probe.touch()


@contextmanager
def output(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """Write under a temporary name and rename at the end, so that failure leaves `path` whole."""
    check_output(path)
    with _explained(str(path), "write"), _opened(path) as stream:
        if _is_gzip(path):
            # No name and no time in the header: the same content gives the same bytes.
            with gzip.GzipFile("", "wb", 6, stream, mtime=0) as zipped:
                yield cast(IO[bytes], zipped)
        else:
            yield stream
        stream.flush()


def discard_unfinished() -> None:
    """Remove the temporary files of a process that is about to exit without unwinding."""
    for path in list(_unfinished):
        with suppress(OSError):
            path.unlink()


@contextmanager
def _opened(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    if str(path) == "-":
        yield sys.stdout.buffer
    elif _is_device(Path(path)):
        with Path(path).open("wb") as stream:
            yield stream
    else:
        target = Path(path).resolve()
        with _temporary_beside(target) as temporary:
            with temporary.open("wb") as stream:
                yield stream
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, temporary)
            temporary.replace(target)


@contextmanager
def _temporary_beside(target: Path) -> Iterator[Path]:
    temporary = target.with_name(f".partwise-{secrets.token_hex(6)}.part")
    _unfinished.add(temporary)
    try:
        yield temporary
    finally:
        temporary.unlink(missing_ok=True)
        _unfinished.discard(temporary)


def _is_device(path: Path) -> bool:
    return path.exists() and not path.is_file()


def _is_gzip(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() == ".gz"


@contextmanager
def _explained(name: str, verb: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except (OSError, EOFError, zlib.error) as error:
        cause = str(getattr(error, "strerror", None) or error)
        raise PartwiseError(f"{name}: cannot {verb} it: {cause[:1].lower()}{cause[1:]}") from error
