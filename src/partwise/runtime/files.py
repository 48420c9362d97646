"""Reading bytes and lines: from paths, folders, `-`, `.gz` and open files."""

import codecs
import gzip
import hashlib
import io
import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any, TypeVar, cast

from partwise.runtime.errors import PartwiseError

File = str | os.PathLike[str] | IO[str] | IO[bytes]

Named = TypeVar("Named")

# In characters. A line is held whole, so an endless one would take all memory.
LONGEST_LINE = 4_000_000

_CHUNK = 1 << 18
# Hidden files, and what editors and file managers leave beside a user's own.
_CLUTTER = re.compile(r"\..*|.*~|~\$.*|thumbs\.db|desktop\.ini|__macosx", re.IGNORECASE)


def name_of(file: File) -> str:
    if isinstance(file, str | os.PathLike):
        return "standard input" if str(file) == "-" else str(file)
    return str(getattr(file, "name", "<open file>"))


def suffix_of(name: str) -> str:
    return Path(name.lower().removesuffix(".gz")).suffix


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
            shown = [path for path in below if not _is_clutter(path, Path(each))]
            if not shown:
                raise PartwiseError(f"{each}: this folder holds no files")
            files += map(str, sorted(shown))
        else:
            files.append(each)
    return files


def _is_clutter(path: Path, folder: Path) -> bool:
    """Whether to skip a file in a folder: a hidden or backup file, or one in the `page_files`
    folder that a browser saves beside `page.html`.
    """
    inner = path.relative_to(folder)
    pages = (
        folder / above.parent / (above.name.removesuffix("_files") + suffix)
        for above in inner.parents
        if above.name.endswith("_files")
        for suffix in (".html", ".htm")
    )
    return any(map(_CLUTTER.fullmatch, inner.parts)) or any(map(Path.is_file, pages))


def read_whole(file: File, most: int = -1) -> str | bytes:
    """A file's bytes, or its text if it was opened as text."""
    with _source(file) as stream:
        return cast(str | bytes, stream.read(most))


def digest_of(file: File) -> str:
    with _source(file) as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def read_lines(file: File, encoding: str) -> list[str]:
    return list(stream_lines(file, encoding))


def read_text(file: File, encoding: str) -> str:
    """A file's whole text, with its line ends unchanged."""
    check_encoding(encoding)
    try:
        return text if isinstance(text := read_whole(file), str) else text.decode(encoding)
    except UnicodeError as error:
        raise _not_text(file, 1, encoding, error) from None


def stream_lines(file: File, encoding: str, longest: int = LONGEST_LINE) -> Iterator[str]:
    """Lines without their ends. Not `splitlines`, which also cuts at U+2028 inside a word."""
    check_encoding(encoding)
    return chain.from_iterable(_line_batches(file, encoding, longest))


def _line_batches(file: File, encoding: str, longest: int) -> Iterator[list[str]]:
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
                if sum(map(len, unfinished)) > longest:
                    raise PartwiseError(
                        f"{name_of(file)}, line {number}: a line may have {longest:,} "
                        "characters at most; break it into several"
                    )
                if rest:
                    yield ["".join(unfinished), *rest[:-1]]
                    number, unfinished = number + len(rest), rest[-1:]
    except UnicodeError as error:
        raise _not_text(file, number, encoding, error) from None
    yield ["".join(unfinished)]


def _not_text(file: File, line: int, encoding: str, error: UnicodeError) -> PartwiseError:
    if isinstance(error, UnicodeDecodeError):
        line += error.object.count(b"\n", 0, error.start)
    return PartwiseError(
        f"{name_of(file)}, line {line}: this is not {getattr(error, 'encoding', encoding)} "
        "text; if it is plain text, name the file's encoding with --encoding (encoding= in "
        "Python), such as cp1252 or utf-16"
    )


@contextmanager
def _source(file: File) -> Iterator[Any]:
    with explained(name_of(file), "read"):
        if not isinstance(file, str | os.PathLike):
            yield file
        elif str(file) == "-":
            yield sys.stdin.buffer
        else:
            with gzip.open(file) if is_gzip(file) else Path(file).open("rb") as stream:
                yield stream


def check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding)
    except LookupError:
        raise PartwiseError(f"unknown encoding {encoding!r}; try utf-8, cp1252 or utf-16") from None


def is_gzip(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() == ".gz"


@contextmanager
def explained(name: str, verb: str) -> Iterator[None]:
    """Turn a failure of the operating system into one line that names the file."""
    try:
        yield
    except BrokenPipeError:
        raise
    except (OSError, EOFError, zlib.error) as error:
        cause = str(getattr(error, "strerror", None) or error)
        raise PartwiseError(f"{name}: cannot {verb} it: {cause[:1].lower()}{cause[1:]}") from error
