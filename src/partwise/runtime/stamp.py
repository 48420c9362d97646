"""A hash that identifies the source, since the version number does not change with every edit."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def source_stamp() -> str:
    """A hash of the package's code and rule files, whichever line ends they were saved with."""
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    for path in sorted([*package.rglob("*.py"), *package.rglob("*.toml")], key=Path.as_posix):
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


def is_ours(thing: object) -> bool:
    """Whether a class or function is defined in partwise."""
    return str(thing.__module__).partition(".")[0] == "partwise"
