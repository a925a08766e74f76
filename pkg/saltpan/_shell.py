"""Commands as this system's users type them."""

import re
import shlex
import sys
from collections.abc import Iterable

_WINDOWS = sys.platform == "win32"
_PLAIN = re.compile(r"[\w+=:./*-]+")


def quote(word: str) -> str:
    """On Windows it uses double quotes, which cmd, PowerShell and Git's bash all take."""
    if not _WINDOWS:
        return shlex.quote(word)
    if _PLAIN.fullmatch(word):
        return word
    escaped = re.sub(r'(\\*)("|\Z)', lambda end: 2 * end[1] + (end[2] and '\\"'), word)
    return f'"{escaped}"'


def join(words: Iterable[str]) -> str:
    return " ".join(map(quote, words))


def split(text: str) -> list[str]:
    """Splits flags as sh does, but on Windows keeps a path's backslashes. Raises ValueError."""
    if not _WINDOWS:
        return shlex.split(text)
    # NUL can be in no flag, so it stands for the backslashes that escape nothing.
    if "\0" in text:
        raise ValueError("embedded null byte")
    hidden = re.sub(r"""\\(?!["' ])""", "\0", text)
    return [word.replace("\0", "\\") for word in shlex.split(hidden)]
