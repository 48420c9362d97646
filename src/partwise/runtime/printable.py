"""Users' text, made harmless to a terminal and well formed in XML."""

import re

# Control characters, which could move a cursor; bidirectional overrides; lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNSAFE.sub(lambda unsafe: " " if unsafe[0].isspace() else "\ufffd", text)


def printable_lines(text: str) -> str:
    """Like `printable`, but tabs and line ends stay."""
    return _UNSAFE.sub(lambda unsafe: unsafe[0] if unsafe[0] in "\t\n" else "\ufffd", text)
