"""Writing files, each of which is replaced whole or not at all."""

import codecs
import gzip
import io
import os
import re
import secrets
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, cast

from partwise.runtime.errors import PartwiseError
from partwise.runtime.files import File, check_encoding, explained, files_in, is_gzip
from partwise.runtime.printable import printable_lines

TEMPORARY = re.compile(r"\.partwise-[0-9a-f]+\.part")

_DESCRIPTOR = re.compile(r"/dev/std(out|err)|/(?:dev|proc/self)/fd/([0-9]+)")

_unfinished: set[Path] = set()


def write_text(file: File, pieces: Iterable[str], encoding: str) -> None:
    """Write text to a path or an open file. Control characters sent to a terminal are replaced,
    except for tabs and line ends.
    """
    check_encoding(encoding)
    if isinstance(file, str | os.PathLike):
        with output(file) as stream:
            write_text(
                stream, map(printable_lines, pieces) if stream.isatty() else pieces, encoding
            )
    elif isinstance(file, io.RawIOBase | io.BufferedIOBase) or "b" in str(
        getattr(file, "mode", "")
    ):
        try:
            cast(IO[bytes], file).writelines(codecs.iterencode(pieces, encoding))
        except UnicodeEncodeError as error:
            character = error.object[error.start]
            raise PartwiseError(
                f"the text holds {character!r}, which is half of a character (a lone surrogate); "
                "only JSON Lines can hold that, so write that format or correct the text"
                if "\ud800" <= character <= "\udfff"
                else f"{character!r} cannot be written in {encoding}; use utf-8"
            ) from None
    else:
        cast(IO[str], file).writelines(pieces)


def is_stream(path: str | os.PathLike[str]) -> bool:
    """Whether this is standard output, a pipe or a device, which is written to and not replaced."""
    if str(path) == "-" or _DESCRIPTOR.fullmatch(str(path)):
        return True
    with explained(str(path), "write"):
        found = _status(Path(path))
    return bool(found and not (stat.S_ISREG(found.st_mode) or stat.S_ISDIR(found.st_mode)))


def check_output(path: str | os.PathLike[str], inputs: Iterable[str | None] = ()) -> None:
    """Find out now, before any long work, whether `path` can be written."""
    if is_stream(path):
        return
    target = Path(path)
    with explained(str(path), "write"):
        if target.is_dir() or str(path).endswith(os.sep):
            raise PartwiseError(f"{path}: this is a folder; name a file in it")
        if not target.parent.is_dir():
            raise PartwiseError(f"{path}: the folder {target.parent} does not exist; create it")
        if found := _status(target):
            read = files_in(filter(None, inputs))
            if any(Path(name).exists() and target.samefile(name) for name in read):
                raise PartwiseError(
                    f"{path}: this is also an input; choose another name for output"
                )
            # An administrator has access to every file, so the permission bits count too.
            if not (found.st_mode & 0o222 and os.access(target, os.W_OK)):
                raise PartwiseError(
                    f"{path}: this file is write-protected; choose another name, or allow writing"
                )
        with _temporary_beside(target.resolve()) as probe:
            probe.touch()


@contextmanager
def output(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """Write under a temporary name and rename at the end, so that failure leaves `path` whole."""
    check_output(path)
    name = "standard output" if str(path) == "-" else str(path)
    with explained(name, "write"), _opened(path) as stream:
        if is_gzip(path):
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
    elif named := _DESCRIPTOR.fullmatch(str(path)):
        # Opening it again by its name would empty a file to which the shell is appending.
        descriptor = int(named[2] or (1 if named[1] == "out" else 2))
        with os.fdopen(descriptor, "wb", closefd=False) as stream:
            yield stream
    elif is_stream(path):
        with Path(path).open("wb") as stream:
            yield stream
    else:
        with _replacing(Path(path).resolve()) as stream:
            yield stream


@contextmanager
def _replacing(target: Path) -> Iterator[IO[bytes]]:
    earlier = _status(target)
    with _temporary_beside(target) as temporary:
        # Start private, so that the new content is never readable by more users than the old.
        temporary.touch(0o600 if earlier else 0o666, exist_ok=False)
        with temporary.open("wb") as stream:
            has_same_owner = earlier is None or _copy_ownership(temporary, earlier)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if has_same_owner:
            temporary.replace(target)
        else:  # Only an administrator can change a file's owner, so overwrite it in place.
            shutil.copyfile(temporary, target)


def _copy_ownership(path: Path, earlier: os.stat_result) -> bool:
    """Give a file an earlier one's owner and permissions. False if that is not allowed."""
    current = path.stat()
    try:
        if (current.st_uid, current.st_gid) != (earlier.st_uid, earlier.st_gid):
            os.chown(path, earlier.st_uid, earlier.st_gid)
        path.chmod(stat.S_IMODE(earlier.st_mode))
    except PermissionError:
        return False
    return True


@contextmanager
def _temporary_beside(target: Path) -> Iterator[Path]:
    temporary = target.with_name(f".partwise-{secrets.token_hex(6)}.part")
    _unfinished.add(temporary)
    try:
        yield temporary
    finally:
        temporary.unlink(missing_ok=True)
        _unfinished.discard(temporary)


def _status(path: Path) -> os.stat_result | None:
    """None if there is no such file. A loop of symbolic links is an error."""
    try:
        return path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
